#include "common/number.h"
#include "tests/sim/recording/program.h"
#include "tests/support/check.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

TEST(every_step_of_every_thread_comes_back)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        struct made_program *program = made_create(seed, recording_cut_whole());
        for (int turn = 0; turn < 200; turn++)
            made_run(program, 1 + (uint32_t)(turn % 2 ? 1 : random_next(&program->random) % MADE_THREADS), 20000);
        recording_writer_stack(program->writer, (struct recorded_range){100, 200});
        struct recording *recording = made_finish(program);
        const struct recording_info *info = recording_info(recording);
        CHECK_EQUAL(info->thread_count, MADE_THREADS);
        CHECK_EQUAL(info->busiest_thread, 2);
        CHECK_EQUAL(recording_thread(recording, 2)->stack.end, 200);
        CHECK_TEXT(json_get_text(info->notes, "command", ""), "made up");
        for (uint32_t thread = 1; thread <= MADE_THREADS; thread++) {
            CHECK_EQUAL(recording_thread(recording, thread)->span_count, 1);
            CHECK_EQUAL(recording_thread(recording, thread)->spans[0].start, 0);
            CHECK_EQUAL(recording_thread(recording, thread)->spans[0].end, program->threads[thread].position);
            CHECK_EQUAL(made_differences(program, recording, thread), 0);
        }
        made_destroy(program, recording);
    }
}

TEST(any_position_gives_its_step_and_its_open_calls)
{
    struct made_program *program = made_create(4, recording_cut_whole());
    made_run(program, 1, 4500000);
    struct recording *recording = made_finish(program);
    struct recording_cursor *cursor = recording_cursor_create(recording, 1);
    const struct made_thread *thread = &program->threads[1];
    for (int i = 0; i < 40; i++) {
        const struct made_step *made =
            &thread->steps[i ? random_next(&program->random) % thread->count : thread->count - 1];
        uint64_t position =
            made->position + random_next(&program->random) % program->blocks[made->block].instruction_count;
        struct recorded_step step;
        REQUIRE(recording_cursor_seek(cursor, position) && recording_cursor_next(cursor, &step));
        CHECK_EQUAL(step.position, made->position);
        CHECK_EQUAL(step.block, program->numbers[made->block]);
        struct error err;
        uint64_t *calls;
        size_t count, omitted;
        REQUIRE_OK(recording_calls(recording, 1, position, &calls, &count, &omitted, &err), &err);
        CHECK_EQUAL(count + omitted, made->depth);
        CHECK_EQUAL(made_hash(calls, count), made->calls);
        free(calls);
    }
    CU_ASSERT_FALSE(recording_cursor_seek(cursor, thread->position));
    CU_ASSERT_PTR_NULL(recording_cursor_damage(cursor));
    recording_cursor_destroy(cursor);
    made_destroy(program, recording);
}

static uint32_t riscv_block(struct recording_writer *writer, uint64_t pc, uint32_t bits)
{
    return recording_writer_block(
        writer,
        &(struct recorded_block){pc, (const uint8_t *)&bits, &(struct recorded_instruction){4, 0}, NULL, 4, 1, 0});
}

enum { JAL_RA = 0x000000ef, RET = 0x00008067, ADDI = 0x00000013 };

TEST(without_a_stack_pointer_a_return_closes_the_call_that_it_goes_back_to)
{
    static const struct {
        uint64_t pc;
        uint32_t bits, depth;
    } steps[] = {{0x100, JAL_RA, 0}, {0x200, JAL_RA, 1}, {0x300, JAL_RA, 2},
                 {0x400, RET, 3},    {0x304, RET, 2},    {0x900, RET, 2} /* as after longjmp */,
                 {0x104, ADDI, 0}};
    const char *path = check_scratch_path("calls");
    struct recording_writer *writer = made_writer(path, SET_RV64GC, recording_cut_whole());
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        recording_writer_run(writer, riscv_block(writer, steps[i].pc, steps[i].bits), NULL);
    struct recording *recording = made_reopen(writer, path);
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        struct error err;
        uint64_t *calls;
        size_t count, omitted;
        REQUIRE_OK(recording_calls(recording, 1, i, &calls, &count, &omitted, &err), &err);
        CHECK_EQUAL(count, steps[i].depth);
        CHECK_EQUAL(count ? calls[count - 1] : 4, 0x100 * count + 4);
        free(calls);
    }
    recording_close(recording);
}

TEST(calls_that_are_too_deep_to_keep_are_counted)
{
    enum { DEPTH = 2500000 };
    const char *path = check_scratch_path("deep");
    struct recording_writer *writer = made_writer(path, SET_RV64GC, recording_cut_whole());
    uint32_t call = riscv_block(writer, 0x100, JAL_RA);
    for (size_t i = 0; i <= DEPTH; i++)
        recording_writer_run(writer, call, NULL);
    struct recording *recording = made_reopen(writer, path);
    struct error err;
    uint64_t *calls;
    size_t count, omitted;
    REQUIRE_OK(recording_calls(recording, 1, DEPTH, &calls, &count, &omitted, &err), &err);
    CHECK_EQUAL(count, 16384);
    CHECK_EQUAL(omitted, DEPTH - 16384);
    free(calls);
    recording_close(recording);
}

TEST(new_code_at_an_old_address_is_another_block)
{
    struct recording_writer *writer = made_writer(check_scratch_path("code"), SET_RV64GC, recording_cut_whole());
    uint32_t first = riscv_block(writer, 0x100, ADDI);
    CU_ASSERT_NOT_EQUAL(riscv_block(writer, 0x100, RET), first);
    CU_ASSERT_NOT_EQUAL(riscv_block(writer, 0x104, ADDI), first);
    CHECK_EQUAL(riscv_block(writer, 0x100, ADDI), first);
    recording_writer_destroy(writer);
}

TEST(a_loop_over_arrays_takes_almost_no_room)
{
    enum { ROUNDS = 1000000 };
    const char *path = check_scratch_path("loop");
    struct recording_writer *writer = made_writer(path, SET_X86_64, recording_cut_whole());
    struct access_shape accesses[] = {{8, false}, {4, true}};
    uint32_t block = recording_writer_block(writer, &(struct recorded_block){0x100, (const uint8_t *)"\x90",
                                                                             &(struct recorded_instruction){1, 2},
                                                                             accesses, 1, 1, 2});
    for (uint64_t i = 0; i < ROUNDS; i++)
        recording_writer_run(writer, block, (uint64_t[]){0x10000000 + 8 * i, 0x7f0000000000 - 4 * i});
    recording_close(made_reopen(writer, path));
    struct stat status;
    REQUIRE(stat(path, &status) == 0);
    CU_ASSERT(status.st_size < ROUNDS / 1000);
}
