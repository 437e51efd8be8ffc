/* Decodes chunks a step at a time. It picks each block one step early, since a step says where the next one starts. */
#include "sim/recording/calls.h"
#include "sim/recording/chunk.h"
#include "sim/recording/reader.h"

struct recording_cursor {
    struct recording *recording;
    uint32_t thread;
    const struct part *chunk; /* null before the first seek, and after damage */
    uint64_t position, end;   /* of the next step, and of the chunk */
    uint32_t local;           /* the next step's block */
    uint64_t latest_address;
    struct chunk_model model;
    struct bytes sections[CHUNK_SECTIONS];
    struct parser parsers[CHUNK_SECTIONS];
    bool has_moved, is_damaged;
    struct error damage;
    uint64_t addresses[BLOCK_LIMIT_ACCESSES];
};

struct recording_cursor *recording_cursor_create(struct recording *recording, uint32_t thread)
{
    struct recording_cursor *cursor = xcalloc(1, sizeof *cursor);
    cursor->recording = recording;
    cursor->thread = thread;
    return cursor;
}

void recording_cursor_destroy(struct recording_cursor *cursor)
{
    if (!cursor)
        return;
    chunk_model_release(&cursor->model);
    bytes_release(cursor->sections, CHUNK_SECTIONS);
    free(cursor);
}

const char *recording_cursor_damage(const struct recording_cursor *cursor)
{
    return cursor->is_damaged ? cursor->damage.text : NULL;
}

static bool leave(struct recording_cursor *cursor)
{
    cursor->chunk = NULL;
    cursor->position = cursor->end = 0;
    return false;
}

static __attribute__((noinline)) bool fail(struct recording_cursor *cursor)
{
    cursor->is_damaged = true;
    part_file_malformed(&cursor->recording->file, cursor->chunk, &cursor->damage);
    return leave(cursor);
}

static __attribute__((noinline)) bool decode_surprise(struct recording_cursor *cursor, uint8_t code)
{
    struct chunk_model *model = &cursor->model;
    const struct block_table *table = &cursor->recording->blocks;
    struct parser *parser = &cursor->parsers[code == STEP_NEW ? CHUNK_BLOCKS : CHUNK_LISTED_BLOCKS];
    uint64_t value = parser_number(parser, UINT64_MAX);
    if (code == STEP_NEW) {
        uint64_t number = unfold(value) + (model->block_count ? model->blocks[model->block_count - 1].number : 0);
        if (number >= table->count || !table->blocks[number].whole || model->block_count >= table->count)
            return false;
        value = chunk_model_add(model, table, (uint32_t)number, cursor->latest_address);
    }
    if (parser->failed || code > STEP_LISTED || value >= model->block_count)
        return false;
    chunk_block_learn(&model->blocks[cursor->local], (uint32_t)value);
    cursor->local = (uint32_t)value;
    return true;
}

static const struct block *next_block(const struct recording_cursor *cursor)
{
    return &cursor->recording->blocks.blocks[cursor->model.blocks[cursor->local].number];
}

static bool enter(struct recording_cursor *cursor, const struct part *chunk)
{
    cursor->is_damaged =
        !part_file_read(&cursor->recording->file, chunk, cursor->sections, CHUNK_SECTIONS, &cursor->damage);
    if (cursor->is_damaged)
        return leave(cursor);
    for (size_t i = 0; i < CHUNK_SECTIONS; i++)
        cursor->parsers[i] = parser_of(&cursor->sections[i]);
    chunk_model_reset(&cursor->model);
    cursor->chunk = chunk;
    cursor->position = chunk->positions.start;
    cursor->end = chunk->positions.end;
    cursor->local = 0;
    cursor->latest_address = 0;
    const uint8_t *code = parser_take(&cursor->parsers[CHUNK_STEP_CODES], 1);
    return (code && *code == STEP_NEW && decode_surprise(cursor, STEP_NEW)) || fail(cursor);
}

static __attribute__((noinline)) bool enter_next(struct recording_cursor *cursor)
{
    const struct recording *recording = cursor->recording;
    if (!cursor->has_moved) {
        const struct recorded_thread *thread = recording_thread(recording, cursor->thread);
        return thread && thread->span_count && recording_cursor_seek(cursor, thread->spans[0].start);
    }
    const struct part *next = cursor->chunk ? cursor->chunk + 1 : NULL;
    return next && next < recording->chunks + recording->chunk_count && next->thread == cursor->thread &&
           next->positions.start == cursor->end && enter(cursor, next);
}

