#include "runner/record/transcript.h"
#include "common/alloc.h"
#include "runner/record/finish.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LIMIT_THREADS = 1 << 20, PREFETCH_WORDS = 64 };

static bool begin_image(struct transcript *transcript, struct error *err)
{
    struct transcript_image *image = &transcript->image;
    *image = (struct transcript_image){.map = map_builder_create(SET_X86_64), .thread = 1, .thread_count = 1};
    transcript->channel->watch_count = 0;
    if (!(image->writer = recording_writer_create(transcript->output, SET_X86_64, &transcript->plan->cut, err)))
        return false;
    for (enum recording_marker i = 0; i < MARKER_COUNT; i++) {
        const struct record_marker *marker = &transcript->plan->markers[i];
        if (marker->is_given && !marker->symbol)
            recording_writer_mark(image->writer, i, marker->address);
    }
    return true;
}

bool transcript_begin(struct transcript *transcript, const struct record_plan *plan, const char *output,
                      struct channel *channel, struct error *err)
{
    *transcript = (struct transcript){.plan = plan, .output = output, .channel = channel};
    return begin_image(transcript, err);
}

void transcript_release(struct transcript *transcript)
{
    struct transcript_image *image = &transcript->image;
    recording_writer_destroy(image->writer);
    map_builder_destroy(image->map);
    sent_blocks_release(&image->blocks);
    allocations_release(&image->allocations);
    for (size_t i = 0; i < image->mapping_count; i++)
        free(image->mappings[i].path);
    free(image->mappings);
}

static bool next_image(struct transcript *transcript, struct error *err)
{
    if (!transcript->image_count++)
        return true;
    transcript->earlier_instructions += recording_writer_instructions(transcript->image.writer);
    transcript_release(transcript);
    return begin_image(transcript, err);
}

/* The error is that of a symbol that is still unknown. */
static bool find_markers(struct transcript *transcript, struct error *err)
{
    struct transcript_image *image = &transcript->image;
    bool all = true;
    for (enum recording_marker i = MARKER_COUNT; i--;) {
        const struct record_marker *marker = &transcript->plan->markers[i];
        uint64_t pc;
        if (!marker->symbol || image->is_marked[i])
            continue;
        if ((image->is_marked[i] = map_builder_find_function(image->map, marker->symbol, &pc, err)))
            recording_writer_mark(image->writer, i, pc);
        else
            all = error_wrap(err, "%s", marker->option);
    }
    return all;
}

/* Translated code points to its watch, so one that is out of date is cleared in place, for use again. */
static void offer_watch(void *context, const struct mapped_function *function)
{
    struct channel *channel = context;
    struct channel_watch watch;
    if (!function->answers_to_name || !allocations_watch(function->name, function->address, &watch))
        return;
    uint32_t count = channel->watch_count, place = count;
    for (uint32_t i = 0; i < count && i < CHANNEL_WATCHES; i++) {
        if (channel->watches[i].pc == watch.pc)
            return;
        if (!channel->watches[i].pc)
            place = i;
    }
    if (place >= CHANNEL_WATCHES)
        return;
    channel->watches[place] = watch;
    channel->watch_count += place == count;
}

static bool add_mapping(struct transcript *transcript, const struct message_mapping *sent, size_t bytes)
{
    struct transcript_image *image = &transcript->image;
    struct channel *channel = transcript->channel;
    if (bytes <= sizeof *sent || !memchr(sent->path, 0, bytes - sizeof *sent) || sent->start >= sent->end)
        return false;
    struct code_mapping mapping = {xstrdup(sent->path), sent->start, sent->end, sent->file_offset,
                                   sent->is_executable_file};
    ARRAY_RESERVE(image->mappings, image->mapping_capacity, image->mapping_count + 1);
    image->mappings[image->mapping_count++] = mapping;
    map_builder_add_mapping(image->map, mapping.path, mapping.start, mapping.end, mapping.file_offset,
                            mapping.is_executable_file);
    for (size_t i = 0; i < CHANNEL_WATCHES; i++)
        if (mapping.start <= channel->watches[i].pc && channel->watches[i].pc < mapping.end)
            channel->watches[i].pc = 0;
    code_mapping_functions(&mapping, offer_watch, channel);
    struct error not_yet;
    find_markers(transcript, &not_yet);
    return true;
}

static bool run_block(struct transcript_image *image, uint64_t header, const uint64_t *addresses)
{
    uint32_t number;
    bool known =
        sent_blocks_find(&image->blocks, header, &number) ||
        (sent_blocks_learn(&image->blocks, image->writer, header) && sent_blocks_find(&image->blocks, header, &number));
    if (known)
        recording_writer_run(image->writer, number, addresses);
    return known;
}

static bool switch_thread(struct transcript_image *image, uint32_t thread)
{
    if (!thread || thread > LIMIT_THREADS)
        return false;
    recording_writer_switch(image->writer, image->thread = thread);
    if (thread > image->thread_count)
        image->thread_count = thread;
    return true;
}

