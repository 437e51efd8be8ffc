#include "sim/recording/heap_log.h"
#include "common/number.h"

enum { UNSIFTED_BLOCKS = 1 << 22 };

static bool write_lifetime(void *context, const struct lifetime *lifetime)
{
    struct heap_log *log = context;
    if (log->kept_clocks && !ranges_touch(log->kept_clocks, lifetime->clocks))
        return true;
    lifetimes_add(&log->batch, log->file, lifetime);
    log->stack_is_used[lifetime->stack] = true;
    log->written++;
    return true;
}

static void write_block(void *context, const struct heap_block *block, uint64_t last_clock)
{
    struct heap_log *log = context;
    if (block->first_seq < log->kept_until && block->first_seq <= last_clock)
        write_lifetime(
            log, &(struct lifetime){
                     block->address, block->bytes, {block->first_seq, last_clock + 1}, block->stack, block->allocator});
}

void heap_log_init(struct heap_log *log, struct part_file *file)
{
    *log = (struct heap_log){.file = file,
                             .heap = {.ended = write_block, .context = log},
                             .stack_is_used = xcalloc(HEAP_LIMIT_STACKS, sizeof *log->stack_is_used)};
}

void heap_log_release(struct heap_log *log)
{
    heap_release(&log->heap);
    bytes_release(log->batch.sections, LIFETIME_SECTIONS);
    free(log->stack_is_used);
}

/* What the call has given back is live up to `clock`, which is left out. */
static void complete_release(struct heap_log *log, struct allocator_visit *visit, uint64_t clock)
{
    if (visit->release == RELEASE_UNMAP) {
        heap_unmap(&log->heap, visit->released.start, visit->released.end, max_u64(clock, 1) - 1);
    } else if (visit->release == RELEASE_FREE) {
        /* A younger block at that address is another thread's, which got the bytes before this call returned. */
        const struct heap_block *block = heap_table_find(&log->heap.malloced, visit->released.start);
        if (block && block->first_seq <= visit->clock)
            heap_free(&log->heap, block->address, heap_seq_before(clock));
    }
    visit->release = RELEASE_NONE;
}

void heap_log_enter(struct heap_log *log, struct allocator_visit *visit, const struct call_stack *calls, uint64_t clock)
{
    complete_release(log, visit, clock);
    visit->is_open = true;
    visit->clock = clock;
    visit->depth = min_u64(calls->depth, HEAP_FRAMES);
    memcpy(visit->frames + 1, calls->frames + 1 + calls->depth - visit->depth, visit->depth * sizeof *visit->frames);
}

void heap_log_allocate(struct heap_log *log, struct allocator_visit *visit, enum allocator allocator, uint64_t address,
                       uint64_t bytes, uint64_t turn_clock, uint64_t clock)
{
    if (!address || !bytes)
        return;
    uint64_t first = max_u64(visit->clock, turn_clock);
    /* A block that is resized lives while it is copied from, unless the new one overlaps it. */
    bool overlaps = ranges_overlap(visit->released, (struct recorded_range){address, address + bytes});
    complete_release(log, visit, overlaps ? first : clock);
    size_t stack = heap_number_calls(&log->heap, &(struct call_stack){.frames = visit->frames, .depth = visit->depth});
    if (stack == NUMBERING_NONE || bytes >= SPACE_BYTES || address > INT64_MAX - bytes)
        log->heap.omitted++;
    else
        heap_add(&log->heap, heap_block_of(allocator, address, bytes, stack, first));
}

void heap_log_free(struct heap_log *log, struct allocator_visit *visit, uint64_t address, uint64_t clock)
{
    complete_release(log, visit, clock);
    const struct heap_block *block = heap_table_find(&log->heap.malloced, address);
    if (block) {
        visit->release = RELEASE_FREE;
        visit->released = (struct recorded_range){address, address + block->bytes};
    }
}

void heap_log_unmap(struct heap_log *log, struct allocator_visit *visit, struct recorded_range range, uint64_t clock)
{
    complete_release(log, visit, clock);
    if (range.start < range.end) {
        visit->release = RELEASE_UNMAP;
        visit->released = range;
    }
}

void heap_log_leave(struct heap_log *log, struct allocator_visit *visit, uint64_t clock)
{
    complete_release(log, visit, clock);
    visit->is_open = false;
}

bool heap_log_has_grown(const struct heap_log *log)
{
    return log->file->has_dropped && log->written > 2 * log->written_when_sifted + UNSIFTED_BLOCKS;
}

static bool is_batch_before(const void *offset, const struct part *part)
{
    return part->kind == PART_ALLOCATIONS && part->offset < *(const uint64_t *)offset;
}

void heap_log_sift(struct heap_log *log, const struct ranges *kept_clocks)
{
    struct part_file *file = log->file;
    lifetimes_flush(&log->batch, file);
    memset(log->stack_is_used, 0, HEAP_LIMIT_STACKS * sizeof *log->stack_is_used);
    log->written = 0;
    log->kept_clocks = kept_clocks;
    uint64_t end = file->end;
    for (size_t i = 0; i < file->count; i++) {
        struct part part = file->parts[i];
        struct error err;
        if (is_batch_before(&end, &part) && ranges_touch(kept_clocks, part.clocks) &&
            !lifetimes_read(file, &part, write_lifetime, log, &err))
            part_file_fail(file, &err);
    }
    part_file_drop(file, is_batch_before, &end);
    log->kept_clocks = NULL;
    log->written_when_sifted = log->written;
}

/* A stack that no stored block has keeps its number, and has no frames. */
static void write_stacks(struct heap_log *log)
{
    struct bytes bytes = {0};
    for (size_t i = 0; i < log->heap.stack_numbers.count; i++) {
        const uint64_t *addresses = log->heap.stacks[i].return_addresses;
        size_t count = 0;
        while (log->stack_is_used[i] && count < HEAP_FRAMES && addresses[count])
            count++;
        bytes_put_number(&bytes, count);
        for (size_t k = 0; k < count; k++)
            bytes_put_number(&bytes, addresses[k]);
    }
    part_file_append(log->file, (struct part){.kind = PART_STACKS}, &bytes, 1);
    bytes_release(&bytes, 1);
}

void heap_log_end(struct heap_log *log, const struct ranges *kept_clocks, uint64_t clock)
{
    if (log->file->has_dropped)
        heap_log_sift(log, kept_clocks);
    size_t count;
    struct heap_block *blocks = heap_list(&log->heap, &count);
    log->kept_clocks = kept_clocks;
    for (size_t i = 0; i < count; i++)
        write_block(log, &blocks[i], clock);
    log->kept_clocks = NULL;
    free(blocks);
    lifetimes_flush(&log->batch, log->file);
    write_stacks(log);
}
