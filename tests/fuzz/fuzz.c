#include "tests/fuzz/fuzz.h"
#include "common/alloc.h"
#include "common/file.h"
#include "reduce/modules/registry.h"
#include <stdlib.h>
#include <unistd.h>

static char *scratch;

static void remove_scratch(void)
{
    struct error err;
    file_remove_tree(scratch, &err);
}

void fuzz_begin(void)
{
    struct error err;
    if (!scratch && (scratch = file_make_temporary_directory(&err)))
        atexit(remove_scratch);
    if (!scratch || !file_remove_tree(scratch, &err) || !file_make_directories(scratch, &err) || chdir(scratch) != 0)
        abort();
}

void fuzz_write(const char *path, const void *data, size_t bytes)
{
    struct error err;
    if (!file_write(path, data, bytes, &err))
        abort();
}

void fuzz_analyse(const char *run_directory)
{
    static const char *const modules[] = {"tma", "symptoms", "causes", "chain", "diagnosis"};
    struct error err;
    struct analysis *analysis = analysis_open(run_directory, NULL, &err);
    for (size_t i = 0; analysis && i < COUNT_OF(modules); i++)
        analysis_table(analysis, modules[i], &err);
    analysis_close(analysis);
}
