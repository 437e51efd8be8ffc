/* The files of a recorded process: symbols, stubs, the unwind table and debug information. Whatever a file holds, the
 * map that is made from it can be read. */
#include "compiler/map/builder.h"
#include "tests/fuzz/fuzz.h"
#include <assert.h>
#include <elf.h>
#include <stdlib.h>

enum { START = 0x400000, STEP_BYTES = 24, RUN_BYTES = 16, MACHINE_OFFSET = offsetof(Elf64_Ehdr, e_machine) };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    fuzz_begin();
    fuzz_write("module", data, bytes);
    bool is_riscv = bytes > MACHINE_OFFSET && data[MACHINE_OFFSET] == EM_RISCV;
    struct map_builder *builder = map_builder_create(is_riscv ? SET_RV64GC : SET_X86_64);
    map_builder_add_mapping(builder, "module", START, START + bytes, 0, true);
    struct error err;
    uint64_t address;
    map_builder_find_function(builder, "main", &address, &err);
    for (size_t at = 0; at + RUN_BYTES <= bytes; at += STEP_BYTES) {
        map_builder_add_code(builder, START + at, data + at, RUN_BYTES);
        map_builder_add_return(builder, START + at);
    }
    size_t stored_bytes;
    void *stored = map_builder_finish(builder, &stored_bytes, &err);
    map_builder_destroy(builder);
    assert(stored);
    struct program_map *map = program_map_parse(stored, stored_bytes, "module", &err);
    assert(map);
    program_map_destroy(map);
    free(stored);
    return 0;
}
