#include "runner/campaign/recorded_regions.h"
#include <inttypes.h>
#include <string.h>

static bool places_a_window(const json_t *values)
{
    return json_object_get(values, "skip") || json_object_get(values, "skip_to") ||
           json_object_get(values, "start_pc") || json_object_get(values, "stop_pc");
}

static bool adopt_kept(json_t *values, const char *path, uint64_t length, struct error *err)
{
    json_object_update_missing_new(
        values, json_pack("{ss ss sI}", "regions", "auto", "warm", "auto", "instructions", (json_int_t)length));
    if (strcmp(json_get_text(values, "regions", ""), "auto") != 0)
        return error_set(err, "%s holds only its own regions, so it takes no file of them", path);
    return (uint64_t)json_get_integer(values, "instructions", 0) == length ||
           error_set(err,
                     "%s holds only regions of %" PRIu64 " instructions, so \"instructions\" must be that, or absent",
                     path, length);
}

bool recorded_regions_adopt(json_t *values, int64_t *instructions, struct error *err)
{
    const char *path = json_get_text(values, "recording", NULL);
    struct recording *recording = recording_open(path, err);
    if (!recording)
        return false;
    const struct recording_info *info = recording_info(recording);
    const struct recorded_thread *thread =
        recording_thread(recording, (uint32_t)json_get_integer(values, "thread", info->busiest_thread));
    bool ok = true;
    /* Resolving the options refuses a thread that is not there. */
    if (thread && thread->span_count && !places_a_window(values)) {
        *instructions = (int64_t)thread->instructions;
        if (info->region_length)
            ok = adopt_kept(values, path, info->region_length, err);
        else if (json_object_get(values, "regions") && !recorded_thread_is_whole(thread))
            ok = error_set(err, "%s holds only a window of thread %" PRIu32 ", and regions need all of it", path,
                           thread->number);
    }
    recording_close(recording);
    return ok;
}
