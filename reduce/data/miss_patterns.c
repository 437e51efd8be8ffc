#include "reduce/data/miss_patterns.h"
#include "reduce/data/reuse.h"
#include <stdlib.h>

/* A longer gap between misses is a pause between phases, and says nothing of their spacing. */
enum { GAP_BITS = 13, LONGEST_GAP = 1 << GAP_BITS, PC_FILTER_BITS = 1 << 12 };
/* A group with this many times the misses of another is why that one queues. */
enum { CROWD_FACTOR = 4 };

struct steps {
    int64_t address, step;
    int64_t steps, repeats; /* those that are not 0, and those that equal the one before */
    int64_t stride, votes;  /* Boyer and Moore's vote for the commonest step */
    int64_t halvings;
    bool in_run;                     /* the last two steps were equal */
    int64_t run_start;               /* the first address of the latest run of equal steps */
    int64_t runs, neighbouring_runs; /* and those that began within a line of the one before, but not at it */
};

struct position {
    int64_t instructions, stores;
};

/* A group's gaps in instructions, by their number of bits. */
struct gap_sizes {
    int64_t count[GAP_BITS + 1], sum[GAP_BITS + 1];
};

struct measuring {
    struct analysis *analysis;
    struct miss_groups *groups;
    struct object_map *objects;
    struct line_tracker *lines;
    struct reuse_sampler *reuse;
    struct tally *sites;           /* from a site's key to its group plus 2 */
    bool may_lead[PC_FILTER_BITS]; /* false for most instructions that are no group's `pc` */
    size_t last_group;
    int64_t follows[MOST_MISS_GROUPS][MOST_MISS_GROUPS]; /* how often one's miss is the next after another's */
    int64_t last_request, stores;
    struct position last_miss[DATA_CACHES], gaps[MOST_MISS_GROUPS];
    struct gap_sizes gap_sizes[MOST_MISS_GROUPS];
    struct steps steps[MOST_MISS_GROUPS];
};

static size_t pc_bit(int64_t pc)
{
    return (uint64_t)pc / 2 % PC_FILTER_BITS;
}

static int64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return (int64_t)(a & INT64_MAX);
}

/* `steps` has the step before this one, and the address after it. */
static void follow_runs(struct steps *steps, int64_t step)
{
    if (step == steps->step && !steps->in_run) {
        uint64_t start = (uint64_t)steps->address - 2 * (uint64_t)step, moved = start - (uint64_t)steps->run_start;
        steps->neighbouring_runs += steps->runs && moved && (moved <= LINE_BYTES || -moved <= LINE_BYTES);
        steps->runs += !steps->runs || moved;
        steps->run_start = (int64_t)start;
    }
    steps->in_run = step == steps->step;
}

static void add_step(struct steps *steps, struct access_pattern *pattern, int64_t address)
{
    int64_t step = (int64_t)((uint64_t)address - (uint64_t)steps->address);
    steps->address = address;
    pattern->lowest = pattern->accesses ? min_i64(pattern->lowest, address) : address;
    pattern->highest = pattern->accesses ? max_i64(pattern->highest, address) : address;
    if (!pattern->accesses++ || !step)
        return;
    steps->steps++;
    steps->halvings += walk_step_halves(steps->step, step);
    follow_runs(steps, step);
    if (step == steps->step)
        steps->repeats++;
    else
        pattern->element =
            greatest_common_divisor(step < 0 ? -(uint64_t)step : (uint64_t)step, (uint64_t)pattern->element);
    steps->step = step;
    steps->stride = steps->votes ? steps->stride : step;
    steps->votes += step == steps->stride ? 1 : -1;
}

static void follow_steps(struct measuring *measuring, const struct data_access *access, size_t object)
{
    for (size_t i = 0; i < measuring->groups->count; i++) {
        struct miss_group *group = &measuring->groups->at[i];
        if (group->pc == access->pc && group->object == object)
            add_step(&measuring->steps[i], &group->pattern, access->address);
    }
}

/* The group of an access's miss. NO_GROUP also for one that only joins the miss before it. */
static size_t follow_instruction(struct measuring *measuring, const struct data_access *access)
{
    bool leads = measuring->may_lead[pc_bit(access->pc)];
    bool begins = access->missed && access->request != measuring->last_request;
    if (!(leads || begins) || !access->in_window)
        return NO_GROUP;
    size_t object = object_map_find_named(measuring->objects, access->address, access->seq);
    if (leads && access->address != MFIR_NULL)
        follow_steps(measuring, access, object);
    if (!begins)
        return NO_GROUP;
    int64_t *known = TALLY(measuring->sites, access->pc, (int64_t)object, access->missed);
    if (!*known)
        *known = (int64_t)(miss_groups_find(measuring->analysis, measuring->groups, access, object) + 2);
    return (size_t)*known - 2;
}

