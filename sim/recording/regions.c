/* The regions of a recording that has been read. */
#include "sim/regions/regions.h"
#include "sim/recording/reader.h"
#include "sim/regions/sampler.h"
#include <inttypes.h>

static bool are_sound(const json_t *regions, uint64_t length, const struct recorded_thread *thread)
{
    int64_t previous = -1, last = (int64_t)((thread->instructions - 1) / length);
    for (size_t i = 0; i < json_array_size(regions); i++) {
        const json_t *region = json_array_get(regions, i);
        int64_t interval = json_get_integer(region, "interval", -1), weight = json_get_integer(region, "weight", 0);
        if (interval <= previous || interval > last || weight < 1 || weight > last + 1)
            return false;
        previous = interval;
    }
    return previous >= 0 && json_array_size(regions) <= REGIONS_LIMIT;
}

static json_t *read_kept(struct recording *recording, const struct recorded_thread *thread, uint64_t length,
                         struct error *err)
{
    const struct recording_info *info = recording_info(recording);
    if (thread->number != info->busiest_thread || (length && length != info->region_length)) {
        error_format(err, ERROR_INPUT, 0,
                     "%s holds only regions of %" PRIu64 " instructions of thread %" PRIu32
                     "; for others, record the program again",
                     recording->file.path, info->region_length, info->busiest_thread);
        return NULL;
    }
    const struct part *part = recording_part(recording, PART_REGIONS);
    json_t *regions = recording_read_json(recording, part, err);
    if (!regions || are_sound(regions, info->region_length, thread))
        return regions;
    part_file_malformed(&recording->file, part, err);
    json_decref(regions);
    return NULL;
}

static json_t *profile(struct recording *recording, const struct recorded_thread *thread, uint64_t length,
                       size_t most_regions, struct error *err)
{
    struct sampler sampler = {.length = length};
    struct recording_cursor *cursor = recording_cursor_create(recording, thread->number);
    for (struct recorded_step step; recording_cursor_next(cursor, &step);) {
        const struct block *block = &recording->blocks.blocks[step.block];
        sampler_add(&sampler, step.position, block->signs, block->instructions);
    }
    json_t *regions = NULL;
    if (recording_cursor_damage(cursor))
        error_format(err, ERROR_DAMAGED, 0, "%s", recording_cursor_damage(cursor));
    else
        regions = sampler_choose(&sampler, thread->instructions, most_regions, NULL);
    recording_cursor_destroy(cursor);
    sampler_release(&sampler);
    return regions;
}

json_t *recording_regions(struct recording *recording, uint32_t number, uint64_t length, size_t most_regions,
                          struct error *err)
{
    const struct recorded_thread *thread = recording_thread(recording, number);
    const char *path = recording->file.path;
    if (!thread)
        recording_lacks(recording, number, 0, err);
    else if (recording_info(recording)->region_length)
        return read_kept(recording, thread, length, err);
    else if (thread->span_count != 1 || thread->spans[0].start || thread->spans[0].end != thread->instructions)
        error_format(err, ERROR_INPUT, 0,
                     "%s does not hold all of thread %" PRIu32 ", so regions cannot be chosen from it", path, number);
    else if (!length || length > RECORDING_LIMIT_INSTRUCTIONS || !most_regions || most_regions > REGIONS_LIMIT)
        error_format(err, ERROR_INPUT, 0, "%s: regions need a length, and there can be 1 to %d", path, REGIONS_LIMIT);
    else
        return profile(recording, thread, length, most_regions, err);
    return NULL;
}
