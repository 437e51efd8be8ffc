#include "common/alloc.h"
#include "common/number.h"
#include "tests/sim/recording/program.h"
#include "tests/support/check.h"
#include <stdlib.h>

enum { MOST = 3000 };
#define HEAP UINT64_C(0x7f1200000000)

struct found {
    struct recorded_allocation blocks[MOST];
    uint64_t callers[MOST];
    size_t count;
};

static void collect(void *context, const struct recorded_allocation *allocation)
{
    struct found *found = context;
    REQUIRE(found->count < MOST);
    found->callers[found->count] = allocation->return_addresses[0];
    found->blocks[found->count++] = *allocation;
}

static struct found *find(struct recording *recording, uint32_t thread, struct recorded_range positions)
{
    struct error err;
    struct found *found = xcalloc(1, sizeof *found);
    REQUIRE_OK(recording_allocations(recording, thread, positions, collect, found, &err), &err);
    return found;
}

/* A block's size is its number plus 1. */
struct life {
    uint64_t caller, first[3], end[3]; /* by thread */
};

static void live_at_random(struct made_program *program, struct life *lives)
{
    size_t owners[50] = {0};
    for (size_t made = 0; made < MOST;) {
        uint32_t number = 1 + (uint32_t)(random_next(&program->random) % 2);
        size_t place = random_next(&program->random) % COUNT_OF(owners);
        const struct made_thread *thread = &program->threads[number];
        made_run(program, number, 1000);
        recording_writer_enter_allocator(program->writer);
        if (!owners[place])
            lives[made] = (struct life){thread->depth ? thread->calls[thread->depth - 1] : 0,
                                        {0, program->threads[1].position, program->threads[2].position},
                                        {0, UINT64_MAX, UINT64_MAX}};
        made_run(program, number, 50);
        if (owners[place]) {
            recording_writer_free(program->writer, HEAP + 4096 * place);
            for (size_t i = 1; i <= 2; i++)
                lives[owners[place] - 1].end[i] = program->threads[i].position;
            owners[place] = 0;
        } else {
            owners[place] = ++made;
            recording_writer_allocate(program->writer, ALLOCATOR_MALLOC, HEAP + 4096 * place, made);
        }
        recording_writer_leave_allocator(program->writer);
    }
}

static void check_lives(struct recording *recording, const struct life *lives, uint32_t thread,
                        struct recorded_range range)
{
    struct found *found = find(recording, thread, range);
    size_t expected = 0, right = 0;
    for (const struct life *life = lives; life < lives + MOST; life++)
        expected += max_u64(life->first[thread], range.start) < min_u64(life->end[thread], range.end);
    for (size_t i = 0; i < found->count; i++) {
        const struct recorded_allocation *block = &found->blocks[i];
        const struct life *life = &lives[block->bytes - 1];
        right += block->first == life->first[thread] && found->callers[i] == life->caller &&
                 block->last == (life->end[thread] == UINT64_MAX ? RECORDED_FOR_EVER : life->end[thread] - 1);
    }
    CU_ASSERT(expected > 50);
    CHECK_EQUAL(found->count, expected);
    CHECK_EQUAL(right, expected);
    free(found);
}

TEST(each_thread_sees_every_threads_blocks_at_its_own_positions_also_when_cut)
{
    const struct recording_cut cuts[] = {recording_cut_whole(), {.skip = 2500000, .instructions = 200000}};
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        struct made_program *program = made_create(7, cuts[i]);
        struct life *lives = xcalloc(MOST, sizeof *lives);
        live_at_random(program, lives);
        struct recording *recording = made_finish(program);
        CU_ASSERT(recording_info(recording)->has_allocations);
        for (uint32_t thread = 1; thread <= 2; thread++) {
            check_lives(recording, lives, thread, (struct recorded_range){2500000, 2700000});
            check_lives(recording, lives, thread, recording_thread(recording, thread)->spans[0]);
        }
        free(lives);
        made_destroy(program, recording);
    }
}

/* A call of 10 instructions. */
static void call(struct recording_writer *writer, uint64_t freed, enum allocator allocator, uint64_t address,
                 uint64_t bytes)
{
    recording_writer_enter_allocator(writer);
    recording_writer_run(writer, made_nops(writer, 0x100, 10), NULL);
    if (allocator == ALLOCATOR_MALLOC)
        recording_writer_free(writer, freed);
    else if (freed)
        recording_writer_unmap(writer, (struct recorded_range){freed, freed + 4096});
    recording_writer_allocate(writer, allocator, address, bytes);
    recording_writer_leave_allocator(writer);
}

TEST(a_resized_block_lives_while_it_is_copied_and_a_mapping_can_be_cut)
{
    const char *path = check_scratch_path("heap");
    struct recording_writer *writer = made_writer(path, SET_X86_64, recording_cut_whole());
    call(writer, 0, ALLOCATOR_MALLOC, 0x1000, 10);
    call(writer, 0x1000, ALLOCATOR_MALLOC, 0x1000, 20);
    call(writer, 0x1000, ALLOCATOR_MALLOC, 0x2000, 30);
    call(writer, 0, ALLOCATOR_MMAP, HEAP, 8192);
    call(writer, HEAP, ALLOCATOR_MMAP, 0, 0);
    call(writer, 0, ALLOCATOR_MMAP, HEAP / 2, UINT64_C(1) << 44);
    struct recording *recording = made_reopen(writer, path);
    const uint64_t expected[][4] = {{0x1000, 10, 0, 9},
                                    {0x1000, 20, 10, 29},
                                    {HEAP, 8192, 30, 49},
                                    {0x2000, 30, 20, RECORDED_FOR_EVER},
                                    {HEAP + 4096, 4096, 50, RECORDED_FOR_EVER}};
    struct found *found = find(recording, 1, (struct recorded_range){0, 60});
    CHECK_EQUAL(found->count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        CHECK_EQUAL(found->blocks[i].address, expected[i][0]);
        CHECK_EQUAL(found->blocks[i].bytes, expected[i][1]);
        CHECK_EQUAL(found->blocks[i].first, expected[i][2]);
        CHECK_EQUAL(found->blocks[i].last, expected[i][3]);
    }
    CHECK_EQUAL(recording_info(recording)->omitted_allocations, 1);
    free(found);
    recording_close(recording);
}

TEST(blocks_of_chunks_that_were_dropped_go_too)
{
    enum { CALLS = 1000000 };
    const char *path = check_scratch_path("heap");
    struct recording_writer *writer =
        made_writer(path, SET_X86_64, (struct recording_cut){.has_skip_to = true, .warm = 100, .instructions = 10});
    recording_writer_mark(writer, MARKER_SKIP_TO, 0x900);
    call(writer, 0, ALLOCATOR_MALLOC, 0x1000, 77);
    for (uint64_t i = 0; i < CALLS; i++)
        call(writer, 0x2000, ALLOCATOR_MALLOC, 0x2000, 8);
    recording_writer_run(writer, made_nops(writer, 0x900, 10), NULL);
    struct recording *recording = made_reopen(writer, path);
    struct found *found = find(recording, 1, (struct recorded_range){0, 1000});
    CHECK_EQUAL(found->count, 1);
    CHECK_EQUAL(found->blocks[0].bytes, 77);
    free(found);
    found = find(recording, 1, (struct recorded_range){10 * CALLS - 90, 10 * CALLS + 20});
    CHECK_EQUAL(found->count, 1 + 10);
    free(found);
    recording_close(recording);
}
