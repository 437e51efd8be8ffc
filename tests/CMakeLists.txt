# Every test_*.c is a CUnit suite of the program `unit-tests`; every e2e/test_*.py is a unittest module.
pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit)
# The system's interpreter comes first, since it is the one that sees the distribution's h5py.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX "^(guests|fuzz|bench)/")
add_executable(unit-tests ${sources})
target_link_libraries(unit-tests PRIVATE microflow_all PkgConfig::CUNIT)
target_link_options(unit-tests PRIVATE -fno-lto)
target_compile_definitions(unit-tests PRIVATE SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
set_target_properties(unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

list(FILTER sources INCLUDE REGEX "(^|/)test_[^/]*$")
foreach(source ${sources})
  string(REGEX REPLACE "\\.c$" "" suite ${source})
  add_test(NAME ${suite} COMMAND unit-tests tests/${source})
  set_tests_properties(${suite} PROPERTIES LABELS unit TIMEOUT 600)
endforeach()

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/e2e e2e/test_*.py)
foreach(file ${modules})
  get_filename_component(module ${file} NAME_WE)
  # These test how the program is deployed, and gain nothing from a sanitizer.
  set(label e2e)
  if(module MATCHES "^test_system_")
    set(label whole-system)
  endif()
  add_test(NAME e2e/${module} COMMAND ${PYTHON} -B -m unittest -v ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(e2e/${module} PROPERTIES LABELS ${label} TIMEOUT 900
    ENVIRONMENT "MICROFLOW_BUILD=${PROJECT_BINARY_DIR}")
  if(module MATCHES "^test_system_")
    set_property(TEST e2e/${module} APPEND PROPERTY LABELS whole-system)
  endif()
endforeach()
