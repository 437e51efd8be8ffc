#include "reduce/data/miss_groups.h"
#include "reduce/data/miss_patterns.h"
#include "reduce/data/miss_samples.h"
#include <stdlib.h>

/* A loop's misses are a group of their own from this many times the least cycles. */
enum { OWN_GROUP_FACTOR = 3 };
enum { NEARBY_CODE_BYTES = 512 };
enum { KEY_CODE, KEY_OBJECT, KEY_MISSED, KEY_STORE, KEY_POOLED, KEYS };

struct grouping {
    struct analysis *analysis;
    struct miss_groups *groups;
    struct tally *by_code, *cycles; /* the cycles of each key, before and after pooling */
    int64_t own_group_cycles;
};

/* A ChampSim trace has neither loops nor functions, so there nearby instructions stand for one. */
static int64_t code_around(const struct analysis *analysis, int64_t pc)
{
    const struct software_loop *loop = software_loop(analysis->software, pc);
    int64_t function = analysis_function_pc(analysis, pc);
    return loop ? loop->pc : function != MFIR_NULL ? function : pc & -NEARBY_CODE_BYTES;
}

/* Misses of unknown objects are pooled only within a function. */
static int64_t pool_of(const struct analysis *analysis, int64_t pc, size_t object)
{
    return object == NO_OBJECT ? analysis_function_pc(analysis, pc) : MFIR_NULL;
}

static void key_of(const struct grouping *grouping, const struct miss_site *site, int64_t key[KEYS])
{
    key[KEY_CODE] = code_around(grouping->analysis, site->pc);
    key[KEY_OBJECT] = (int64_t)site->object;
    key[KEY_MISSED] = site->missed;
    key[KEY_STORE] = site->store;
    key[KEY_POOLED] = false;
    if (!grouping->by_code || *tally_counters(grouping->by_code, key) >= grouping->own_group_cycles)
        return;
    key[KEY_POOLED] = true;
    key[KEY_CODE] = pool_of(grouping->analysis, site->pc, site->object);
}

/* The second counter is for a group's number plus 1. */
static struct tally *sum_by_key(const struct grouping *grouping)
{
    const struct critical_misses *misses = grouping->groups->misses;
    struct tally *cycles = tally_create(KEYS, 2);
    for (const struct miss_site *site = misses->sites; site < misses->sites + misses->site_count; site++) {
        int64_t key[KEYS];
        key_of(grouping, site, key);
        *tally_counters(cycles, key) += site->costs.cycles;
    }
    return cycles;
}

static struct cache_shape shape_of(const struct machine *machine, enum level level)
{
    const struct cache_settings *caches[] = {&machine->l1d, &machine->l2, &machine->llc};
    const struct cache_settings *cache = caches[level - LEVEL_L1D];
    int64_t lines = cache->size / LINE_BYTES, ways = lines >= cache->ways ? cache->ways : 0;
    return (struct cache_shape){level, lines, ways ? lines / ways : 0, ways};
}

static void choose_groups(struct grouping *grouping, const struct machine *machine, int64_t least_cycles)
{
    struct miss_groups *groups = grouping->groups;
    while (groups->count < MOST_MISS_GROUPS) {
        const int64_t *key = NULL;
        for (size_t i = 0, most = (size_t)least_cycles - 1; i < grouping->cycles->count; i++) {
            const int64_t *values = tally_values(grouping->cycles, i);
            if (!values[1] && (size_t)values[0] > most) {
                most = (size_t)values[0];
                key = tally_key(grouping->cycles, i);
            }
        }
        if (!key)
            return;
        groups->at[groups->count++] =
            (struct miss_group){.code = key[KEY_CODE],
                                .object = (size_t)key[KEY_OBJECT],
                                .missed = (int)key[KEY_MISSED],
                                .store = key[KEY_STORE],
                                .pooled = key[KEY_POOLED],
                                .shadow_of = NO_GROUP,
                                .cache = shape_of(machine, last_cache_missed((int)key[KEY_MISSED]))};
        tally_counters(grouping->cycles, key)[1] = (int64_t)groups->count;
    }
}

static void enclose(const struct analysis *analysis, struct miss_group *group, int64_t pc)
{
    const struct software_function *function = software_function(analysis->software, pc);
    if (pc < 0 || pc == INT64_MAX)
        return;
    int64_t from = function ? function->pc : pc;
    group->from_pc = group->to_pc ? min_i64(group->from_pc, from) : from;
    group->to_pc = max_i64(group->to_pc, function ? function->end_pc : pc + 1);
}

static void add_sites(struct grouping *grouping)
{
    struct miss_groups *groups = grouping->groups;
    int64_t most[MOST_MISS_GROUPS] = {0};
    for (size_t i = 0; i < groups->misses->site_count; i++) {
        const struct miss_site *site = &groups->misses->sites[i];
        int64_t key[KEYS];
        key_of(grouping, site, key);
        size_t number = groups->of_site[i] = (size_t)tally_counters(grouping->cycles, key)[1] - 1;
        if (number == NO_GROUP)
            continue;
        miss_costs_add(&groups->at[number].costs, &site->costs);
        enclose(grouping->analysis, &groups->at[number], site->pc);
        if (site->costs.cycles > most[number]) {
            most[number] = site->costs.cycles;
            groups->at[number].pc = site->pc;
            groups->at[number].samples.seq = site->seq;
        }
    }
}

