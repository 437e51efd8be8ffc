# The installable libmicrotracer, shared and static. Each shows only the symbols of microtracer.h.
include(CMakePackageConfigHelpers)
file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(helper alloc checked_json checksum error file json suggest vocabulary)
  list(APPEND sources ${PROJECT_SOURCE_DIR}/common/${helper}.c)
endforeach()
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_library(microtracer_objects OBJECT ${sources})
set_target_properties(microtracer_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(microtracer_objects PRIVATE -fno-semantic-interposition)
target_link_libraries(microtracer_objects PRIVATE PkgConfig::BASE)

add_library(microtracer SHARED $<TARGET_OBJECTS:microtracer_objects>)
target_link_libraries(microtracer PRIVATE PkgConfig::JANSSON Threads::Threads)
target_link_options(microtracer PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/microtracer.map)
set_target_properties(microtracer PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# An archive cannot hide what its members share, so they become one object first.
add_custom_command(OUTPUT microtracer.o COMMAND_EXPAND_LISTS VERBATIM
  COMMAND ${CMAKE_LINKER} -r -o microtracer.o $<TARGET_OBJECTS:microtracer_objects>
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=mt_* microtracer.o
  DEPENDS microtracer_objects $<TARGET_OBJECTS:microtracer_objects>)
add_library(microtracer_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/microtracer.o)
target_link_libraries(microtracer_static INTERFACE jansson pthread)
set_target_properties(microtracer_static PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME microtracer EXPORT_NAME static)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/microtracer)
write_basic_package_version_file(microtracer-config-version.cmake COMPATIBILITY SameMinorVersion)
# The paths are relative to the file itself, so that the prefix can be chosen when installing.
file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(microtracer.pc.in microtracer.pc @ONLY)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME microtracer)
install(TARGETS microtracer microtracer_static EXPORT microtracer INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT microtracer NAMESPACE microtracer:: FILE microtracer-config.cmake DESTINATION ${package})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/microtracer-config-version.cmake DESTINATION ${package})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/microtracer.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES microtracer.h TYPE INCLUDE)
install(DIRECTORY example hosts DESTINATION ${CMAKE_INSTALL_DATADIR}/microtracer PATTERN __pycache__ EXCLUDE)
