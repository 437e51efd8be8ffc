#include "sim/recording/index.h"

static void put_range(struct bytes *bytes, struct recorded_range range)
{
    bytes_put_number(bytes, range.start);
    bytes_put_number(bytes, range.end > range.start ? range.end - range.start : 0);
}

static struct recorded_range parse_range(struct parser *parser, uint64_t most)
{
    uint64_t start = parser_number(parser, most);
    return (struct recorded_range){start, start + parser_number(parser, most - start)};
}

static void store_part(const struct part *part, struct bytes *bytes)
{
    bytes_put_number(bytes, part->kind);
    bytes_put_number(bytes, part->bytes);
    bytes_put(bytes, &part->checksum, sizeof part->checksum);
    if (part->kind == PART_ALLOCATIONS)
        put_range(bytes, part->clocks);
    if (part->kind == PART_CHUNK) {
        bytes_put_number(bytes, part->thread);
        put_range(bytes, part->positions);
        bytes_put_number(bytes, part->next_pc);
    }
}

void index_store(const struct recording_index *index, const struct part_file *file, struct bytes *bytes)
{
    const struct recording_info *info = &index->info;
    bytes_put_number(bytes, info->set);
    put_range(bytes, info->program_break);
    bytes_put_number(bytes, info->has_allocations);
    bytes_put_number(bytes, info->omitted_allocations);
    bytes_put_number(bytes, info->region_length);
    bytes_put_number(bytes, info->region_lead);
    bytes_put_number(bytes, info->thread_count);
    for (size_t i = 0; i < info->thread_count; i++) {
        bytes_put_number(bytes, index->threads[i].number);
        bytes_put_number(bytes, index->threads[i].instructions);
        put_range(bytes, index->threads[i].stack);
    }
    for (size_t i = 0; i < file->count; i++)
        store_part(&file->parts[i], bytes);
}

static void load_threads(struct recording_index *index, struct parser *parser)
{
    index->info.thread_count = parser_number(parser, RECORDING_LIMIT_THREADS);
    index->info.threads = index->threads = xcalloc(index->info.thread_count + 1, sizeof *index->threads);
    for (size_t i = 0; i < index->info.thread_count; i++) {
        struct recorded_thread *thread = &index->threads[i];
        thread->number = (uint32_t)parser_number(parser, RECORDING_LIMIT_THREADS);
        thread->instructions = parser_number(parser, RECORDING_LIMIT_INSTRUCTIONS - index->instructions);
        thread->stack = parse_range(parser, UINT64_MAX);
        index->instructions += thread->instructions;
        if (thread->number <= (i ? thread[-1].number : 0))
            parser_fail(parser);
    }
}

static struct part load_part(struct parser *parser, uint64_t offset, uint64_t end)
{
    struct part part = {.kind = (enum part_kind)parser_number(parser, PART_INDEX - 1), .offset = offset};
    part.bytes = parser_number(parser, end - offset);
    const uint8_t *checksum = parser_take(parser, sizeof part.checksum);
    if (checksum)
        memcpy(&part.checksum, checksum, sizeof part.checksum);
    if (part.kind == PART_ALLOCATIONS)
        part.clocks = parse_range(parser, UINT64_MAX);
    if (part.kind == PART_CHUNK) {
        part.thread = (uint32_t)parser_number(parser, RECORDING_LIMIT_THREADS);
        part.positions = parse_range(parser, RECORDING_LIMIT_INSTRUCTIONS);
        part.next_pc = parser_number(parser, UINT64_MAX);
    }
    return part;
}

bool index_load(struct recording_index *index, struct part_file *file, const struct bytes *bytes, uint64_t end)
{
    struct parser parser = parser_of(bytes);
    struct recording_info *info = &index->info;
    info->set = (enum instruction_set)parser_number(&parser, SET_COUNT - 1);
    info->program_break = parse_range(&parser, UINT64_MAX);
    info->has_allocations = parser_number(&parser, 1);
    info->omitted_allocations = parser_number(&parser, INT64_MAX);
    info->region_length = parser_number(&parser, RECORDING_LIMIT_INSTRUCTIONS);
    info->region_lead = parser_number(&parser, RECORDING_LIMIT_INSTRUCTIONS);
    load_threads(index, &parser);
    uint64_t offset = sizeof(struct file_header);
    while (parser_left(&parser) && file->count < RECORDING_LIMIT_PARTS) {
        ARRAY_RESERVE(file->parts, file->capacity, file->count + 1);
        file->parts[file->count] = load_part(&parser, offset, end);
        offset += file->parts[file->count++].bytes;
    }
    return parser_done(&parser) && offset == end;
}