static void add_shadow(const struct analysis *analysis, const struct machine *machine, struct miss_groups *groups,
                       size_t of, int missed)
{
    struct miss_group shadow = groups->at[of];
    struct data_access access = {.pc = shadow.pc, .missed = missed, .store = shadow.store};
    if (groups->count == MOST_MISS_GROUPS || miss_groups_find(analysis, groups, &access, shadow.object) != NO_GROUP)
        return;
    shadow.shadow_of = of;
    shadow.missed = missed;
    shadow.cache = shape_of(machine, last_cache_missed(missed));
    shadow.queue_cycles_moved = -shadow.costs.cycles;
    shadow.costs.misses = shadow.costs.dram_queue = 0;
    groups->at[groups->count++] = shadow;
}

static void add_shadows(const struct analysis *analysis, const struct machine *machine, struct miss_groups *groups)
{
    if (!mfir_has(analysis->mfir, MFIR_RETIRED, INSN_DATA_ADDRESS))
        return;
    for (size_t i = 0, count = groups->count; i < count; i++)
        for (int missed = 1; groups->at[i].costs.mshr && missed < groups->at[i].missed; missed++)
            add_shadow(analysis, machine, groups, i, missed);
}

/* Leaves out the misses of the object that `except` points to, if it is not null. */
static int64_t cycles_in_function(const struct analysis *analysis, const struct critical_misses *misses, int64_t pc,
                                  const size_t *except)
{
    int64_t function = analysis_function_pc(analysis, pc), cycles = 0;
    for (const struct miss_site *site = misses->sites; site < misses->sites + misses->site_count; site++)
        if (function == MFIR_NULL ? site->pc == pc : analysis_function_pc(analysis, site->pc) == function)
            cycles += except && site->object == *except ? 0 : site->costs.cycles;
    return cycles;
}

static void compare_with_others(const struct analysis *analysis, const struct critical_misses *misses,
                                struct miss_group *group)
{
    struct line_user *rival = &group->reuse.rival;
    if (!rival->lines)
        return;
    rival->miss_cycles =
        cycles_in_function(analysis, misses, rival->pc, rival->object == group->object ? NULL : &group->object);
    rival->same_loop = !software_function(analysis->software, group->pc) ||
                       code_around(analysis, rival->pc) == code_around(analysis, group->pc);
}

struct miss_groups *miss_groups_create(struct analysis *analysis, const struct machine *machine, int64_t least_cycles)
{
    struct miss_groups *groups = xcalloc(1, sizeof *groups);
    groups->misses = critical_misses_of(analysis);
    groups->classed = mfir_has(analysis->mfir, MFIR_REQUESTS, REQUESTS_MISS_CLASS);
    if (groups->misses->cycles < least_cycles)
        return groups;
    groups->of_site = xcalloc(groups->misses->site_count, sizeof *groups->of_site);
    struct grouping grouping = {analysis, groups, .own_group_cycles = OWN_GROUP_FACTOR * least_cycles};
    grouping.by_code = sum_by_key(&grouping);
    grouping.cycles = sum_by_key(&grouping);
    choose_groups(&grouping, machine, least_cycles);
    add_sites(&grouping);
    add_shadows(analysis, machine, groups);
    tally_destroy(grouping.by_code);
    tally_destroy(grouping.cycles);
    miss_samples_read(analysis, machine, groups);
    if (groups->count)
        miss_patterns_measure(analysis, groups);
    for (struct miss_group *group = groups->at; group < groups->at + groups->count; group++)
        compare_with_others(analysis, groups->misses, group);
    return groups;
}

void miss_groups_destroy(struct miss_groups *groups)
{
    free(groups->of_site);
    free(groups);
}

bool miss_group_surrounds(const struct analysis *analysis, const struct miss_group *group, int64_t pc)
{
    return code_around(analysis, pc) == code_around(analysis, group->pc);
}

/* The load that begins a miss need not be the one on the critical path, which may only join it, and may be a store. */
size_t miss_groups_find(const struct analysis *analysis, const struct miss_groups *groups,
                        const struct data_access *access, size_t object)
{
    int64_t code = code_around(analysis, access->pc), pool = pool_of(analysis, access->pc, object);
    size_t best = NO_GROUP;
    for (size_t i = 0, best_fit = 0; i < groups->count; i++) {
        const struct miss_group *group = &groups->at[i];
        if (group->object != object || group->missed != access->missed || group->code != (group->pooled ? pool : code))
            continue;
        size_t fit = (group->pooled ? 1U : 3U) + (group->store == access->store);
        if (fit > best_fit) {
            best_fit = fit;
            best = i;
        }
    }
    return best;
}
