#include "common/file.h"
#include "tests/sim/recording/program.h"
#include "tests/support/check.h"

enum { TAIL = 65536, BLOCK = 40, CHUNK = 1 << 21 };

/* The one span holds a range, and at most `slack` more at its start and a block more at its end. */
static void check_span(struct recording *recording, uint32_t number, uint64_t start, uint64_t end, uint64_t slack)
{
    const struct recorded_thread *thread = recording_thread(recording, number);
    REQUIRE(thread->span_count == 1);
    CU_ASSERT(thread->spans[0].start <= start && thread->spans[0].start + slack >= start);
    CU_ASSERT(thread->spans[0].end >= end && thread->spans[0].end <= end + BLOCK);
}

TEST(a_window_keeps_its_warming_and_a_tail_of_the_chosen_thread)
{
    struct made_program *program = made_create(
        1, (struct recording_cut){2, .skip = 500000, .warm = 100000, .warmup = 3000, .instructions = 20000});
    for (uint32_t turn = 0; turn < 40; turn++)
        made_run(program, 1 + turn % 2, 50000);
    struct recording *recording = made_finish(program);
    check_span(recording, 2, 400000, 523000 + TAIL, BLOCK);
    CHECK_EQUAL(recording_thread(recording, 1)->span_count, 0);
    CHECK_EQUAL(recording_info(recording)->busiest_thread, 2);
    CHECK_EQUAL(made_differences(program, recording, 2), 0);
    struct error err;
    uint64_t *calls;
    size_t count, omitted;
    CU_ASSERT_FALSE(recording_calls(recording, 2, 1000, &calls, &count, &omitted, &err));
    CHECK_CONTAINS(err.text, "does not hold instruction 1000 of thread 2");
    CU_ASSERT_PTR_NULL(recording_regions(recording, 2, 1000, 5, &err));
    CHECK_CONTAINS(err.text, "does not hold all of thread 2");
    made_destroy(program, recording);
}

/* Rounds of 1M instructions. Each marker is the sixth instruction of a block that runs once in some of them. */
static struct recording *record_rounds(struct recording_cut cut, const char *rounds, size_t *kept_blocks)
{
    const char *path = check_scratch_path("rounds");
    struct recording_writer *writer = made_writer(path, SET_X86_64, cut);
    made_nops(writer, 0x1000, BLOCK);
    for (enum recording_marker marker = 0; marker < MARKER_COUNT; marker++)
        recording_writer_mark(writer, marker, 0x1005 + 0x1000 * (uint64_t)marker);
    uint32_t plain = made_nops(writer, 0x9000, BLOCK);
    for (const char *round = rounds; *round; round++) {
        recording_writer_run(
            writer, *round == '.' ? plain : made_nops(writer, 0x1000 * (uint64_t)(*round - 'a' + 1), BLOCK), NULL);
        for (size_t i = 1; i < 1000000 / BLOCK; i++)
            recording_writer_run(writer, plain, NULL);
    }
    recording_writer_end(writer);
    *kept_blocks = recording_writer_block_count(writer);
    return made_reopen(writer, path);
}

TEST(what_warms_the_arrival_of_skip_to_is_kept_though_it_came_before)
{
    size_t blocks;
    struct recording_cut cut = {.skip = 2000000, .has_skip_to = true, .warm = 3000000, .instructions = 100};
    struct recording *recording = record_rounds(cut, ".a..b...............a.ac", &blocks);
    check_span(recording, 1, 17000005, 20000105 + TAIL, CHUNK);
    CHECK_EQUAL(blocks, 2);
    recording_close(recording);
    cut.warm = 0;
    recording = record_rounds(cut, ".a.a.", &blocks);
    check_span(recording, 1, 3000005, 3000105 + TAIL, BLOCK);
    recording_close(recording);
}

TEST(start_counts_only_after_the_warmup_and_stop_only_after_start)
{
    size_t blocks;
    struct recording_cut cut = {
        .skip = 500000, .warmup = 1000000, .has_start = true, .has_stop = true, .instructions = CUT_UNSET};
    struct recording *recording = record_rounds(cut, "bbcb.c.c", &blocks);
    check_span(recording, 1, 500000, 5000005 + TAIL, BLOCK);
    recording_close(recording);
}

TEST(a_window_that_is_never_reached_is_an_error_and_leaves_no_file)
{
    const struct {
        struct recording_cut cut;
        const char *error;
    } cases[] = {{{.skip = 5000, .warm = 5000}, "instructions, within --skip"},
                 {{.has_skip_to = true, .warm = UINT64_MAX}, "--skip-to was not reached"},
                 {{.thread = 3}, "had no thread 3"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct error err;
        struct made_program *program = made_create(1, cases[i].cut);
        made_run(program, 1, 1000);
        CU_ASSERT_FALSE(recording_writer_finish(program->writer, NULL, 0, NULL, &err));
        CHECK_CONTAINS(err.text, cases[i].error);
        CU_ASSERT_FALSE(path_exists(program->path));
        made_destroy(program, NULL);
    }
}

TEST(many_threads_with_short_turns_all_come_back)
{
    enum { THREADS = 300, STEPS = 400, ACCESSES = 64 };
    const char *path = check_scratch_path("threads");
    struct recording_writer *writer = made_writer(path, SET_X86_64, recording_cut_whole());
    static const struct access_shape shapes[2 * ACCESSES];
    const struct recorded_instruction instructions[] = {{1, ACCESSES}, {1, ACCESSES}};
    uint32_t block = recording_writer_block(
        writer, &(struct recorded_block){0x100, (const uint8_t *)"\x90\x90", instructions, shapes, 2, 2, 2 * ACCESSES});
    uint64_t addresses[2 * ACCESSES] = {0}; /* together, more than may wait in memory */
    for (uint64_t step = 0; step < STEPS; step++) {
        for (uint32_t thread = 1; thread <= THREADS; thread++) {
            recording_writer_switch(writer, thread);
            addresses[0] = thread * STEPS + step;
            recording_writer_run(writer, block, addresses);
        }
    }
    struct recording *recording = made_reopen(writer, path);
    size_t right = 0;
    for (uint32_t thread = 1; thread <= THREADS; thread += 23) {
        struct recording_cursor *cursor = recording_cursor_create(recording, thread);
        uint64_t count = 0;
        for (struct recorded_step step; recording_cursor_next(cursor, &step); count++)
            right += step.addresses[0] == thread * STEPS + count && step.next_pc == (count + 1 < STEPS ? 0x100 : 0);
        recording_cursor_destroy(cursor);
    }
    CHECK_EQUAL(right, 14 * STEPS);
    recording_close(recording);
}
