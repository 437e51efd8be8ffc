/* The writer while the program runs. writer_end.c has the rest. */
#include "sim/recording/writer_state.h"
#include "sim/regions/projection.h"
#include "sim/regions/regions.h"

enum {
    CHUNK_INSTRUCTIONS = 1 << 21,
    CHUNK_ADDRESS_BYTES = 16 << 20,
    LIMIT_WAITING_BYTES = 128 << 20,
    TURN_PART_BYTES = 1 << 18,
};

static struct writer_thread *find_thread(struct recording_writer *writer, uint32_t number)
{
    ARRAY_RESERVE(writer->threads, writer->thread_capacity, (size_t)number + 1);
    if (writer->threads[number])
        return writer->threads[number];
    const struct recording_cut *cut = &writer->context.cut;
    struct writer_thread *thread = writer->threads[number] = xcalloc(1, sizeof *thread);
    thread->number = number;
    call_stack_init(&thread->calls.stack);
    if (!cut->thread || cut->thread == number) {
        thread->keeper = (cut->most_regions ? region_keeper_create : window_keeper_create)(&writer->context, number);
        thread->projection = thread->keeper->projection;
    }
    return thread;
}

static bool check_cut(const struct recording_cut *cut, struct error *err)
{
    if (!cut->most_regions)
        return true;
    if (cut->most_regions > REGIONS_LIMIT)
        return error_set(err, "a recording holds at most %d regions", REGIONS_LIMIT);
    if (!cut->instructions || cut->instructions > RECORDING_LIMIT_INSTRUCTIONS)
        return error_set(err, "regions need --instructions, the length of an interval");
    return !(cut->skip || cut->has_skip_to || cut->has_start || cut->has_stop) ||
           error_set(err,
                     "regions stand for the whole run, so they cannot have --skip, --skip-to, --start-pc or --stop-pc");
}

struct recording_writer *recording_writer_create(const char *path, enum instruction_set set,
                                                 const struct recording_cut *cut, struct error *err)
{
    if (!check_cut(cut, err))
        return NULL;
    struct recording_writer *writer = xcalloc(1, sizeof *writer);
    writer->set = set;
    writer->context = (struct keeper_context){.cut = *cut, .file = &writer->file};
    heap_log_init(&writer->heap, &writer->file);
    writer->thread = find_thread(writer, 1);
    if (part_file_create(&writer->file, path, err))
        return writer;
    recording_writer_destroy(writer);
    return NULL;
}

static void release_buffers(struct writer_thread *thread)
{
    bytes_release(&thread->steps, 1);
    bytes_release(&thread->addresses, 1);
    bytes_release(&thread->first_calls, 1);
}

void recording_writer_destroy(struct recording_writer *writer)
{
    if (!writer)
        return;
    for (size_t i = 0; i < writer->thread_capacity; i++) {
        struct writer_thread *thread = writer->threads[i];
        if (!thread)
            continue;
        if (thread->keeper)
            thread->keeper->ops->destroy(thread->keeper);
        release_buffers(thread);
        call_stack_release(&thread->calls.stack);
        free(thread);
    }
    free(writer->threads);
    free(writer->kept_blocks);
    numbering_release(&writer->return_addresses);
    bytes_release(&writer->turns, 1);
    block_table_release(&writer->blocks);
    chunk_encoder_release(&writer->encoder);
    heap_log_release(&writer->heap);
    part_file_release(&writer->file);
    free(writer);
}

static void find_markers(const struct recording_writer *writer, struct block *block)
{
    for (size_t i = 0; i < MARKER_COUNT; i++)
        block->has_marker |=
            writer->context.markers[i] && block_find_instruction(block, writer->context.markers[i]) >= 0;
}

void recording_writer_mark(struct recording_writer *writer, enum recording_marker marker, uint64_t pc)
{
    writer->context.markers[marker] = pc;
    for (size_t i = 0; i < writer->blocks.count; i++)
        find_markers(writer, &writer->blocks.blocks[i]);
}

uint32_t recording_writer_block(struct recording_writer *writer, const struct recorded_block *block)
{
    assert(block_is_valid(block));
    uint32_t number = block_table_add(&writer->blocks, writer->set, block);
    if (number >= RECORDING_LIMIT_BLOCKS)
        part_file_exceed(&writer->file, "different blocks of code", RECORDING_LIMIT_BLOCKS);
    find_markers(writer, &writer->blocks.blocks[number]);
    return number;
}

