/* O3PipeView and Kanata logs, through to the analyses. */
#include "compiler/import/import.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct error err;
    fuzz_begin();
    fuzz_write("log", data, bytes);
    /* Measuring the width takes most of a small log's time, so it is mostly given. */
    struct import_options options = {"log", "run", .width = bytes % 7 ? 64 : 0, .thread = -1,
                                     .allow_incomplete = bytes & 1};
    json_decref(import_log(&options, &err));
    fuzz_analyse("run");
    return 0;
}
