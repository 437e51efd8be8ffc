#include "reduce/data/reuse.h"
#include "reduce/data/requests.h"
#include <stdlib.h>

/* A sample costs as much as its reuse distance, so a group whose samples have had ENOUGH_LINES takes no more. */
enum { SAMPLES = 12, LEAST_SAMPLES = 2, ENOUGH_LINES = 1 << 15 };
enum { USER_PC, USER_OBJECT };
enum { USER_LINES, USER_SEQ };

struct group_samples {
    int64_t rows[SAMPLES]; /* each sample is the first fit miss from here on */
    size_t planned, next;
    struct reuse sums;
    struct tally *users; /* by USER_PC and USER_OBJECT */
};

struct reuse_sampler {
    struct analysis *analysis;
    struct object_map *objects;
    const struct miss_groups *groups;
    const struct line_tracker *lines;
    struct group_samples at[MOST_MISS_GROUPS];
};

static void plan(struct group_samples *samples, const struct miss_groups *groups, size_t group)
{
    const struct critical_misses *misses = groups->misses;
    int64_t rows[MOST_MISS_SAMPLES];
    size_t count = 0, shadow_of = groups->at[group].shadow_of;
    for (size_t i = misses->sample_count; i--;)
        if (groups->of_site[misses->samples[i].site] == (shadow_of == NO_GROUP ? group : shadow_of))
            rows[count++] = misses->samples[i].row;
    samples->planned = min_u64(count, SAMPLES);
    for (size_t i = 0; i < samples->planned; i++)
        samples->rows[i] = rows[(2 * i + 1) * count / (2 * samples->planned)];
    samples->users = tally_create(2, 2);
}

struct reuse_sampler *reuse_sampler_create(struct analysis *analysis, const struct miss_groups *groups,
                                           const struct line_tracker *lines)
{
    struct reuse_sampler *sampler = xcalloc(1, sizeof *sampler);
    *sampler = (struct reuse_sampler){analysis, object_map_of(analysis), groups, .lines = lines};
    for (size_t group = 0; group < groups->count; group++)
        plan(&sampler->at[group], groups, group);
    return sampler;
}

void reuse_sampler_destroy(struct reuse_sampler *sampler)
{
    for (size_t group = 0; group < sampler->groups->count; group++)
        tally_destroy(sampler->at[group].users);
    free(sampler);
}

struct sample {
    struct object_map *objects;
    const struct miss_group *group;
    struct group_samples *samples;
    uint32_t *set_lines;
    uint64_t sets, set;
    int64_t lines, pc, *user; /* the counters of the last line's user, which the next one probably shares */
    size_t object;
};

static void count_line(void *context, const struct line_visit *line)
{
    struct sample *sample = context;
    size_t object = object_map_find_named(sample->objects, line->address, line->seq);
    if (!sample->user || line->pc != sample->pc || object != sample->object) {
        sample->user = TALLY(sample->samples->users, line->pc, (int64_t)object);
        sample->user[USER_SEQ] = line->seq;
        sample->pc = line->pc;
        sample->object = object;
    }
    sample->user[USER_LINES]++;
    sample->lines++;
    uint64_t set = (uint64_t)line->address / LINE_BYTES % sample->sets;
    sample->set_lines[set]++;
    sample->samples->sums.set_own_lines += set == sample->set && object == sample->group->object;
}

