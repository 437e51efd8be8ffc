#include "tests/sim/memory/harness.h"
#include "tests/support/check.h"

#define ROOMY_L1D "'l1d.size': '16K', "

TEST(next_line_leaves_a_stream_only_its_first_miss)
{
    struct harness *harness = harness_create(ROOMY_L1D "'l1d.prefetcher': 'next-line'");
    for (uint64_t line = 0; line < 20; line++)
        CHECK_EQUAL(harness_serve(harness, ACCESS_LOAD, line), line ? LEVEL_L1D : LEVEL_DRAM);
    harness_serve(harness, ACCESS_LOAD, 5); /* useful once, and its successor is there already */
    CHECK_EQUAL(harness_counter(harness, "l1d_misses"), 1);
    CHECK_EQUAL(harness_counter(harness, "l1d_prefetches"), 20);
    CHECK_EQUAL(harness_counter(harness, "l1d_useful_prefetches"), 19);
    harness_destroy(harness);
}

TEST(stride_runs_four_ahead_after_two_equal_steps_in_either_direction)
{
    for (int64_t stride = -3; stride <= 3; stride += 6) {
        struct harness *harness = harness_create(ROOMY_L1D "'l1d.prefetcher': 'stride'");
        for (int step = 0; step < 10; step++) {
            uint64_t line = (uint64_t)(100 + stride * step);
            CHECK_EQUAL(harness_serve(harness, ACCESS_LOAD, line), step < 3 ? LEVEL_DRAM : LEVEL_L1D);
            harness_serve(harness, ACCESS_LOAD, line); /* more of the same line is not a step */
            CHECK_EQUAL(harness_counter(harness, "l1d_prefetches"), step < 2 ? 0 : 4 + step - 2);
        }
        harness_destroy(harness);
    }
}

TEST(stride_follows_each_instruction_apart_and_ignores_an_uneven_one)
{
    struct harness *harness = harness_create(ROOMY_L1D "'l1d.prefetcher': 'stride'");
    for (uint64_t step = 0; step < 8; step++) {
        harness->pc = 0x1000;
        CHECK_EQUAL(harness_serve(harness, ACCESS_LOAD, 2 * step), step < 3 ? LEVEL_DRAM : LEVEL_L1D);
        harness->pc = 0x1004;
        CHECK_EQUAL(harness_serve(harness, ACCESS_LOAD, 1000 + step * step), LEVEL_DRAM);
    }
    CHECK_EQUAL(harness_counter(harness, "l1d_prefetches"), 4 + 5);
    harness_destroy(harness);
}

TEST(a_late_prefetch_is_joined_and_counts_as_useful)
{
    struct harness *harness = harness_create("'l1d.prefetcher': 'next-line'");
    harness_start(harness, ACCESS_LOAD, 0);
    harness_run(harness, 50);
    const struct harness_access *second = harness_start(harness, ACCESS_LOAD, 1);
    harness_run(harness, NEVER);
    CHECK_EQUAL(second->done, T_COLD_MISS + T_BURST);
    CHECK_EQUAL(harness_counter(harness, "l1d_misses"), 1);
    CHECK_EQUAL(harness_counter(harness, "l1d_useful_prefetches"), 1);
    harness_destroy(harness);
}

TEST(a_prefetch_is_dropped_without_a_free_mshr_or_past_the_last_address)
{
    struct harness *harness =
        harness_create("'l1d.prefetcher': 'next-line', 'l1d.mshrs': 1, 'l1i.prefetcher': 'next-line'");
    harness_serve(harness, ACCESS_LOAD, 0);
    harness_serve(harness, ACCESS_FETCH, UINT64_MAX / LINE_BYTES);
    CHECK_EQUAL(harness_counter(harness, "l1d_prefetches"), 0);
    CHECK_EQUAL(harness_counter(harness, "l1i_prefetches"), 0);
    CHECK_EQUAL(harness_counter(harness, "dram_reads"), 2);
    harness_destroy(harness);
}

TEST(a_prefetcher_fills_its_own_cache_and_not_the_one_above)
{
    struct harness *harness = harness_create("'l2.prefetcher': 'next-line'");
    harness_serve(harness, ACCESS_LOAD, 0);
    CHECK_EQUAL(harness_serve(harness, ACCESS_LOAD, 1), LEVEL_L2);
    harness_destroy(harness);
}

TEST(the_frontends_prefetch_fills_the_l1i_and_has_no_completion)
{
    struct harness *harness = harness_create("");
    const struct harness_access *prefetch = harness_start(harness, ACCESS_PREFETCH, 7);
    harness_run(harness, NEVER);
    CHECK_EQUAL(prefetch->completions, 0);
    CHECK_EQUAL(harness_serve(harness, ACCESS_FETCH, 7), LEVEL_L1I);
    CHECK_EQUAL(harness_counter(harness, "l1i_accesses"), 1);
    harness_destroy(harness);
}
