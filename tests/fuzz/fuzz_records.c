/* A results directory's own files, parted by NULs: campaign.json, a run's run.json and result.json, and a lease. */
#include "common/alloc.h"
#include "common/file.h"
#include "common/lease.h"
#include "reduce/summary/summary.h"
#include "tests/fuzz/fuzz.h"
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    static const char *const names[] = {CAMPAIGN_FILE, "runs/b/m/" RECORD_FILE, "runs/b/m/" RESULT_FILE,
                                        LEASE_PREFIX "0/holder"};
    struct error err;
    fuzz_begin();
    if (!file_make_directories("runs/b/m", &err) || !file_make_directories(LEASE_PREFIX "0", &err))
        return 0;
    for (size_t i = 0, at = 0; i < COUNT_OF(names); i++) {
        size_t length = strnlen((const char *)data + at, bytes - at);
        fuzz_write(names[i], data + at, length);
        at += length + (at + length < bytes);
    }
    lease_is_held(".");
    struct results *results = results_open(".", &err);
    struct summary *summary = results ? summary_create(results, &err) : NULL;
    if (summary)
        summary_write(summary, &err);
    summary_destroy(summary);
    results_close(results);
    return 0;
}
