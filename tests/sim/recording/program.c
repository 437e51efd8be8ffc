#include "tests/sim/recording/program.h"
#include "common/alloc.h"
#include "common/number.h"
#include "tests/support/check.h"
#include <string.h>

enum { NOP = 0x90, RETURN = 0xc3, CALL_BYTES = 5, KINDS = 5, KIND_CALL = 0, KIND_RETURN = 1 };
#define STACK_TOP UINT64_C(0x7ffc00000000)

uint64_t made_hash(const uint64_t *return_addresses, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = hash * 1000003 + return_addresses[i];
    return hash;
}

struct recording_writer *made_writer(const char *path, enum instruction_set set, struct recording_cut cut)
{
    struct error err;
    struct recording_writer *writer = recording_writer_create(path, set, &cut, &err);
    REQUIRE_OK(writer, &err);
    return writer;
}

struct recording *made_reopen(struct recording_writer *writer, const char *path)
{
    struct error err;
    json_t *notes = json_pack("{ss}", "command", "made up");
    recording_writer_end(writer);
    REQUIRE_OK(recording_writer_finish(writer, "a map", 5, notes, &err), &err);
    recording_writer_destroy(writer);
    json_decref(notes);
    struct recording *recording = recording_open(path, &err);
    REQUIRE_OK(recording, &err);
    return recording;
}

uint32_t made_nops(struct recording_writer *writer, uint64_t pc, uint32_t instructions)
{
    uint8_t code[BLOCK_LIMIT_INSTRUCTIONS];
    struct recorded_instruction shapes[BLOCK_LIMIT_INSTRUCTIONS];
    memset(code, NOP, sizeof code);
    for (size_t i = 0; i < instructions; i++)
        shapes[i] = (struct recorded_instruction){1, 0};
    return recording_writer_block(writer,
                                  &(struct recorded_block){pc, code, shapes, NULL, instructions, instructions, 0});
}

/* The last instruction has all the accesses. */
static struct recorded_block make_block(uint32_t index, uint64_t *random)
{
    uint32_t kind = index % KINDS, count = 1 + (uint32_t)(random_next(random) % 40);
    uint32_t access_count = kind <= KIND_RETURN ? 1 : (uint32_t)(random_next(random) % (MADE_ACCESSES + 1));
    uint8_t *code = xcalloc(count + CALL_BYTES, 1), last_bytes = kind == KIND_CALL ? CALL_BYTES : 1;
    struct recorded_instruction *instructions = xcalloc(count, sizeof *instructions);
    struct access_shape *accesses = xcalloc(MADE_ACCESSES, sizeof *accesses);
    memset(code, NOP, count);
    code[count - 1] = kind == KIND_CALL ? 0xe8 : kind == KIND_RETURN ? RETURN : NOP;
    for (size_t i = 0; i < count; i++)
        instructions[i].length = 1;
    instructions[count - 1] = (struct recorded_instruction){last_bytes, (uint8_t)access_count};
    for (size_t i = 0; i < access_count; i++)
        accesses[i] = (struct access_shape){(uint16_t)(8 << i), (kind + i) % 2 == 0};
    return (struct recorded_block){0x555500000000 + 64 * index, code,  instructions, accesses,
                                   count - 1 + last_bytes,      count, access_count};
}

struct made_program *made_create(uint64_t seed, struct recording_cut cut)
{
    struct made_program *program = xcalloc(1, sizeof *program);
    program->path = check_scratch_path("made.recording");
    program->writer = made_writer(program->path, SET_X86_64, cut);
    program->random = seed;
    for (uint32_t i = 0; i < MADE_BLOCKS; i++) {
        program->blocks[i] = make_block(i, &program->random);
        program->numbers[i] = recording_writer_block(program->writer, &program->blocks[i]);
    }
    return program;
}

static uint64_t make_address(struct made_program *program, uint64_t *latest)
{
    uint64_t choice = random_next(&program->random) % 16, noise = random_next(&program->random);
    if (choice == 0)
        return RECORDED_NO_ADDRESS;
    return *latest += choice < 10 ? 8 : choice < 12 ? 0 : choice < 14 ? noise >> noise % 64 : -(noise % 4096);
}

