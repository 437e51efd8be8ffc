# Script: writes OUTPUT, an assembly file that holds FILES, VERSION and the hash of the files in HASHED.
set(digests "")
foreach(file ${HASHED})
  file(SHA256 ${file} digest)
  string(APPEND digests "${file} ${digest}\n")
endforeach()
string(SHA256 source_hash "${digests}")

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
  ".globl microflow_version, simulator_source_hash, embedded_files\n"
  "microflow_version: .asciz \"${VERSION}\"\nsimulator_source_hash: .asciz \"${source_hash}\"\n"
  ".section .data.rel.ro,\"aw\"\n.balign 8\nembedded_files:\n${table}.quad 0, 0, 0\n"
  ".section .note.GNU-stack,\"\",%progbits\n")
