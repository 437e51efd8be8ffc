/* The heap as one thread saw it. A turn is a time in which only that thread ran, so its turns map clocks to positions.
 */
#include "common/number.h"
#include "common/sorted.h"
#include "sim/recording/lifetimes.h"
#include "sim/recording/reader.h"
#include "sim/workload/heap.h"

struct turn {
    int64_t clock;
    struct recorded_range positions;
};

struct search {
    struct recording *recording;
    uint32_t thread;
    struct turn *turns;
    size_t turn_count, turn_capacity;
    uint64_t clock, position; /* after the turns that have been read */
    struct heap_stack *stacks;
    size_t stack_count, stack_capacity;
    struct recorded_range positions;
    void (*visit)(void *context, const struct recorded_allocation *allocation);
    void *context;
};

static void parse_turns(struct search *search, struct parser *parser)
{
    while (parser_left(parser)) {
        uint64_t thread = parser_number(parser, RECORDING_LIMIT_THREADS);
        uint64_t instructions = parser_number(parser, search->recording->index.instructions - search->clock);
        if (thread == search->thread && instructions) {
            ARRAY_RESERVE(search->turns, search->turn_capacity, search->turn_count + 1);
            search->turns[search->turn_count++] =
                (struct turn){(int64_t)search->clock, {search->position, search->position + instructions}};
            search->position += instructions;
        }
        search->clock += instructions;
    }
}

static void parse_stacks(struct search *search, struct parser *parser)
{
    while (parser_left(parser)) {
        if (search->stack_count == HEAP_LIMIT_STACKS) {
            parser_fail(parser);
            return;
        }
        ARRAY_RESERVE(search->stacks, search->stack_capacity, search->stack_count + 1);
        uint64_t *addresses = search->stacks[search->stack_count++].return_addresses;
        for (size_t i = 0, count = parser_number(parser, HEAP_FRAMES); i < count; i++)
            addresses[i] = parser_number(parser, UINT64_MAX);
    }
}

static bool read_all(struct search *search, enum part_kind kind,
                     void (*parse)(struct search *search, struct parser *parser), struct error *err)
{
    struct part_file *file = &search->recording->file;
    struct bytes bytes = {0};
    bool ok = true;
    for (const struct part *part = file->parts; ok && part < file->parts + file->count; part++) {
        if (part->kind != kind || !(ok = part_file_read(file, part, &bytes, 1, err)))
            continue;
        struct parser parser = parser_of(&bytes);
        parse(search, &parser);
        ok = parser_done(&parser) || part_file_malformed(file, part, err);
    }
    bytes_release(&bytes, 1);
    return ok;
}

/* The instructions that the thread had run before that clock. */
static uint64_t position_at(const struct search *search, uint64_t clock)
{
    int64_t key = (int64_t)min_u64(clock, RECORDING_LIMIT_INSTRUCTIONS);
    const struct turn *turn = SORTED_FLOOR(search->turns, search->turn_count, key);
    return turn ? min_u64(turn->positions.start + (uint64_t)(key - turn->clock), turn->positions.end) : 0;
}

static struct recorded_range positions_of(const struct search *search, struct recorded_range clocks)
{
    return (struct recorded_range){position_at(search, clocks.start), position_at(search, clocks.end)};
}

static bool offer(void *context, const struct lifetime *lifetime)
{
    const struct search *search = context;
    if (lifetime->stack >= search->stack_count)
        return false;
    struct recorded_range live = positions_of(search, lifetime->clocks);
    bool is_freed = lifetime->clocks.end <= search->recording->index.instructions;
    if (live.start < live.end && ranges_overlap(live, search->positions))
        search->visit(search->context,
                      &(struct recorded_allocation){lifetime->address, lifetime->bytes, live.start,
                                                    is_freed ? live.end - 1 : RECORDED_FOR_EVER, lifetime->allocator,
                                                    lifetime->stack, search->stacks[lifetime->stack].return_addresses});
    return true;
}

bool recording_allocations(struct recording *recording, uint32_t thread, struct recorded_range positions,
                           void (*visit)(void *context, const struct recorded_allocation *allocation), void *context,
                           struct error *err)
{
    static_assert((int)HEAP_FRAMES == (int)RECORDED_FRAMES, "a stack is handed on as it is");
    if (!recording_thread(recording, thread))
        return recording_lacks(recording, thread, positions.start, err);
    struct search search = {recording, thread, .positions = positions, .visit = visit, .context = context};
    struct part_file *file = &recording->file;
    bool ok = read_all(&search, PART_TURNS, parse_turns, err) && read_all(&search, PART_STACKS, parse_stacks, err);
    for (const struct part *part = file->parts; ok && part < file->parts + file->count; part++)
        if (part->kind == PART_ALLOCATIONS && positions.start < positions.end &&
            ranges_overlap(positions_of(&search, part->clocks), positions))
            ok = lifetimes_read(file, part, offer, &search, err);
    free(search.turns);
    free(search.stacks);
    return ok;
}
