#include "sim/recording/lifetimes.h"
#include "common/number.h"

enum { SECTION_ADDRESSES, SECTION_SIZES, SECTION_ENDS, SECTION_DURATIONS, SECTION_MAKERS };
enum { ALLOCATOR_BITS = 2 };

void lifetimes_add(struct lifetime_batch *batch, struct part_file *file, const struct lifetime *lifetime)
{
    struct bytes *sections = batch->sections;
    struct recorded_range clocks = lifetime->clocks;
    bytes_put_number(&sections[SECTION_ADDRESSES], fold(lifetime->address - batch->previous.address));
    bytes_put_number(&sections[SECTION_SIZES], lifetime->bytes);
    bytes_put_number(&sections[SECTION_ENDS], fold(clocks.end - batch->previous.clocks.end));
    bytes_put_number(&sections[SECTION_DURATIONS], clocks.end - clocks.start);
    bytes_put_number(&sections[SECTION_MAKERS], lifetime->stack << ALLOCATOR_BITS | lifetime->allocator);
    batch->previous = *lifetime;
    batch->clocks.start = batch->count ? min_u64(batch->clocks.start, clocks.start) : clocks.start;
    batch->clocks.end = max_u64(batch->clocks.end, clocks.end);
    if (++batch->count == LIFETIME_BATCH)
        lifetimes_flush(batch, file);
}

void lifetimes_flush(struct lifetime_batch *batch, struct part_file *file)
{
    if (batch->count)
        part_file_append(file, (struct part){.kind = PART_ALLOCATIONS, .clocks = batch->clocks}, batch->sections,
                         LIFETIME_SECTIONS);
    bytes_release(batch->sections, LIFETIME_SECTIONS);
    *batch = (struct lifetime_batch){0};
}

static bool parse(const struct bytes *sections, bool (*visit)(void *context, const struct lifetime *lifetime),
                  void *context)
{
    struct parser parsers[LIFETIME_SECTIONS];
    for (size_t i = 0; i < LIFETIME_SECTIONS; i++)
        parsers[i] = parser_of(&sections[i]);
    struct lifetime lifetime = {0};
    for (size_t count = 0; count < LIFETIME_BATCH && parser_left(&parsers[SECTION_ADDRESSES]); count++) {
        lifetime.address += unfold(parser_number(&parsers[SECTION_ADDRESSES], UINT64_MAX));
        lifetime.bytes = parser_number(&parsers[SECTION_SIZES], UINT64_MAX - lifetime.address);
        lifetime.clocks.end += unfold(parser_number(&parsers[SECTION_ENDS], UINT64_MAX));
        lifetime.clocks.start = lifetime.clocks.end - parser_number(&parsers[SECTION_DURATIONS], lifetime.clocks.end);
        uint32_t maker = (uint32_t)parser_number(&parsers[SECTION_MAKERS], UINT32_MAX);
        lifetime.stack = maker >> ALLOCATOR_BITS;
        lifetime.allocator = maker % (1U << ALLOCATOR_BITS);
        if (!lifetime.bytes || lifetime.allocator >= ALLOCATOR_COUNT || !visit(context, &lifetime))
            return false;
    }
    for (size_t i = 0; i < LIFETIME_SECTIONS; i++)
        if (!parser_done(&parsers[i]))
            return false;
    return true;
}

bool lifetimes_read(struct part_file *file, const struct part *part,
                    bool (*visit)(void *context, const struct lifetime *lifetime), void *context, struct error *err)
{
    struct bytes sections[LIFETIME_SECTIONS] = {0};
    bool ok = part_file_read(file, part, sections, LIFETIME_SECTIONS, err) &&
              (parse(sections, visit, context) || part_file_malformed(file, part, err));
    bytes_release(sections, LIFETIME_SECTIONS);
    return ok;
}