uint64_t recording_writer_instructions(const struct recording_writer *writer)
{
    return writer->turn_clock + writer->thread->position - writer->turn_position;
}

/* Brings the clocks that tell what is kept up to date, and gives the present one. */
static uint64_t note_clock(struct recording_writer *writer)
{
    uint64_t clock = recording_writer_instructions(writer);
    if (writer->thread->keeps)
        writer->heap.kept_until = writer->thread->chunk.clocks.end = clock;
    return clock;
}

struct ranges writer_kept_clocks(const struct recording_writer *writer)
{
    struct ranges clocks = {0};
    for (size_t i = 0; i < writer->file.count; i++)
        if (writer->file.parts[i].kind == PART_CHUNK)
            ranges_add(&clocks, writer->file.parts[i].clocks);
    for (size_t i = 0; i < writer->thread_capacity; i++)
        if (writer->threads[i] && writer->threads[i]->steps.count)
            ranges_add(&clocks, writer->threads[i]->chunk.clocks);
    ranges_join(&clocks);
    return clocks;
}

void writer_close_chunk(struct recording_writer *writer, struct writer_thread *thread)
{
    if (thread->steps.count && !writer->file.failed) {
        struct chunk_encoder *encoder = &writer->encoder;
        chunk_encode(encoder, &writer->blocks, &thread->steps, &thread->addresses);
        bytes_put(&encoder->sections[CHUNK_CALLS], thread->first_calls.data, thread->first_calls.count);
        thread->chunk.positions.end = thread->position;
        part_file_append(&writer->file, thread->chunk, encoder->sections, CHUNK_SECTIONS);
        thread->awaits_successor = true;
    }
    thread->steps.count = thread->addresses.count = thread->first_calls.count = 0;
    thread->keeps = false;
    thread->until = 0;
}

static void give_successor(struct part_file *file, struct writer_thread *thread, uint64_t pc)
{
    thread->awaits_successor = false;
    for (size_t i = file->count; i--;) {
        struct part *part = &file->parts[i];
        if (part->kind == PART_CHUNK && part->thread == thread->number) {
            if (part->positions.end == thread->position)
                part->next_pc = pc;
            return;
        }
    }
}

static __attribute__((noinline)) void decide(struct recording_writer *writer, const struct block *block)
{
    struct writer_thread *thread = writer->thread;
    uint64_t position = thread->position, clock = note_clock(writer);
    struct keeper_decision decision = {.until = UINT64_MAX};
    if (thread->keeper && !writer->file.failed)
        decision = thread->keeper->ops->decide(thread->keeper, (struct keeper_step){block, position, clock});
    if (!decision.keeps || decision.starts_chunk || thread->addresses.count >= CHUNK_ADDRESS_BYTES ||
        position + block->instructions > thread->chunk.positions.start + CHUNK_INSTRUCTIONS)
        writer_close_chunk(writer, thread);
    if (thread->awaits_successor)
        give_successor(&writer->file, thread, block->pc);
    if (decision.keeps && !thread->keeps) {
        thread->chunk = (struct part){
            .kind = PART_CHUNK, .thread = thread->number, .positions.start = position, .clocks.start = clock};
        open_calls_store(&thread->calls, &thread->first_calls);
    }
    thread->keeps = decision.keeps;
    thread->until =
        decision.keeps ? min_u64(decision.until, thread->chunk.positions.start + CHUNK_INSTRUCTIONS) : decision.until;
}

/* A block has so few addresses that a call of memcpy would take longer than the copying. */
static inline void keep_step(struct writer_thread *thread, uint32_t number, const uint8_t *addresses, size_t bytes)
{
    uint8_t *room = bytes_room(&thread->addresses, bytes);
    if ((thread->addresses.count += bytes) >= CHUNK_ADDRESS_BYTES)
        thread->until = 0;
    for (size_t i = 0; i < bytes; i += sizeof(uint64_t))
        memcpy(room + i, addresses + i, sizeof(uint64_t));
    bytes_put(&thread->steps, &number, sizeof number);
}

