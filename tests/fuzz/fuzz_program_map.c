/* Program maps, and the software layer from them. Few mutations get through zstd, so the input is also tried as what a
 * stored map's frame holds. */
#include "common/alloc.h"
#include "common/sorted.h"
#include "compiler/software/layer.h"
#include "tests/fuzz/fuzz.h"
#include <zstd.h>

/* As if the first instruction of each function had run, and its last byte were in a call. */
static void build_layer(const struct code *code)
{
    int64_t *starts = xcalloc(code->function_count + 1, sizeof *starts);
    int64_t *ends = xcalloc(code->function_count + 1, sizeof *ends);
    for (size_t i = 0; i < code->function_count; i++) {
        starts[i] = code->functions[i].pc;
        ends[i] = code->functions[i].end_pc;
    }
    struct footprint footprint = {.retired = starts, .returns = ends};
    footprint.retired_count = footprint.return_count = code->function_count;
    struct layer layer = {0};
    for (size_t i = 0; i < code->function_count; i++)
        (i % 2 ? layer_add_caller : layer_add_function)(&layer, code, &code->functions[i], &footprint);
    layer_add_mapped(&layer, code->map);
    layer_release(&layer);
    free(starts);
    free(ends);
}

static void try_map(const void *data, size_t bytes)
{
    struct error err;
    struct code code;
    uint64_t address;
    fuzz_write("map", data, bytes);
    if (code_load(&code, "map", false, &err) && code.map) {
        program_map_find_function(code.map, "main", &address, &err);
        build_layer(&code);
    }
    code_release(&code);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    static const char header[] = "MFMAP\r\n\1";
    fuzz_begin();
    try_map(data, bytes);
    size_t start = sizeof header - 1, bound = ZSTD_compressBound(bytes);
    char *stored = memcpy(xmalloc(start + bound), header, start);
    try_map(stored, start + ZSTD_compress(stored + start, bound, data, bytes, 1));
    free(stored);
    return 0;
}
