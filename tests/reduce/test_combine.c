#include "common/file.h"
#include "common/json.h"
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

/* Of two regions with 1,000 instructions each, and IPC 1 and 4. */
static json_t *combine(const char *listed, const char *second_status)
{
    struct error err;
    const char *run = check_scratch_path("run");
    write_region(run, 0, "region", 1000, 1000);
    write_region(run, 1, second_status, 250, 1000);
    json_t *regions = json_loads(listed, 0, NULL), *result = json_object();
    REQUIRE_OK(combine_regions(run, regions, false, result, &err), &err);
    json_decref(regions);
    return result;
}

static json_t *combine_equally(const char *second_status)
{
    return combine("[{\"weight\": 1}, {\"weight\": 1}]", second_status);
}

static void check_counts(const char *listed, const char *cover, int instructions, int cycles)
{
    json_t *result = combine(listed, "region");
    CHECK_TEXT(json_get_text(result, "counts_cover", ""), cover);
    CU_ASSERT_EQUAL(json_get_integer(result, "retired_instructions", 0), instructions);
    CU_ASSERT_EQUAL(json_get_integer(result, "cycles", 0), cycles);
    CU_ASSERT_DOUBLE_EQUAL(json_real_value(json_object_get(result, "cpi")), 0.99925, 1e-12);
    json_decref(result);
}

TEST(counts_are_for_the_length_of_the_program_and_not_of_the_weights)
{
    check_counts("[{\"weight\": 999}, {\"weight\": 1, \"interval\": 5, \"program_instructions\": 8500}]", "program",
                 8500, 8494);
}

TEST(counts_end_with_the_last_region_where_the_length_is_unknown)
{
    check_counts("[{\"weight\": 999}, {\"weight\": 1, \"interval\": 3}]", "through-last-region", 4000, 3997);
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
