# The recorder, a Valgrind tool. It holds all of Valgrind that it needs, so a host that runs it needs no Valgrind.
# The program looks for it beside itself, as in the build tree, and then where it is installed.
set(recorder_destination ${CMAKE_INSTALL_LIBEXECDIR}/microflow)
file(RELATIVE_PATH recorder_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/microflow)
target_compile_definitions(runner_record PRIVATE RECORDER_FROM_PROGRAM="${recorder_from_program}")

if(MICROFLOW_RECORDER AND NOT MICROFLOW_FUZZ AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  pkg_check_modules(VALGRIND valgrind>=3.19)
  find_library(VALGRIND_CORE coregrind-amd64-linux HINTS ${VALGRIND_LIBRARY_DIRS})
  find_library(VALGRIND_SUPPORT gcc-sup-amd64-linux HINTS ${VALGRIND_LIBRARY_DIRS})
  if(VALGRIND_FOUND AND VALGRIND_CORE)
    set(has_recorder ON)
  else()
    message(WARNING "Valgrind's headers and static libraries were not found, so x86-64 programs cannot be recorded.")
  endif()
endif()
if(NOT has_recorder)
  return()
endif()

file(GLOB recorder_sources CONFIGURE_DEPENDS recorder/*.c)
add_executable(microflow-recorder ${recorder_sources})
add_dependencies(microflow microflow-recorder)
target_include_directories(microflow-recorder SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIRS})
target_compile_definitions(microflow-recorder PRIVATE VGA_amd64 VGO_linux VGP_amd64_linux VGPV_amd64_linux_vanilla)
target_compile_options(microflow-recorder PRIVATE -O2 -fno-sanitize=all -fno-stack-protector -fno-builtin
                       -fno-strict-aliasing -fno-pie -fno-lto)

# The functions of Valgrind's that the recorder replaces: see REPLACES in recorder/core.h.
set(replaced do_iropt_BB sanityCheckIRSB LibVEX_Translate vgPlain_di_notify_mmap vgPlain_split_up_argv vgPlain_getenv
    vgPlain_env_setenv vgPlain_env_remove_valgrind_env_stuff)
list(TRANSFORM replaced PREPEND LINKER:--wrap=)
pkg_get_variable(load_address valgrind valt_load_address)
target_link_options(microflow-recorder PRIVATE -fno-sanitize=all -fno-lto -static -no-pie -nodefaultlibs -nostartfiles
                    LINKER:-u,_start LINKER:-Ttext-segment=${load_address} ${replaced})
target_link_libraries(microflow-recorder PRIVATE ${VALGRIND_LDFLAGS} $<$<BOOL:${VALGRIND_SUPPORT}>:${VALGRIND_SUPPORT}>)

install(TARGETS microflow-recorder DESTINATION ${recorder_destination})
install(FILES recorder/NOTICE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME NOTICE.recorder)
