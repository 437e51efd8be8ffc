#include "common/file.h"
#include "reduce/summary/combine.h"
#include "tests/support/check.h"
#include <stdlib.h>

static void write_region(const char *run, size_t index, const char *status, int cycles, int instructions)
{
    struct error err;
    char *directory = record_region_directory(run, index);
    json_t *result = json_pack("{ss ss si si}", "run_id", "a", "status", status, "cycles", cycles,
                               "retired_instructions", instructions);
    REQUIRE_OK(file_make_directories(directory, &err) && record_write(directory, RECORD_FILE, result, &err) &&
                   record_write(directory, RESULT_FILE, result, &err),
               &err);
    json_decref(result);
    free(directory);
}

static json_t *combine_equally(const char *second_status)
{
    struct error err;
    const char *run = check_scratch_path("run");
    write_region(run, 0, "region", 1000, 1000);
    write_region(run, 1, second_status, 250, 1000);
    json_t *regions = json_pack("[{si}{si}]", "weight", 1, "weight", 1), *result = json_object();
    REQUIRE_OK(combine_regions(run, regions, false, result, &err), &err);
    json_decref(regions);
    return result;
}

TEST(equal_weights_with_ipc_1_and_4_give_1_6)
{
    json_t *result = combine_equally("region");
    CU_ASSERT_DOUBLE_EQUAL(json_real_value(json_object_get(result, "ipc")), 1.6, 1e-12);
    json_decref(result);
}

TEST(one_region_that_did_not_pass_leaves_no_estimate)
{
    json_t *result = combine_equally("cycle-limit");
    CHECK_TEXT(json_get_text(result, "status", ""), "cycle-limit");
    CU_ASSERT_PTR_NULL(json_object_get(result, "ipc"));
    json_decref(result);
}