void recording_writer_run(struct recording_writer *writer, uint32_t number, const void *addresses)
{
    struct writer_thread *thread = writer->thread;
    const struct block *block = &writer->blocks.blocks[number];
    if (UNLIKELY(thread->calls.is_returning))
        open_calls_arrive(&thread->calls, block->pc);
    if (UNLIKELY(thread->position + block->instructions > thread->until || block->has_marker))
        decide(writer, block);
    else if (thread->projection)
        projection_add(thread->projection, block->signs, block->instructions);
    if (thread->keeps)
        keep_step(thread, number, addresses, block->accesses * sizeof(uint64_t));
    thread->position += block->instructions;
    open_calls_follow(&thread->calls, block, addresses);
}

void writer_end_turn(struct recording_writer *writer)
{
    uint64_t clock = note_clock(writer);
    if (clock > writer->turn_clock) {
        bytes_put_number(&writer->turns, writer->thread->number);
        bytes_put_number(&writer->turns, clock - writer->turn_clock);
    }
    if (writer->turns.count >= TURN_PART_BYTES || writer->has_ended)
        part_file_append(&writer->file, (struct part){.kind = PART_TURNS}, &writer->turns, 1);
    writer->turn_clock = clock;
    writer->turn_position = writer->thread->position;
}

static size_t buffer_bytes(const struct writer_thread *thread)
{
    return thread->steps.capacity + thread->addresses.capacity + thread->first_calls.capacity;
}

void recording_writer_switch(struct recording_writer *writer, uint32_t number)
{
    assert(number);
    if (number > RECORDING_LIMIT_THREADS)
        part_file_exceed(&writer->file, "threads", RECORDING_LIMIT_THREADS);
    if (number > RECORDING_LIMIT_THREADS || number == writer->thread->number)
        return;
    writer_end_turn(writer);
    writer->waiting_bytes += buffer_bytes(writer->thread);
    writer->thread = find_thread(writer, number);
    writer->turn_position = writer->thread->position;
    writer->waiting_bytes -= buffer_bytes(writer->thread);
    if (writer->waiting_bytes <= LIMIT_WAITING_BYTES)
        return;
    for (size_t i = 0; i < writer->thread_capacity; i++) {
        if (writer->threads[i] && i != number) {
            writer_close_chunk(writer, writer->threads[i]);
            release_buffers(writer->threads[i]);
        }
    }
    writer->waiting_bytes = 0;
}

void recording_writer_stack(struct recording_writer *writer, struct recorded_range stack)
{
    writer->thread->stack = stack;
}

void recording_writer_program_break(struct recording_writer *writer, struct recorded_range program_break)
{
    writer->program_break = program_break;
}

bool recording_writer_failed(const struct recording_writer *writer)
{
    return writer->file.failed;
}

void recording_writer_enter_allocator(struct recording_writer *writer)
{
    writer->has_allocations = true;
    heap_log_enter(&writer->heap, &writer->thread->visit, &writer->thread->calls.stack, note_clock(writer));
}

void recording_writer_leave_allocator(struct recording_writer *writer)
{
    heap_log_leave(&writer->heap, &writer->thread->visit, note_clock(writer));
    if (heap_log_has_grown(&writer->heap)) {
        struct ranges clocks = writer_kept_clocks(writer);
        heap_log_sift(&writer->heap, &clocks);
        ranges_release(&clocks);
    }
}

/* A change of the heap outside any allocator, as by a bare system call, is a call that takes no time. */
static bool enter_if_outside(struct recording_writer *writer)
{
    bool is_outside = !writer->thread->visit.is_open;
    if (is_outside)
        recording_writer_enter_allocator(writer);
    return is_outside;
}

void recording_writer_allocate(struct recording_writer *writer, enum allocator allocator, uint64_t address,
                               uint64_t bytes)
{
    bool entered = enter_if_outside(writer);
    heap_log_allocate(&writer->heap, &writer->thread->visit, allocator, address, bytes, writer->turn_clock,
                      note_clock(writer));
    if (entered)
        recording_writer_leave_allocator(writer);
}

void recording_writer_free(struct recording_writer *writer, uint64_t address)
{
    bool entered = enter_if_outside(writer);
    heap_log_free(&writer->heap, &writer->thread->visit, address, note_clock(writer));
    if (entered)
        recording_writer_leave_allocator(writer);
}

void recording_writer_unmap(struct recording_writer *writer, struct recorded_range range)
{
    bool entered = enter_if_outside(writer);
    heap_log_unmap(&writer->heap, &writer->thread->visit, range, note_clock(writer));
    if (entered)
        recording_writer_leave_allocator(writer);
}
