/* The writer once the program is over. */
#include "common/number.h"
#include "common/sorted.h"
#include "sim/recording/index.h"
#include "sim/recording/writer_state.h"
#include <inttypes.h>

static bool is_wanted(const struct writer_thread *thread)
{
    return thread && thread->keeper && thread->position;
}

bool recording_writer_has_reached(const struct recording_writer *writer, enum recording_marker marker)
{
    for (size_t i = 0; i < writer->thread_capacity; i++)
        if (is_wanted(writer->threads[i]) && writer->threads[i]->keeper->has_reached[marker])
            return true;
    return false;
}

/* If nothing is kept, the busiest thread says why. */
static bool end_keepers(struct recording_writer *writer, struct error *err)
{
    const struct writer_thread *busiest = NULL;
    for (size_t i = 0; i < writer->thread_capacity; i++) {
        struct writer_thread *thread = writer->threads[i];
        if (is_wanted(thread)) {
            writer_close_chunk(writer, thread);
            busiest = busiest && busiest->position >= thread->position ? busiest : thread;
        }
    }
    if (!busiest && writer->context.cut.thread)
        return error_set(err, "the program had no thread %" PRIu32, writer->context.cut.thread);
    if (!busiest)
        return error_set(err, "the program ran no instructions");
    bool keeps = false;
    for (size_t i = 0; i < writer->thread_capacity; i++) {
        struct writer_thread *thread = writer->threads[i];
        struct error unused;
        if (is_wanted(thread))
            keeps |= thread->keeper->ops->end(thread->keeper, thread->position, thread == busiest,
                                              thread == busiest ? err : &unused);
    }
    return keeps;
}

/* Marks the chunk's blocks as kept, and notes the calls that are open at its start. */
static bool survey_chunk(struct recording_writer *writer, const struct part *part, struct open_calls *calls,
                         struct error *err)
{
    struct bytes *sections = writer->encoder.sections;
    if (!part_file_read(&writer->file, part, sections, CHUNK_BLOCKS + 1, err))
        return false;
    struct parser parser = parser_of(&sections[CHUNK_CALLS]);
    open_calls_load(calls, &parser);
    for (size_t i = 1; i <= calls->stack.depth; i++)
        numbering_add(&writer->return_addresses, (int64_t)calls->stack.frames[i].return_address);
    parser = parser_of(&sections[CHUNK_BLOCKS]);
    for (uint64_t number = 0; parser_left(&parser);) {
        number += unfold(parser_number(&parser, UINT64_MAX));
        writer->blocks.blocks[number].is_kept = true;
    }
    return true;
}

static void survey(struct recording_writer *writer)
{
    struct open_calls calls = {0};
    struct error err;
    call_stack_init(&calls.stack);
    for (size_t i = 0; i < writer->file.count; i++)
        if (writer->file.parts[i].kind == PART_CHUNK && !survey_chunk(writer, &writer->file.parts[i], &calls, &err))
            part_file_fail(&writer->file, &err);
    call_stack_release(&calls.stack);

    writer->kept_blocks = xcalloc(writer->blocks.count + 1, sizeof *writer->kept_blocks);
    for (uint32_t i = 0; i < writer->blocks.count; i++)
        if (writer->blocks.blocks[i].is_kept)
            writer->kept_blocks[writer->kept_block_count++] = i;
    const struct heap *heap = &writer->heap.heap;
    for (size_t i = 0; i < heap->stack_numbers.count; i++)
        for (size_t k = 0; writer->heap.stack_is_used[i] && k < HEAP_FRAMES && heap->stacks[i].return_addresses[k]; k++)
            numbering_add(&writer->return_addresses, (int64_t)heap->stacks[i].return_addresses[k]);
}

void recording_writer_end(struct recording_writer *writer)
{
    if (writer->has_ended)
        return;
    writer->has_ended = true;
    writer_end_turn(writer);
    struct error err;
    if (!writer->file.failed && !end_keepers(writer, &err)) {
        error_prefix(&err, "there is nothing to keep");
        part_file_fail(&writer->file, &err);
    }
    struct ranges clocks = writer_kept_clocks(writer);
    heap_log_end(&writer->heap, &clocks, recording_writer_instructions(writer));
    ranges_release(&clocks);
    survey(writer);
}