static void count_miss(struct measuring *measuring, const struct data_access *access, size_t group)
{
    if (group != NO_GROUP) {
        measuring->groups->at[group].misses++;
        struct position last = measuring->last_miss[access->missed - 1];
        int64_t gap = min_i64(access->row - last.instructions, LONGEST_GAP);
        int size = 63 - __builtin_clzll((uint64_t)gap | 1);
        measuring->gaps[group].instructions += gap;
        measuring->gap_sizes[group].count[size]++;
        measuring->gap_sizes[group].sum[size] += gap;
        measuring->gaps[group].stores += min_i64(measuring->stores - last.stores, LONGEST_GAP);
        if (measuring->last_group != NO_GROUP)
            measuring->follows[group][measuring->last_group]++;
    }
    measuring->last_group = group;
    for (int cache = 0; cache < access->missed; cache++)
        measuring->last_miss[cache] = (struct position){access->row, measuring->stores};
}

/* Without addresses, a miss is told from an access that joins it only if nothing else misses between the two. */
static void visit(void *context, const struct data_access *access)
{
    struct measuring *measuring = context;
    size_t group = follow_instruction(measuring, access);
    measuring->stores += access->store;
    bool fetches = access->missed && access->request != measuring->last_request;
    if (access->missed)
        measuring->last_request = access->request;
    if (access->address != MFIR_NULL) {
        if (group != NO_GROUP)
            reuse_sampler_offer(measuring->reuse, group, access);
        fetches = line_tracker_add(measuring->lines, access, group == NO_GROUP ? NO_OWNER : group);
    }
    if (fetches)
        count_miss(measuring, access, group);
}

/* Only a miss of a line that the trace had used before has a reuse distance. The others stay without a class. */
static void classify_by_reuse(struct miss_group *group)
{
    const struct reuse *reuse = &group->reuse;
    struct scale reused = {group->samples.count * group->use.refetches, group->use.fetches * reuse->samples};
    group->samples.classes[MISS_CAPACITY] = scale_count(reused, reuse->overflows);
    group->samples.classes[MISS_CONFLICT] = scale_count(reused, reuse->conflicts);
}

/* About the longest gap among the shorter two thirds. Where misses come in bursts, the mean is far above it. */
static int64_t usual_gap(const struct gap_sizes *sizes, int64_t misses)
{
    int size = 0;
    for (int64_t seen = sizes->count[0]; 3 * seen < 2 * misses;)
        seen += sizes->count[++size];
    return sizes->sum[size] / max_i64(sizes->count[size], 1);
}

static void finish_group(struct measuring *measuring, size_t number)
{
    struct miss_group *group = &measuring->groups->at[number];
    const struct steps *steps = &measuring->steps[number];
    struct scale mean = {1, max_i64(group->misses, 1)};
    int64_t usual = usual_gap(&measuring->gap_sizes[number], group->misses);
    group->miss_gap = max_i64(min_i64(scale_count(mean, measuring->gaps[number].instructions), usual), 1);
    group->store_gap = scale_count(mean, measuring->gaps[number].stores);
    group->use = line_tracker_use(measuring->lines, number, group->missed - 1);
    group->pattern.stride = 2 * steps->repeats >= steps->steps && steps->votes ? steps->stride : 0;
    group->pattern.by_columns = steps->neighbouring_runs && 2 * steps->neighbouring_runs >= steps->runs - 1;
    group->pattern.halves = 2 * steps->halvings > steps->steps;
    group->reuse = reuse_sampler_result(measuring->reuse, number);
    group->misses = max_i64(group->misses, group->costs.misses);
    if (group->shadow_of != NO_GROUP) {
        group->samples.count = group->reuse.samples;
        group->samples.classes[MISS_CONFLICT] = group->reuse.conflicts;
        group->samples.classes[MISS_CAPACITY] = group->reuse.samples - group->reuse.conflicts;
    }
    if (!measuring->groups->classed && group->reuse.samples && group->use.fetches)
        classify_by_reuse(group);
}

static void move_queue_cycles(struct measuring *measuring, size_t number)
{
    struct miss_group *groups = measuring->groups->at, *group = &groups[number];
    for (size_t other = 0; group->shadow_of == NO_GROUP && other < measuring->groups->count; other++) {
        if (2 * measuring->follows[number][other] > group->misses &&
            groups[other].misses >= CROWD_FACTOR * group->misses) {
            group->queue_cycles_moved -= group->costs.mshr + group->costs.dram_queue;
            groups[other].queue_cycles_moved += group->costs.mshr + group->costs.dram_queue;
        }
    }
}

void miss_patterns_measure(struct analysis *analysis, struct miss_groups *groups)
{
    struct measuring *measuring = xcalloc(1, sizeof *measuring);
    measuring->analysis = analysis;
    measuring->groups = groups;
    measuring->objects = object_map_of(analysis);
    measuring->lines = line_tracker_create();
    measuring->reuse = reuse_sampler_create(analysis, groups, measuring->lines);
    measuring->sites = tally_create(3, 1);
    measuring->last_group = NO_GROUP;
    for (size_t i = 0; i < groups->count; i++)
        measuring->may_lead[pc_bit(groups->at[i].pc)] = true;
    accesses_visit(analysis->mfir, visit, measuring);
    groups->touched_lines = line_tracker_finish(measuring->lines);
    for (size_t i = 0; i < groups->count; i++)
        finish_group(measuring, i);
    for (size_t i = 0; i < groups->count; i++)
        move_queue_cycles(measuring, i);
    reuse_sampler_destroy(measuring->reuse);
    line_tracker_destroy(measuring->lines);
    tally_destroy(measuring->sites);
    free(measuring);
}
