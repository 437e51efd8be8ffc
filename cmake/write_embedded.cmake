# Script: writes OUTPUT, an assembly file that holds FILES, VERSION and hashes of the files in SIMULATOR and ANALYSES.
function(hash_files result)
  set(digests "")
  foreach(file ${ARGN})
    file(SHA256 ${file} digest)
    string(APPEND digests "${file} ${digest}\n")
  endforeach()
  string(SHA256 hash "${digests}")
  set(${result} ${hash} PARENT_SCOPE)
endfunction()
hash_files(source_hash ${SIMULATOR})
hash_files(analysis_hash ${ANALYSES})

set(data "")
set(table "")
set(index 0)
foreach(file ${FILES})
  # The digest makes a compiler cache notice a changed file.
  file(SHA256 ${file} digest)
  string(APPEND data ".set digest_${digest}, 0\nname${index}: .asciz \"${file}\"\n"
                     "text${index}: .incbin \"${CMAKE_CURRENT_SOURCE_DIR}/${file}\"\nend${index}: .byte 0\n")
  string(APPEND table ".quad name${index}, text${index}, end${index} - text${index}\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT} ".section .rodata\n${data}"
  ".globl microflow_version, simulator_source_hash, analysis_source_hash, embedded_files\n"
  "microflow_version: .asciz \"${VERSION}\"\nsimulator_source_hash: .asciz \"${source_hash}\"\n"
  "analysis_source_hash: .asciz \"${analysis_hash}\"\n"
  ".section .data.rel.ro,\"aw\"\n.balign 8\nembedded_files:\n${table}.quad 0, 0, 0\n"
  ".section .note.GNU-stack,\"\",%progbits\n")