size_t recording_writer_block_count(const struct recording_writer *writer)
{
    return writer->kept_block_count;
}

const struct recorded_block *recording_writer_block_at(const struct recording_writer *writer, size_t index)
{
    return writer->blocks.blocks[writer->kept_blocks[index]].whole;
}

uint64_t *recording_writer_return_addresses(const struct recording_writer *writer, size_t *count)
{
    *count = writer->return_addresses.count;
    uint64_t *addresses = xcalloc(*count + 1, sizeof *addresses);
    for (size_t i = 0; i < *count; i++)
        addresses[i] = (uint64_t)writer->return_addresses.keys[i];
    SORT_BY_KEY(addresses, *count);
    return addresses;
}

uint64_t recording_writer_kept_instructions(const struct recording_writer *writer)
{
    uint64_t count = 0;
    for (size_t i = 0; i < writer->file.count; i++)
        count += writer->file.parts[i].positions.end - writer->file.parts[i].positions.start;
    return count;
}

static void store_index(const struct recording_writer *writer, struct bytes *bytes)
{
    const struct recording_cut *cut = &writer->context.cut;
    struct recording_index index = {
        .info = {.set = writer->set,
                 .program_break = writer->program_break,
                 .has_allocations = writer->has_allocations,
                 .omitted_allocations = writer->heap.heap.omitted,
                 .region_length = cut->most_regions ? cut->instructions : 0,
                 .region_lead = cut->most_regions ? capped_sum(cut->warm, cut->warmup) : 0},
        .threads = xcalloc(writer->thread_capacity, sizeof *index.threads),
    };
    for (size_t i = 0; i < writer->thread_capacity; i++) {
        const struct writer_thread *thread = writer->threads[i];
        if (thread && thread->position)
            index.threads[index.info.thread_count++] =
                (struct recorded_thread){thread->number, thread->position, .stack = thread->stack};
    }
    index_store(&index, &writer->file, bytes);
    free(index.threads);
}

/* Under the names of sim's options, so that it can take them when it is given no window. Null if nothing was cut. */
static json_t *describe_cut(const struct keeper_context *context)
{
    const struct recording_cut *cut = &context->cut;
    const struct {
        const char *key;
        uint64_t value;
        bool is_given, is_address;
    } options[] = {
        {"skip", cut->skip, cut->skip != 0, false},
        {"warm", cut->warm, cut->warm != 0, false},
        {"warmup", cut->warmup, cut->warmup != 0, false},
        {"instructions", cut->instructions, cut->instructions != CUT_UNSET, false},
        {"skip_to", context->markers[MARKER_SKIP_TO], cut->has_skip_to, true},
        {"start_pc", context->markers[MARKER_START], cut->has_start, true},
        {"stop_pc", context->markers[MARKER_STOP], cut->has_stop, true},
    };
    json_t *description = NULL;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (!options[i].is_given)
            continue;
        description = description ? description : json_object();
        json_object_set_new(description, options[i].key,
                            options[i].is_address ? json_sprintf("%#" PRIx64, options[i].value)
                                                  : json_integer((json_int_t)min_u64(options[i].value, INT64_MAX)));
    }
    return description;
}

bool recording_writer_finish(struct recording_writer *writer, const void *map, size_t map_bytes, const json_t *notes,
                             struct error *err)
{
    struct part_file *file = &writer->file;
    struct bytes sections[BLOCK_SECTIONS] = {0};
    recording_writer_end(writer);
    block_table_store(&writer->blocks, sections);
    part_file_append(file, (struct part){.kind = PART_BLOCKS}, sections, BLOCK_SECTIONS);
    bytes_put(sections, map, map_bytes);
    part_file_append(file, (struct part){.kind = PART_MAP}, sections, 1);
    json_t *all_notes = notes ? json_deep_copy(notes) : json_object();
    json_object_set_new(all_notes, "cut", describe_cut(&writer->context));
    part_file_append_json(file, PART_NOTES, all_notes);
    json_decref(all_notes);
    store_index(writer, sections);
    bool ok = part_file_commit(file, sections, err);
    bytes_release(sections, BLOCK_SECTIONS);
    return ok;
}