static bool give_range(void (*give)(struct recording_writer *writer, struct recorded_range range),
                       struct recording_writer *writer, const uint64_t *payload, uint32_t words)
{
    bool is_range = words == 2 && payload[0] <= payload[1];
    if (is_range)
        give(writer, (struct recorded_range){payload[0], payload[1]});
    return is_range;
}

/* False if the message makes no sense. */
static bool take_message(struct transcript *transcript, uint64_t header, const uint64_t *payload)
{
    struct transcript_image *image = &transcript->image;
    uint32_t words = MESSAGE_WORDS(header), number = MESSAGE_NUMBER(header);
    uint64_t run;
    switch (MESSAGE_KIND(header)) {
    case MESSAGE_RUN:
        return run_block(image, header, payload);
    case MESSAGE_FAULT:
        return sent_blocks_before_fault(&image->blocks, header, payload, &run) &&
               (!run || run_block(image, run, payload));
    case MESSAGE_BLOCK:
        return sent_blocks_define(&image->blocks, header, payload);
    case MESSAGE_MAPPING:
        return add_mapping(transcript, (const struct message_mapping *)payload, words * sizeof *payload);
    case MESSAGE_THREAD:
        return switch_thread(image, number);
    case MESSAGE_STACK:
        return give_range(recording_writer_stack, image->writer, payload, words);
    case MESSAGE_BREAK:
        return give_range(recording_writer_program_break, image->writer, payload, words);
    case MESSAGE_ENTER:
        return words == MESSAGE_ARGUMENTS &&
               allocations_enter(&image->allocations, image->writer, image->thread, number, payload);
    case MESSAGE_LEAVE:
        return allocations_leave(&image->allocations, image->writer, image->thread, words ? payload : NULL);
    default:
        return false;
    }
}

/* Nearly every message is a run like one before. Returns the first that is not. */
static const uint64_t *take_known_runs(const struct transcript_image *image, const uint64_t *word, const uint64_t *end)
{
    const struct sent_blocks blocks = image->blocks;
    struct recording_writer *writer = image->writer;
    for (uint32_t number; word < end;) {
        uint64_t header = *word;
        if (MESSAGE_WORDS(header) >= end - word || !sent_blocks_find(&blocks, header, &number))
            break;
        __builtin_prefetch(word + PREFETCH_WORDS);
        recording_writer_run(writer, number, word + 1);
        word += 1 + MESSAGE_WORDS(header);
    }
    return word;
}

bool transcript_read(struct transcript *transcript, const uint64_t *words, size_t count, struct error *err)
{
    for (const uint64_t *word = words, *end = words + count;
         (word = take_known_runs(&transcript->image, word, end)) < end;) {
        uint64_t header = *word;
        bool is_image = MESSAGE_KIND(header) == MESSAGE_IMAGE;
        if (MESSAGE_WORDS(header) >= end - word || (!is_image && !take_message(transcript, header, word + 1)))
            return error_damaged(err,
                                 "after %" PRIu64 " instructions the recorder sent a message that makes no sense "
                                 "(%#" PRIx64 "); the program may have written over the recorder's memory",
                                 recording_writer_instructions(transcript->image.writer), header);
        if (is_image && !next_image(transcript, err))
            return false;
        word += 1 + MESSAGE_WORDS(header);
    }
    return true;
}

bool transcript_finish(struct transcript *transcript, const json_t *notes, struct error *err)
{
    struct transcript_image *image = &transcript->image;
    if (recording_writer_failed(image->writer))
        return recording_writer_finish(image->writer, NULL, 0, notes, err);
    if (!find_markers(transcript, err))
        return false;
    return record_finish(image->writer, image->map, notes, err);
}

struct enclosing {
    uint64_t pc;
    char *text;
};

static void offer_enclosing(void *context, const struct mapped_function *function)
{
    struct enclosing *search = context;
    if (!search->text && search->pc - function->address < function->bytes)
        search->text = xformat("%s+0x%" PRIx64, function->name, search->pc - function->address);
}

char *transcript_describe(const struct transcript *transcript, uint64_t pc)
{
    for (size_t i = transcript->image.mapping_count; i--;) {
        const struct code_mapping *mapping = &transcript->image.mappings[i];
        if (pc < mapping->start || pc >= mapping->end)
            continue;
        struct enclosing search = {.pc = pc};
        code_mapping_functions(mapping, offer_enclosing, &search);
        if (!search.text)
            search.text = xformat("offset 0x%" PRIx64, pc - mapping->start + mapping->file_offset);
        char *text = xformat("0x%" PRIx64 " (%s in %s)", pc, search.text, mapping->path);
        free(search.text);
        return text;
    }
    return xformat("0x%" PRIx64, pc);
}
