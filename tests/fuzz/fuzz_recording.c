/* Recordings, from the file through to the source of instructions. */
#include "common/file.h"
#include "common/number.h"
#include "common/program_map.h"
#include "sim/recording/chunk.h"
#include "sim/recording/lifetimes.h"
#include "sim/recording/reader.h"
#include "sim/source/batch.h"
#include "sim/source/recorded.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_THREADS = 3, MOST_INSTRUCTIONS = 3000, GROWTH_BYTES = 64 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t bytes, size_t most_bytes);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t most_bytes, unsigned seed);

static void mutate(struct bytes *section)
{
    bytes_room(section, GROWTH_BYTES);
    section->count = LLVMFuzzerMutate(section->data, section->count, section->count + GROWTH_BYTES);
}

static size_t count_sections(enum part_kind kind)
{
    return kind == PART_CHUNK         ? CHUNK_SECTIONS
           : kind == PART_ALLOCATIONS ? LIFETIME_SECTIONS
           : kind == PART_BLOCKS      ? BLOCK_SECTIONS
                                      : 1;
}

/* Copies the recording, with a change in one section or in the index. */
static bool rewrite(struct recording *recording, const char *path, uint64_t random)
{
    struct error err;
    struct part_file copy;
    struct bytes sections[CHUNK_SECTIONS] = {0};
    size_t chosen = random_next(&random) % (recording->file.count + 1);
    bool ok = part_file_create(&copy, path, &err);
    for (size_t i = 0; ok && i < recording->file.count; i++) {
        const struct part *part = &recording->file.parts[i];
        size_t count = count_sections(part->kind);
        ok = part_file_read(&recording->file, part, sections, count, &err);
        if (ok && i == chosen)
            mutate(&sections[random_next(&random) % count]);
        part_file_append(&copy, *part, sections, count);
    }
    index_store(&recording->index, &copy, sections);
    if (chosen == recording->file.count)
        mutate(sections);
    ok = ok && part_file_commit(&copy, sections, &err);
    part_file_release(&copy);
    bytes_release(sections, CHUNK_SECTIONS);
    return ok;
}

/* A change to compressed bytes seldom gets past zstd, so most changes are made to what they stand for. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t most_bytes, unsigned seed)
{
    struct error err;
    fuzz_begin();
    fuzz_write("recording", data, bytes);
    struct recording *recording = seed % 8 ? recording_open("recording", &err) : NULL;
    size_t changed_bytes = 0;
    char *changed = recording && rewrite(recording, "changed", seed)
                        ? file_read("changed", most_bytes, &changed_bytes, &err)
                        : NULL;
    recording_close(recording);
    if (!changed)
        return LLVMFuzzerMutate(data, bytes, most_bytes);
    memcpy(data, changed, changed_bytes);
    free(changed);
    return changed_bytes;
}

static void check_allocation(void *context, const struct recorded_allocation *allocation)
{
    assert(allocation->first <= allocation->last && allocation->allocator < ALLOCATOR_COUNT);
    *(uint64_t *)context += allocation->return_addresses[RECORDED_FRAMES - 1];
}

static void ask_questions(struct recording *recording, const struct recorded_thread *thread)
{
    struct error err;
    struct recorded_range span = thread->spans[0];
    uint64_t *calls = NULL, sum = 0;
    size_t count, omitted;
    recording_calls(recording, thread->number, span.start + min_u64((span.end - span.start) / 2, MOST_INSTRUCTIONS),
                    &calls, &count, &omitted, &err);
    free(calls);
    recording_allocations(recording, thread->number, span, check_allocation, &sum, &err);
    uint64_t length = recording_info(recording)->region_length;
    json_decref(recording_regions(recording, thread->number, length ? length : thread->instructions / 4 + 1, 2, &err));
}

static void read_source(const struct recorded_thread *thread)
{
    struct error err;
    struct outcome outcome = {0};
    struct source *source = recorded_open(&recorded_source_ops, "recording", thread->number, &err);
    struct source_batch *batch = xmalloc(sizeof *batch);
    batch->fetched_line = batch->access_count = batch->branch_count = 0;
    bool goes_on = source && source->ops->skip(source, thread->spans[0].start + 3, &outcome) &&
                   source->ops->observe(source, 50, batch, &outcome);
    struct source_instruction instruction;
    for (int i = 0; goes_on && i < MOST_INSTRUCTIONS && source->ops->next_instruction(source, 8, &instruction); i++)
        assert(instruction.rounds && instruction.code->micro_op_count);
    free(batch);
    source_destroy(source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct error err;
    fuzz_begin();
    fuzz_write("recording", data, bytes);
    struct recording *recording = recording_open("recording", &err);
    if (!recording)
        return 0;
    size_t map_bytes = 0;
    const void *stored = recording_map(recording, &map_bytes, &err);
    struct program_map *map = stored ? program_map_parse(stored, map_bytes, "recording", &err) : NULL;
    if (map)
        program_map_destroy(map);
    const struct recording_info *info = recording_info(recording);
    for (size_t i = 0; i < min_u64(info->thread_count, MOST_THREADS); i++) {
        if (info->threads[i].span_count) {
            ask_questions(recording, &info->threads[i]);
            read_source(&info->threads[i]);
        }
    }
    recording_close(recording);
    return 0;
}
