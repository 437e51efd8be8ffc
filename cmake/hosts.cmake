# A campaign starts gem5 with tracer/hosts/gem5/run.py. The program looks for hosts/ beside itself, as in the build
# tree, and then where tracer/CMakeLists.txt installs it.
file(RELATIVE_PATH hosts_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/microtracer)
target_compile_definitions(runner_campaign PRIVATE HOSTS_FROM_PROGRAM="${hosts_from_program}")
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tracer/hosts ${PROJECT_BINARY_DIR}/hosts SYMBOLIC)
