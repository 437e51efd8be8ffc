# Script, run by CPack: the package's directories are readable by all, whatever the umask of whoever builds it.
execute_process(COMMAND chmod -R go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
