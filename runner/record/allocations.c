#include "runner/record/allocations.h"
#include "common/alloc.h"
#include "sim/workload/allocator_functions.h"
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096 };

#define ADDRESS_LIMIT (UINT64_C(1) << 47)

/* A call that has returned. */
struct completed {
    struct allocations *allocations;
    struct recording_writer *writer;
    const uint64_t *arguments;
    uint64_t bytes, result;
};

static bool is_address(uint64_t value)
{
    return value && value < ADDRESS_LIMIT;
}

static void add(const struct completed *done, enum allocator allocator, uint64_t bytes)
{
    if (is_address(done->result) && is_address(bytes))
        recording_writer_allocate(done->writer, allocator, done->result, bytes);
}

static void after_malloc(const struct completed *done)
{
    add(done, ALLOCATOR_MALLOC, done->bytes);
}

static void after_free(const struct completed *done)
{
    if (done->arguments[0])
        recording_writer_free(done->writer, done->arguments[0]);
}

static void after_realloc(const struct completed *done)
{
    if (done->result || !done->arguments[1])
        after_free(done);
    add(done, ALLOCATOR_MALLOC, done->arguments[1]);
}

/* Returns whether an anonymous mapping started there. */
static bool unmap_pages(const struct completed *done, uint64_t address, uint64_t bytes)
{
    struct allocations *allocations = done->allocations;
    if (!is_address(address) || !is_address(bytes))
        return false;
    bytes = (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
    recording_writer_unmap(done->writer, (struct recorded_range){address, address + bytes});
    bool was_anonymous = false;
    for (size_t i = allocations->anonymous_count; i--;) {
        was_anonymous |= allocations->anonymous[i] == address;
        if (allocations->anonymous[i] - address < bytes)
            allocations->anonymous[i] = allocations->anonymous[--allocations->anonymous_count];
    }
    return was_anonymous;
}

static void add_anonymous(const struct completed *done, uint64_t bytes)
{
    struct allocations *allocations = done->allocations;
    ARRAY_RESERVE(allocations->anonymous, allocations->anonymous_capacity, allocations->anonymous_count + 1);
    allocations->anonymous[allocations->anonymous_count++] = done->result;
    add(done, ALLOCATOR_MMAP, bytes);
}

static void after_mmap(const struct completed *done)
{
    if (!is_address(done->result))
        return;
    if (done->arguments[3] & MAP_FIXED)
        unmap_pages(done, done->result, done->arguments[1]);
    if (done->arguments[3] & MAP_ANONYMOUS)
        add_anonymous(done, done->arguments[1]);
}

static void after_mremap(const struct completed *done)
{
    if (is_address(done->result) && unmap_pages(done, done->arguments[0], done->arguments[1]))
        add_anonymous(done, done->arguments[2]);
}

static void after_munmap(const struct completed *done)
{
    if (!(uint32_t)done->result)
        unmap_pages(done, done->arguments[0], done->arguments[1]);
}

static void after_sbrk(const struct completed *done)
{
    uint64_t end = done->result + done->arguments[0];
    if ((int64_t)done->arguments[0] >= 0)
        add(done, ALLOCATOR_SBRK, done->arguments[0]);
    else if (is_address(done->result) && end < done->result)
        recording_writer_unmap(done->writer, (struct recorded_range){end, done->result});
}

static void (*const after[ALLOCATOR_ACTIONS])(const struct completed *done) = {
    [ALLOCATOR_ALLOCATES] = after_malloc, [ALLOCATOR_RESIZES] = after_realloc, [ALLOCATOR_FREES] = after_free,
    [ALLOCATOR_MAPS] = after_mmap,        [ALLOCATOR_REMAPS] = after_mremap,   [ALLOCATOR_UNMAPS] = after_munmap,
    [ALLOCATOR_MOVES_BREAK] = after_sbrk,
};

void allocations_release(struct allocations *allocations)
{
    free(allocations->open);
    free(allocations->anonymous);
    *allocations = (struct allocations){0};
}

bool allocations_watch(const char *name, uint64_t pc, struct channel_watch *watch)
{
    for (uint32_t i = 0; i < ALLOCATOR_FUNCTIONS; i++) {
        if (!strcmp(allocator_functions[i].name, name)) {
            *watch = (struct channel_watch){pc, i, allocator_functions[i].result_in_memory};
            return true;
        }
    }
    return false;
}

static struct open_allocation *find_open(const struct allocations *allocations, uint32_t thread)
{
    for (size_t i = allocations->open_count; i--;)
        if (allocations->open[i].thread == thread)
            return &allocations->open[i];
    return NULL;
}

bool allocations_enter(struct allocations *allocations, struct recording_writer *writer, uint32_t thread,
                       uint32_t function, const uint64_t *arguments)
{
    if (function >= ALLOCATOR_FUNCTIONS || find_open(allocations, thread))
        return false;
    ARRAY_RESERVE(allocations->open, allocations->open_capacity, allocations->open_count + 1);
    struct open_allocation *call = &allocations->open[allocations->open_count++];
    *call = (struct open_allocation){.thread = thread, .function = function};
    memcpy(call->arguments, arguments, sizeof call->arguments);
    recording_writer_enter_allocator(writer);
    return true;
}

bool allocations_leave(struct allocations *allocations, struct recording_writer *writer, uint32_t thread,
                       const uint64_t *result)
{
    struct open_allocation *open = find_open(allocations, thread);
    if (!open)
        return false;
    struct open_allocation call = *open;
    *open = allocations->open[--allocations->open_count];
    const struct allocator_function *function = &allocator_functions[call.function];
    if (result)
        after[function->action](&(struct completed){allocations, writer, call.arguments,
                                                    allocator_requested_bytes(function, call.arguments), *result});
    recording_writer_leave_allocator(writer);
    return true;
}