/* It may read into the sections' padding, so their ends are checked only once. */
static inline bool decode_addresses(struct recording_cursor *cursor, const struct chunk_block *block)
{
    enum { CODES = 16 };
    static const uint8_t lengths[CODES] = {0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8};
    static const uint64_t masks[CODES] = {
        0, 0, 0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff, UINT64_MAX};
    struct parser *codes = &cursor->parsers[CHUNK_ADDRESS_CODES], *differences = &cursor->parsers[CHUNK_DIFFERENCES];
    const uint8_t *code = codes->at, *difference = differences->at;
    struct site *site = cursor->model.sites + block->first_site;
    uint64_t address = cursor->latest_address;
    for (size_t i = 0, count = block->accesses; i < count; i++, site++) {
        unsigned kind = *code++ % CODES;
        uint64_t neighbour = cursor->model.neighbours[site->area], folded;
        memcpy(&folded, difference, sizeof folded);
        difference += lengths[kind];
        address = site->last + unfold(folded & masks[kind]) + (site->stride & -(uint64_t)(kind == ADDRESS_STRIDE));
        address += (neighbour + site->offset - address) & -(uint64_t)(kind == ADDRESS_NEIGHBOUR);
        chunk_model_learn(&cursor->model, site, neighbour, address);
        cursor->addresses[i] = address;
    }
    cursor->latest_address = address;
    codes->at = code;
    differences->at = difference;
    return code <= codes->end && difference <= differences->end;
}

static __attribute__((noinline)) bool is_used_up(const struct recording_cursor *cursor)
{
    for (size_t i = CHUNK_BLOCKS; i < CHUNK_SECTIONS; i++)
        if (!parser_done(&cursor->parsers[i]))
            return false;
    return cursor->position == cursor->end;
}

bool recording_cursor_next(struct recording_cursor *cursor, struct recorded_step *step)
{
    if (UNLIKELY(cursor->position == cursor->end) && !enter_next(cursor))
        return false;
    const struct chunk_block *block = &cursor->model.blocks[cursor->local];
    *step = (struct recorded_step){block->number, cursor->position, cursor->addresses, cursor->chunk->next_pc};
    cursor->position += block->instructions;
    if (UNLIKELY(!decode_addresses(cursor, block)))
        return fail(cursor);
    struct parser *codes = &cursor->parsers[CHUNK_STEP_CODES];
    if (UNLIKELY(cursor->position >= cursor->end || codes->at == codes->end))
        return is_used_up(cursor) || fail(cursor);
    uint8_t code = *codes->at++;
    if (LIKELY(code < STEP_NEW))
        cursor->local = block->successors[code];
    else if (!decode_surprise(cursor, code))
        return fail(cursor);
    step->next_pc = cursor->model.blocks[cursor->local].pc;
    return true;
}

static const struct part *find_chunk(const struct recording *recording, uint32_t thread, uint64_t position)
{
    for (size_t low = 0, high = recording->chunk_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct part *chunk = &recording->chunks[middle];
        if (chunk->thread == thread ? chunk->positions.end <= position : chunk->thread < thread)
            low = middle + 1;
        else if (chunk->thread != thread || chunk->positions.start > position)
            high = middle;
        else
            return chunk;
    }
    return NULL;
}

/* Goes on to the step that holds a position of this chunk. `calls` may be null. */
static bool advance(struct recording_cursor *cursor, uint64_t position, struct open_calls *calls)
{
    for (const struct block *block; block = next_block(cursor), cursor->position + block->instructions <= position;) {
        struct recorded_step step;
        if (!recording_cursor_next(cursor, &step))
            return false;
        if (calls)
            open_calls_follow(calls, block, step.addresses);
        if (calls && calls->is_returning)
            open_calls_arrive(calls, step.next_pc);
    }
    return true;
}

bool recording_cursor_seek(struct recording_cursor *cursor, uint64_t position)
{
    const struct part *chunk = find_chunk(cursor->recording, cursor->thread, position);
    cursor->has_moved = true;
    if (!chunk || cursor->is_damaged)
        return leave(cursor);
    bool is_ahead = chunk == cursor->chunk && cursor->position <= position;
    return (is_ahead || enter(cursor, chunk)) && advance(cursor, position, NULL);
}

bool recording_calls(struct recording *recording, uint32_t thread, uint64_t position, uint64_t **return_addresses,
                     size_t *count, size_t *omitted, struct error *err)
{
    const struct part *chunk = find_chunk(recording, thread, position);
    if (!chunk)
        return recording_lacks(recording, thread, position, err);
    struct recording_cursor *cursor = recording_cursor_create(recording, thread);
    struct open_calls calls = {0};
    call_stack_init(&calls.stack);
    bool ok = enter(cursor, chunk);
    if (ok) {
        open_calls_load(&calls, &cursor->parsers[CHUNK_CALLS]);
        ok = parser_done(&cursor->parsers[CHUNK_CALLS]) ? advance(cursor, position, &calls) : fail(cursor);
    }
    if (ok) {
        *count = calls.stack.depth < CALLS_LIMIT_STORED ? calls.stack.depth : CALLS_LIMIT_STORED;
        *omitted = calls.omitted + calls.stack.depth - *count;
        *return_addresses = xcalloc(*count + 1, sizeof **return_addresses);
        for (size_t i = 0; i < *count; i++)
            (*return_addresses)[i] = calls.stack.frames[calls.stack.depth - *count + 1 + i].return_address;
    } else {
        *err = cursor->damage;
    }
    call_stack_release(&calls.stack);
    recording_cursor_destroy(cursor);
    return ok;
}
