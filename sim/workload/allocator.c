#include "sim/workload/allocator.h"
#include "common/alloc.h"
#include "sim/isa/mapping.h"
#include <sys/mman.h>

/* A call that has returned. */
struct completed {
    struct heap *heap;
    const struct allocator_call *call;
    const uint64_t *arguments;
    const struct space *space;
    uint64_t bytes, result, last_seq;
};

static bool is_address(uint64_t result)
{
    return result && result < SPACE_BYTES;
}

static void add(const struct completed *done, enum allocator allocator, uint64_t address, uint64_t bytes)
{
    if (!is_address(address) || !bytes || bytes >= SPACE_BYTES)
        return;
    if (done->call->stack == NUMBERING_NONE)
        done->heap->omitted++;
    else
        heap_add(done->heap, heap_block_of(allocator, address, bytes, done->call->stack, done->call->first_seq));
}

static void after_malloc(const struct completed *done)
{
    uint64_t address = done->result;
    if (!allocator_functions[done->call->function].result_in_memory ||
        (!done->result && space_read(done->space, done->arguments[0], &address, sizeof address)))
        add(done, ALLOCATOR_MALLOC, address, done->bytes);
}

/* A block that is resized lives while it is copied from, unless the new one overlaps it. */
static uint64_t end_of_resized(const struct completed *done, uint64_t old_bytes, uint64_t new_bytes)
{
    uint64_t old = done->arguments[0];
    bool overlaps = done->result < old + old_bytes && old < done->result + new_bytes;
    return overlaps ? heap_seq_before(done->call->first_seq) : done->last_seq;
}

static void after_realloc(const struct completed *done)
{
    const struct heap_block *old = heap_table_find(&done->heap->malloced, done->arguments[0]);
    uint64_t bytes = done->arguments[1];
    if (old && (done->result || !bytes))
        heap_free(done->heap, old->address, end_of_resized(done, old->bytes, bytes));
    add(done, ALLOCATOR_MALLOC, done->result, bytes);
}

static void after_free(const struct completed *done)
{
    heap_free(done->heap, done->arguments[0], done->last_seq);
}

static void unmap_pages(const struct completed *done, uint64_t address, uint64_t bytes, uint64_t last_seq)
{
    heap_unmap(done->heap, address, address + page_ceiling(bytes), last_seq);
}

static void after_mmap(const struct completed *done)
{
    if (is_address(done->result) && done->arguments[3] & MAP_FIXED)
        unmap_pages(done, done->result, done->arguments[1], heap_seq_before(done->call->first_seq));
    if (done->arguments[3] & MAP_ANONYMOUS)
        add(done, ALLOCATOR_MMAP, done->result, done->arguments[1]);
}

static void after_mremap(const struct completed *done)
{
    if (!is_address(done->result))
        return;
    bool anonymous = heap_table_find(&done->heap->mapped, done->arguments[0]);
    unmap_pages(done, done->arguments[0], done->arguments[1],
                end_of_resized(done, done->arguments[1], done->arguments[2]));
    if (anonymous)
        add(done, ALLOCATOR_MMAP, done->result, done->arguments[2]);
}

static void after_munmap(const struct completed *done)
{
    if (!done->result)
        unmap_pages(done, done->arguments[0], done->arguments[1], done->last_seq);
}

static void after_sbrk(const struct completed *done)
{
    if ((int64_t)done->arguments[0] >= 0)
        add(done, ALLOCATOR_SBRK, done->result, done->arguments[0]);
    else if (is_address(done->result))
        heap_unmap(done->heap, done->result + done->arguments[0], done->result, done->last_seq);
}

static void (*const after[ALLOCATOR_ACTIONS])(const struct completed *done) = {
    [ALLOCATOR_ALLOCATES] = after_malloc, [ALLOCATOR_RESIZES] = after_realloc, [ALLOCATOR_FREES] = after_free,
    [ALLOCATOR_MAPS] = after_mmap,        [ALLOCATOR_REMAPS] = after_mremap,   [ALLOCATOR_UNMAPS] = after_munmap,
    [ALLOCATOR_MOVES_BREAK] = after_sbrk,
};

struct allocator_call allocator_enter(struct heap *heap, size_t function, const struct hart *hart,
                                      const struct call_stack *calls, uint64_t seq)
{
    enum allocator_action action = allocator_functions[function].action;
    bool allocates = action != ALLOCATOR_FREES && action != ALLOCATOR_UNMAPS;
    struct allocator_call call = {
        .function = function,
        .return_address = hart->registers[REGISTER_RA],
        .stack = allocates ? heap_number_calls(heap, calls) : NUMBERING_NONE,
        .first_seq = seq,
    };
    memcpy(call.arguments, &hart->registers[REGISTER_A0], sizeof call.arguments);
    return call;
}

void allocator_return(struct heap *heap, const struct allocator_call *call, const struct hart *hart, uint64_t seq)
{
    const struct allocator_function *function = &allocator_functions[call->function];
    if (hart->pc == call->return_address) /* or else a longjmp has left it */
        after[function->action](&(struct completed){heap, call, call->arguments, hart->space,
                                                    allocator_requested_bytes(function, call->arguments),
                                                    hart->registers[REGISTER_A0], seq});
}
