#include "reduce/findings/miss_mechanism.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Refresh and turning the bus around keep it from being always busy, and at this share a request waits about as long
 * as it is served. Busy banks make requests queue on a bus with less: then the queueing must make up for its idle
 * time. */
enum { SATURATED_PERCENT = 60 };
/* Replay can remove only all the misses of a range of code, so the group must be this much of its function's. */
enum { ALONE_PERCENT = 75 };
enum { PAGE_BYTES = 4096 };

int64_t misses_sampled(const struct miss_group *group)
{
    return group->samples.count - group->samples.classes[MISS_COLD_START];
}

int64_t misses_used_bytes(const struct miss_case *misses)
{
    const struct line_use *use = &misses->group->use;
    bool known = use->fetches && mfir_has(misses->facts->analysis->mfir, MFIR_RETIRED, INSN_DATA_BYTES);
    return known ? scale_count((struct scale){1, use->fetches}, use->used_bytes) : 0;
}

bool misses_stream(const struct miss_case *misses)
{
    int64_t stride = misses->group->pattern.stride, used = misses_used_bytes(misses);
    return stride && (used ? 2 * used > LINE_BYTES : llabs(stride) < LINE_BYTES);
}

bool misses_lack_mshrs(const struct miss_group *group)
{
    return 3 * group->costs.mshr >= group->costs.cycles;
}

bool misses_saturate_dram(const struct miss_group *group)
{
    const struct miss_costs *costs = &group->costs;
    double busy = 100 * group->samples.bus_busy;
    return busy >= SATURATED_PERCENT || busy + percent_of(costs->dram_queue, costs->cycles) >= 100;
}

int64_t misses_reach(const struct miss_group *group)
{
    int64_t cycles = miss_costs_window(&group->costs);
    return is_most(cycles, group->costs.cycles) ? (int64_t)(group->costs.reach / (double)cycles + 0.5) : 0;
}

char *object_in_words(struct analysis *analysis, size_t number)
{
    if (number == NO_OBJECT)
        return xstrdup("the data");
    const struct data_object *object = object_map_get(object_map_of(analysis), number);
    if (object->kind == OBJECT_GLOBAL)
        return xformat("`%s`", object->name);
    const char *function = strchr(object->name, ':');
    if (!function)
        return xformat("the %s", object->name);
    char *words =
        object->blocks == 1 ? xformat("the block of %s", bytes_in_words(object->bytes).text) : xstrdup("the blocks");
    text_append(&words, " that %s allocates", function + 1);
    if (object->file)
        text_append(&words, " (%s:%" PRId64 ")", basename(object->file), object->line);
    return words;
}

char *misses_addresses(const struct miss_group *group)
{
    const struct access_pattern *pattern = &group->pattern;
    if (group->object != NO_OBJECT || group->pooled || !pattern->accesses || pattern->lowest < 0)
        return NULL;
    return xformat("0x%" PRIx64 "-0x%" PRIx64, pattern->lowest & -PAGE_BYTES, pattern->highest | (PAGE_BYTES - 1));
}

/* Where the lines crowd into some of the sets, the cache must grow until those sets hold them. */
static int64_t needed_bytes(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    const struct reuse *reuse = &group->reuse;
    int64_t lines = max_i64(reuse->most_lines, reuse->set_lines * group->cache.sets);
    if (!is_most(group->use.refetches, group->use.fetches))
        lines = max_i64(lines, max_i64(group->use.fetches - group->use.repeats, misses->object_bytes / LINE_BYTES));
    return lines * LINE_BYTES;
}

struct finding *miss_finding_add_at(const struct miss_case *misses, enum mechanism_kind mechanism, int64_t pc,
                                    int64_t seq, size_t object)
{
    const struct miss_group *group = misses->group;
    struct analysis *analysis = misses->facts->analysis;
    struct finding *finding = finding_add(misses->facts, mechanism, pc, seq, misses->cycles);
    if (object != NO_OBJECT)
        finding->object = xstrdup(object_map_get(object_map_of(analysis), object)->name);
    else if (pc == group->pc)
        finding->object = misses_addresses(group);
    const struct software_function *function = software_function(analysis->software, group->pc);
    finding->from_pc = function ? function->pc : group->pc;
    finding->to_pc = function ? function->end_pc : group->pc + (group->pc < INT64_MAX);
    if (function && !group->pooled && 100 * misses->cycles >= ALONE_PERCENT * group->function_cycles)
        finding_remove_by(finding, "ideal.l1d");
    finding->needs.level = group->cache.level;
    finding->needs.served_by = (enum level)(group->cache.level + 1);
    finding->needs.bytes = needed_bytes(misses);
    finding->needs.ways = group->reuse.set_lines;
    finding->needs.stride_bytes = group->pattern.stride;
    finding->evidence = xformat("%s %s", count_in_words(group->misses).text, misses->accesses);
    if (group->object != NO_OBJECT || misses->object_bytes != MFIR_NULL)
        text_append(&finding->evidence, " %s %s", group->store ? "to" : "from", misses->data);
    text_append(&finding->evidence, "%s miss the %s and go to %s.", group->pooled ? ", here and in other places," : "",
                misses->cache, misses->server);
    return finding;
}

struct finding *miss_finding_add(const struct miss_case *misses, enum mechanism_kind mechanism)
{
    const struct miss_group *group = misses->group;
    return miss_finding_add_at(misses, mechanism, group->pc, group->samples.seq, group->object);
}
