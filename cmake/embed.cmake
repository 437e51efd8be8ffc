# Embeds the data files, the version and a hash of the simulator's sources; common/embedded.h reads them.
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     campaigns/machines/*.json sim/domains/*.json reduce/report/assets/*)
file(GLOB_RECURSE simulator CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} sim/* campaigns/machines/*.json)
set(generated ${PROJECT_BINARY_DIR}/embedded_files.S)
add_custom_command(OUTPUT ${generated}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" "-DHASHED=${simulator}" -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=${generated} -P cmake/write_embedded.cmake
  DEPENDS ${embedded} ${simulator} cmake/write_embedded.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Embedding data files" VERBATIM)
target_sources(microflow_all PRIVATE ${generated})