/* Now and then a return leaves several calls, as an exception does. */
static void run_step(struct made_program *program, struct made_thread *thread)
{
    uint64_t choice = random_next(&program->random);
    uint32_t index = (uint32_t)(choice % 8 ? thread->block * 7 + 1 + (choice >> 8 & 1) : choice >> 8) % MADE_BLOCKS;
    while ((index % KINDS == KIND_CALL && thread->depth == MADE_DEPTH) ||
           (index % KINDS == KIND_RETURN && !thread->depth))
        index++;
    const struct recorded_block *block = &program->blocks[thread->block = index];
    ARRAY_RESERVE(thread->steps, thread->capacity, thread->count + 1);
    struct made_step *step = &thread->steps[thread->count++];
    *step =
        (struct made_step){index, thread->depth, thread->position, .calls = made_hash(thread->calls, thread->depth)};
    for (size_t i = 0; i < block->access_count; i++)
        step->addresses[i] = make_address(program, &program->latest[index][i]);
    if (index % KINDS == KIND_CALL) {
        step->addresses[0] = STACK_TOP - 48 * (uint64_t)thread->depth;
        thread->calls[thread->depth++] = block->pc + block->code_bytes;
    } else if (index % KINDS == KIND_RETURN) {
        thread->depth = (choice >> 32) % 64 ? thread->depth - 1 : thread->depth / 2;
        step->addresses[0] = STACK_TOP - 48 * (uint64_t)thread->depth;
    }
    recording_writer_run(program->writer, program->numbers[index], step->addresses);
    thread->position += block->instruction_count;
}

void made_run(struct made_program *program, uint32_t number, uint64_t instructions)
{
    struct made_thread *thread = &program->threads[number];
    recording_writer_switch(program->writer, number);
    for (uint64_t end = thread->position + instructions; thread->position < end;)
        run_step(program, thread);
}

struct recording *made_finish(struct made_program *program)
{
    struct recording_writer *writer = program->writer;
    program->writer = NULL;
    return made_reopen(writer, program->path);
}

static bool is_step(const struct made_program *program, struct recording *recording, const struct made_thread *thread,
                    size_t index, const struct recorded_step *step)
{
    const struct made_step *made = &thread->steps[index];
    const struct recorded_block *block = recording_block(recording, step->block), *ran = &program->blocks[made->block];
    return block->pc == ran->pc && block->code_bytes == ran->code_bytes &&
           !memcmp(block->code, ran->code, ran->code_bytes) && block->access_count == ran->access_count &&
           step->position == made->position &&
           !memcmp(step->addresses, made->addresses, ran->access_count * sizeof(uint64_t)) &&
           step->next_pc == (index + 1 < thread->count ? program->blocks[made[1].block].pc : 0);
}

size_t made_differences(const struct made_program *program, struct recording *recording, uint32_t number)
{
    const struct made_thread *thread = &program->threads[number];
    const struct recorded_thread *recorded = recording_thread(recording, number);
    struct recording_cursor *cursor = recording_cursor_create(recording, number);
    size_t differences = recorded->instructions != thread->position, index = 0;
    for (const struct recorded_range *span = recorded->spans; span < recorded->spans + recorded->span_count; span++) {
        struct recorded_step step;
        differences += !recording_cursor_seek(cursor, span->start);
        for (; index < thread->count && thread->steps[index].position < span->end; index++)
            if (thread->steps[index].position >= span->start)
                differences +=
                    !recording_cursor_next(cursor, &step) || !is_step(program, recording, thread, index, &step);
        differences += recording_cursor_next(cursor, &step) || recording_cursor_damage(cursor);
    }
    recording_cursor_destroy(cursor);
    return differences;
}

void made_destroy(struct made_program *program, struct recording *recording)
{
    for (size_t i = 0; i < MADE_BLOCKS; i++) {
        free((void *)program->blocks[i].code);
        free((void *)program->blocks[i].instructions);
        free((void *)program->blocks[i].accesses);
    }
    for (size_t i = 0; i <= MADE_THREADS; i++)
        free(program->threads[i].steps);
    recording_writer_destroy(program->writer);
    recording_close(recording);
    free(program);
}
