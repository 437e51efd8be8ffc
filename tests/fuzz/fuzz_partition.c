/* Trace partitions, through to a shard. */
#include "common/file.h"
#include "compiler/compile.h"
#include "tests/fuzz/fuzz.h"
#include "tracer/partition.h"
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct error err;
    fuzz_begin();
    if (!file_make_directories("run/trace", &err))
        abort();
    char *path = trace_partition_path("run/trace", 0, TRACE_PARTITION_SUFFIX);
    fuzz_write(path, data, bytes);
    free(path);
    compile_partition("run", 0, &err);
    return 0;
}
