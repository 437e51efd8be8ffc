# One libFuzzer program for each fuzz_*.c; `run` builds them with clang. Other builds only check that they compile.
file(GLOB targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fuzz_*.c)
if(NOT MICROFLOW_FUZZ)
  add_library(fuzz_objects OBJECT ${targets} fuzz.c no_checksum.c)
  target_link_libraries(fuzz_objects PRIVATE system_libraries)
  return()
endif()

# The seeds come from a `microflow` that writes the same empty checksums.
target_sources(microflow PRIVATE no_checksum.c)
foreach(source ${targets})
  get_filename_component(target ${source} NAME_WE)
  add_executable(${target} ${source} fuzz.c no_checksum.c)
  target_link_libraries(${target} PRIVATE microflow_all)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
endforeach()
