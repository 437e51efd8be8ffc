#include "common/number.h"
#include "sim/workload/heap.h"
#include "tests/support/check.h"
#include <stdlib.h>

static void add(struct heap *heap, enum allocator allocator, uint64_t address, uint64_t bytes)
{
    heap_add(heap, heap_block_of(allocator, address, bytes, 0, HEAP_NO_SEQ));
}

TEST(the_heap_holds_what_a_plain_array_holds)
{
    enum { PLACES = 3000 };
    uint64_t sizes[PLACES] = {0}, seed = 1;
    struct heap heap = {0};
    for (int i = 0; i < 100 * PLACES; i++) {
        uint64_t place = 1 + random_next(&seed) % (PLACES - 1);
        sizes[place] = random_next(&seed) % 2 ? 1 + random_next(&seed) % 16 : 0;
        if (sizes[place])
            add(&heap, ALLOCATOR_MALLOC, 16 * place, sizes[place]);
        else
            heap_free(&heap, 16 * place, HEAP_NO_SEQ);
    }
    size_t count, at = 0, wrong = 0;
    struct heap_block *blocks = heap_list(&heap, &count);
    for (uint64_t place = 0; place < PLACES; place++) {
        if (sizes[place]) {
            wrong += at >= count || blocks[at].address != 16 * place || blocks[at].bytes != sizes[place];
            at++;
        }
    }
    CHECK_EQUAL(count, at);
    CHECK_EQUAL(wrong, 0);
    free(blocks);
    heap_release(&heap);
}

TEST(unmapping_across_blocks_leaves_their_outer_parts)
{
    struct heap heap = {0};
    for (uint64_t i = 1; i <= 3; i++)
        add(&heap, ALLOCATOR_MMAP, i * 0x4000, 0x4000);
    heap_unmap(&heap, 0x5000, 0xd000, 41);
    size_t count;
    struct heap_block *blocks = heap_list(&heap, &count);
    if (CHECK_EQUAL(count, 2)) {
        CHECK_EQUAL(blocks[0].address, 0x4000);
        CHECK_EQUAL(blocks[0].bytes, 0x1000);
        CHECK_EQUAL(blocks[1].address, 0xd000);
        CHECK_EQUAL(blocks[1].bytes, 0x3000);
        CHECK_EQUAL(blocks[1].first_seq, 42);
    }
    free(blocks);
    heap_release(&heap);
}

TEST(a_block_beyond_the_limit_is_counted_and_a_freed_one_makes_room)
{
    struct heap heap = {0};
    for (uint64_t i = 1; i <= HEAP_LIMIT_BLOCKS + 2; i++)
        add(&heap, ALLOCATOR_MALLOC, 16 * i, 8);
    heap_free(&heap, 16, HEAP_NO_SEQ);
    add(&heap, ALLOCATOR_MALLOC, 8, 8);
    CHECK_EQUAL(heap.omitted, 2);
    CHECK_EQUAL(heap.malloced.count, HEAP_LIMIT_BLOCKS);
    heap_release(&heap);
}

/* The outermost call is the one that is given, and the innermost at `site`. */
static size_t number_calls(struct heap *heap, struct call_stack *calls, uint64_t outermost, uint64_t site)
{
    for (uint64_t i = 0; i < HEAP_FRAMES; i++)
        call_stack_push(calls, (struct call_frame){i == 0 ? outermost : i + 1 < HEAP_FRAMES ? 2 : site, 1000 - i});
    return heap_number_calls(heap, calls);
}

TEST(too_many_stacks_are_first_shortened_and_then_refused)
{
    struct heap heap = {0};
    struct call_stack calls;
    call_stack_init(&calls);
    for (uint64_t i = 1; i <= HEAP_FULL_STACKS; i++)
        number_calls(&heap, &calls, i, 2);
    CHECK_EQUAL(number_calls(&heap, &calls, 8, 2), 7);
    CHECK_EQUAL(number_calls(&heap, &calls, HEAP_FULL_STACKS + 1, 2), HEAP_FULL_STACKS);
    CHECK_EQUAL(number_calls(&heap, &calls, HEAP_FULL_STACKS + 2, 2), HEAP_FULL_STACKS);
    CHECK_EQUAL(heap.stacks[HEAP_FULL_STACKS].return_addresses[HEAP_FEW_FRAMES], 0);
    for (uint64_t site = 3; heap.stack_numbers.count < HEAP_LIMIT_STACKS; site++)
        number_calls(&heap, &calls, 1, site);
    CHECK_EQUAL(number_calls(&heap, &calls, 1, 1), NUMBERING_NONE);
    CHECK_EQUAL(number_calls(&heap, &calls, 8, 2), 7);
    call_stack_release(&calls);
    heap_release(&heap);
}

/* A scan of all blocks for each of these would take minutes. */
TEST(a_reservation_is_mapped_anew_page_by_page)
{
    enum { PAGES = 100000, PAGE = 4096 };
    struct heap heap = {0};
    add(&heap, ALLOCATOR_MMAP, PAGE, (uint64_t)(PAGES + 1) * PAGE);
    for (uint64_t page = 1; page <= PAGES; page++) {
        heap_unmap(&heap, page * PAGE, (page + 1) * PAGE, HEAP_NO_SEQ);
        add(&heap, ALLOCATOR_MMAP, page * PAGE, PAGE);
    }
    CHECK_EQUAL(heap.mapped.count, PAGES + 1);
    add(&heap, ALLOCATOR_MMAP, PAGE + 8, (uint64_t)10 * PAGE); /* takes nine whole, and parts of two */
    CHECK_EQUAL(heap.mapped.count, PAGES + 1 - 9 + 1);
    heap_release(&heap);
}
