#include "reduce/analysis/regions.h"
#include "common/alloc.h"
#include "common/checked_json.h"
#include "common/file.h"
#include "common/run_files.h"
#include "reduce/analysis/quantities.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Leaves room in 64 bits for what is counted in each cycle, such as the instructions that wait in it. */
#define WEIGHTED_CYCLES_LIMIT (INT64_MAX >> 14)

static const struct {
    const char *name, *before, *after; /* the words around the number of instructions */
} extents[EXTENT_COUNT] = {
    [EXTENT_PROGRAM] = {"program", "the whole program, about ", ""},
    [EXTENT_THROUGH_LAST_REGION] = {"through-last-region", "the ",
                                    " up to the end of the last region, and the program may be longer"},
    [EXTENT_WEIGHTS] = {"weights", "", ", which is the scale of the weights and not the program's length"},
};

const char *extent_name(enum extent extent)
{
    return extents[extent].name;
}

char *extent_describe(enum extent extent, size_t regions, int64_t instructions)
{
    return xformat("estimated from %zu weighted region%s; counts are for %s%s instructions%s", regions,
                   regions == 1 ? "" : "s", extents[extent].before, count_in_words(instructions).text,
                   extents[extent].after);
}

static enum extent find_extent(const json_t *result)
{
    for (enum extent extent = 0; extent < EXTENT_COUNT; extent++)
        if (!strcmp(extents[extent].name, json_get_text(result, "counts_cover", "")))
            return extent;
    bool profiled = !strcmp(json_get_text(json_object_get(result, "options"), "regions", ""), "auto");
    return profiled ? EXTENT_PROGRAM : EXTENT_WEIGHTS;
}

bool run_has_regions(const char *directory)
{
    return path_has(directory, REGIONS_DIRECTORY) && path_has(directory, RECORD_FILE);
}

char *run_region_directory(const char *run_directory, size_t number)
{
    return xformat("%s/" REGIONS_DIRECTORY "/%zu", run_directory, number);
}

static json_t *read_result(const char *directory, struct error *err)
{
    char *path = path_join(directory, RESULT_FILE);
    json_t *result = checked_json_read(path, err);
    free(path);
    return result;
}

/* A region that was simulated again after the whole was combined may not be the one that was weighed. */
static bool read_region(struct run_region *region, const json_t *listed, struct error *err)
{
    json_t *own = read_result(region->directory, err);
    if (!own)
        return false;
    region->interval = json_get_integer(listed, "interval", 0);
    region->weight = json_get_integer(listed, "weight", 0);
    region->cycles = json_get_integer(own, "cycles", 0);
    region->instructions = json_get_integer(own, "retired_instructions", 0);
    json_decref(own);
    bool same = json_get_integer(listed, "cycles", region->cycles) == region->cycles;
    return (same && region->weight > 0 && region->cycles > 0) ||
           error_damaged(err, "%s is not the region that its run's " RESULT_FILE " lists; resume the campaign",
                         region->directory);
}

static bool read_all(struct run_regions *regions, const char *directory, const json_t *result, struct error *err)
{
    const json_t *list = json_object_get(result, "regions");
    if (!json_array_size(list))
        return error_set(err, "%s has no weighted whole, since it ended as %s: %s; --region N opens one region",
                         directory, json_get_text(result, "status", ""), json_get_text(result, "reason", ""));
    regions->at = xcalloc(json_array_size(list), sizeof *regions->at);
    regions->scale.to = json_get_integer(result, "cycles", 0);
    regions->instructions = json_get_integer(result, "retired_instructions", 0);
    size_t diagnosed = (size_t)json_get_integer(result, "diagnosed_region", 0);
    regions->diagnosed = diagnosed <= json_array_size(list) ? diagnosed : 0;
    regions->extent = find_extent(result);
    while (regions->count < json_array_size(list)) {
        struct run_region *region = &regions->at[regions->count++];
        *region = (struct run_region){regions->count, .directory = run_region_directory(directory, regions->count)};
        if (!read_region(region, json_array_get(list, region->number - 1), err))
            return false;
        if (region->cycles > (WEIGHTED_CYCLES_LIMIT - regions->scale.from) / region->weight)
            return error_set(err, "%s: the regions' cycles times their weights pass the limit of %" PRId64, directory,
                             WEIGHTED_CYCLES_LIMIT);
        regions->scale.from += region->weight * region->cycles;
    }
    for (struct run_region *region = regions->at; region < regions->at + regions->count; region++) {
        region->intervals = (double)region->weight * ((double)regions->scale.to / (double)regions->scale.from);
        region->share = (double)(region->weight * region->cycles) / (double)regions->scale.from;
    }
    return true;
}

bool run_regions_read(struct run_regions *regions, const char *directory, const json_t *result, struct error *err)
{
    *regions = (struct run_regions){0};
    if (!result && !path_has(directory, RESULT_FILE))
        return error_damaged(err, "%s has no weighted whole yet: resume its campaign, or open a region with --region N",
                             directory);
    json_t *stored = result ? NULL : read_result(directory, err);
    bool ok = (result || stored) && read_all(regions, directory, result ? result : stored, err);
    json_decref(stored);
    if (!ok)
        run_regions_release(regions);
    return ok;
}

void run_regions_release(struct run_regions *regions)
{
    for (size_t i = 0; i < regions->count; i++)
        free(regions->at[i].directory);
    free(regions->at);
    *regions = (struct run_regions){0};
}