void reuse_sampler_offer(struct reuse_sampler *sampler, size_t number, const struct data_access *access)
{
    struct group_samples *samples = &sampler->at[number];
    struct reuse *sums = &samples->sums;
    if (samples->next == samples->planned || access->row < samples->rows[samples->next] ||
        (sums->samples >= LEAST_SAMPLES && sums->lines >= ENOUGH_LINES))
        return;
    const struct line_visit *line = line_tracker_refetches(sampler->lines, access);
    if (!line)
        return;
    while (samples->next < samples->planned && samples->rows[samples->next] <= access->row)
        samples->next++;
    const struct miss_group *group = &sampler->groups->at[number];
    uint64_t sets = (uint64_t)max_i64(group->cache.sets, 1);
    struct sample sample = {sampler->objects,
                            group,
                            samples,
                            xcalloc(sets, sizeof *sample.set_lines),
                            sets,
                            .set = (uint64_t)access->address / LINE_BYTES % sets};
    line_tracker_since(sampler->lines, access->address, count_line, &sample);
    sums->samples++;
    struct mfir *mfir = sampler->analysis->mfir;
    bool overflows = group->cache.lines && sample.lines > group->cache.lines;
    sums->overflows += overflows;
    if (!sampler->groups->classed)
        sums->conflicts += !overflows && group->cache.sets && sample.set_lines[sample.set] > group->cache.ways;
    else if (group->shadow_of != NO_GROUP)
        sums->conflicts += mfir_value(mfir, MFIR_REQUESTS, request_in_last_cache(mfir, access->request, access->missed),
                                      REQUESTS_MISS_CLASS) == MISS_CONFLICT;
    sums->lines += sample.lines;
    sums->most_lines = max_i64(sums->most_lines, sample.lines);
    sums->set_lines += sample.set_lines[sample.set];
    sums->ever_used_bytes += __builtin_popcountll(line->ever_used);
    for (uint64_t set = 0; set < sets; set++)
        sums->sets += sample.set_lines[set] > group->cache.ways;
    free(sample.set_lines);
}

static bool is_site_of(const struct miss_groups *groups, size_t group, int64_t pc)
{
    for (size_t i = 0; i < groups->misses->site_count; i++)
        if (groups->of_site[i] == group && groups->misses->sites[i].pc == pc)
            return true;
    return false;
}

enum { RIVAL_LINES, RIVAL_MOST, RIVAL_USER, RIVAL_VALUES };

/* A rival is another function, with all its objects, or another object of the group's own function. What the group's
 * own instructions use is never a rival's. */
static struct tally *sum_rivals(const struct reuse_sampler *sampler, size_t number, int64_t *own_lines)
{
    const struct miss_group *group = &sampler->groups->at[number];
    const struct tally *users = sampler->at[number].users;
    struct tally *rivals = tally_create(2, RIVAL_VALUES);
    int64_t own_function = analysis_function_pc(sampler->analysis, group->pc);
    for (size_t i = 0; i < users->count; i++) {
        const int64_t *user = tally_key(users, i), lines = tally_values(users, i)[USER_LINES];
        int64_t function = analysis_function_pc(sampler->analysis, user[USER_PC]);
        bool same = function == own_function;
        if ((same && (size_t)user[USER_OBJECT] == group->object) ||
            is_site_of(sampler->groups, number, user[USER_PC])) {
            *own_lines += lines;
            continue;
        }
        int64_t *rival = TALLY(rivals, function, same ? user[USER_OBJECT] : MFIR_NULL);
        rival[RIVAL_LINES] += lines;
        if (lines > rival[RIVAL_MOST]) {
            rival[RIVAL_MOST] = lines;
            rival[RIVAL_USER] = (int64_t)i;
        }
    }
    return rivals;
}

struct reuse reuse_sampler_result(const struct reuse_sampler *sampler, size_t number)
{
    const struct tally *users = sampler->at[number].users;
    struct reuse reuse = sampler->at[number].sums;
    if (!reuse.samples)
        return reuse;
    struct tally *rivals = sum_rivals(sampler, number, &reuse.own_lines);
    for (size_t i = 0; i < rivals->count; i++) {
        const int64_t *rival = tally_values(rivals, i), *user = tally_key(users, (size_t)rival[RIVAL_USER]);
        if (rival[RIVAL_LINES] > reuse.rival.lines)
            reuse.rival = (struct line_user){rival[RIVAL_LINES], user[USER_PC],
                                             tally_values(users, (size_t)rival[RIVAL_USER])[USER_SEQ],
                                             .object = (size_t)user[USER_OBJECT]};
    }
    tally_destroy(rivals);
    int64_t *means[] = {&reuse.lines,     &reuse.set_lines,       &reuse.set_own_lines, &reuse.sets,
                        &reuse.own_lines, &reuse.ever_used_bytes, &reuse.rival.lines};
    for (size_t i = 0; i < COUNT_OF(means); i++)
        *means[i] = scale_count((struct scale){1, reuse.samples}, *means[i]);
    return reuse;
}
