#include "common/alloc.h"
#include "common/number.h"
#include "tests/sim/recording/program.h"
#include "tests/support/check.h"
#include <stdlib.h>

enum { BLOCK = 250, MILLION = 1000000 };

static struct recording_cut regions_cut(uint64_t length, uint64_t warm, size_t most)
{
    return (struct recording_cut){.warm = warm, .instructions = length, .most_regions = most};
}

/* Each letter is a phase of `each` instructions, with code of its own. */
static struct recording *record_phases(struct recording_cut cut, const char *phases, uint64_t each)
{
    const char *path = check_scratch_path("phases");
    struct recording_writer *writer = made_writer(path, SET_X86_64, cut);
    for (const char *phase = phases; *phase; phase++) {
        uint32_t block = made_nops(writer, 0x1000 * (uint64_t)*phase, BLOCK);
        for (uint64_t i = 0; i < each / BLOCK; i++)
            recording_writer_run(writer, block, NULL);
    }
    return made_reopen(writer, path);
}

/* Checks that each region is there with its warming, and adds up the weights by the letter of its code. */
static uint64_t weigh(struct recording *recording, uint64_t length, uint64_t warm, size_t most, uint64_t weights[128])
{
    struct error err;
    json_t *regions = recording_regions(recording, 1, length, most, &err);
    REQUIRE_OK(regions, &err);
    CU_ASSERT(json_array_size(regions) <= most);
    struct recording_cursor *cursor = recording_cursor_create(recording, 1);
    const struct recorded_thread *thread = recording_thread(recording, 1);
    uint64_t total = 0;
    for (size_t i = 0; i < json_array_size(regions); i++) {
        uint64_t start = length * (uint64_t)json_get_integer(json_array_get(regions, i), "interval", -1);
        uint64_t weight = (uint64_t)json_get_integer(json_array_get(regions, i), "weight", 0);
        const struct recorded_range *span = thread->spans;
        while (span + 1 < thread->spans + thread->span_count && span->end <= start)
            span++;
        CU_ASSERT(span->start <= start - min_u64(start, warm));
        CU_ASSERT(span->end >= min_u64(start + length + 65536, thread->instructions));
        struct recorded_step step;
        REQUIRE(recording_cursor_seek(cursor, start) && recording_cursor_next(cursor, &step));
        weights[recording_block(recording, step.block)->pc / 0x1000] += weight;
        total += weight;
    }
    recording_cursor_destroy(cursor);
    json_decref(regions);
    return total;
}

TEST(regions_that_are_kept_are_those_that_the_whole_recording_gives)
{
    json_t *lists[2];
    for (size_t i = 0; i < 2; i++) {
        struct error err;
        struct made_program *program = made_create(3, i ? regions_cut(50000, 100000, 3) : recording_cut_whole());
        made_run(program, 1, 100000);
        made_run(program, 2, 9 * MILLION);
        struct recording *recording = made_finish(program);
        REQUIRE_OK(lists[i] = recording_regions(recording, 2, 50000, 3, &err), &err);
        CHECK_EQUAL(made_differences(program, recording, 2), 0);
        CHECK_EQUAL(recording_thread(recording, 1)->span_count, !i);
        if (i) {
            CU_ASSERT_PTR_NULL(recording_regions(recording, 2, 60000, 3, &err));
            CHECK_CONTAINS(err.text, "holds only regions of 50000 instructions of thread 2");
        }
        made_destroy(program, recording);
    }
    CHECK_EQUAL(json_array_size(lists[0]), 3);
    CU_ASSERT(json_equal(lists[0], lists[1]));
    json_decref(lists[0]);
    json_decref(lists[1]);
}

TEST(each_phase_of_a_long_run_gets_its_share_even_a_late_and_short_one)
{
    uint64_t weights[128] = {0};
    struct recording *recording = record_phases(regions_cut(MILLION, 30 * MILLION, 4),
                                                "aaaaaaaaaabbbbbbbbbbaaaaaaaaaabbbbbbbbbbaaaaaaacaa", 100 * MILLION);
    CHECK_EQUAL(weigh(recording, MILLION, 30 * MILLION, 4, weights), 5000);
    CHECK_EQUAL(weights['a'], 2900);
    CHECK_EQUAL(weights['b'], 2000);
    CHECK_EQUAL(weights['c'], 100);
    const struct recorded_thread *thread = recording_thread(recording, 1);
    uint64_t kept = 0;
    for (size_t i = 0; i < thread->span_count; i++)
        kept += thread->spans[i].end - thread->spans[i].start;
    CU_ASSERT(kept < 4 * 36 * MILLION);
    recording_close(recording);
}

TEST(a_run_of_very_many_intervals_is_weighed_from_a_sample)
{
    uint64_t weights[128] = {0};
    struct recording *recording = record_phases(regions_cut(1000, 0, 2), "abbb", 60 * MILLION);
    CHECK_EQUAL(weigh(recording, 1000, 0, 2, weights), 240000);
    CU_ASSERT(labs((long)weights['a'] - 60000) < 2500); /* three standard deviations of a sample of 16,384 */
    recording_close(recording);
}

TEST(the_rest_of_a_short_run_is_a_region_of_its_own)
{
    uint64_t weights[128] = {0};
    struct recording *recording = record_phases(regions_cut(MILLION, UINT64_MAX, 10), "a", 1000);
    CHECK_EQUAL(weigh(recording, MILLION, UINT64_MAX, 10, weights), 1);
    recording_close(recording);
    recording = record_phases(regions_cut(MILLION, UINT64_MAX, 10), "bbccd", MILLION / 2);
    CHECK_EQUAL(weigh(recording, MILLION, UINT64_MAX, 10, weights), 3);
    CU_ASSERT(weights['b'] == 1 && weights['c'] == 1 && weights['d'] == 1);
    recording_close(recording);
}
