/* Keeps regions in one pass, though they can be chosen only at the end.
 *
 * Every interval is profiled. The thread is also divided into stretches of equal length, each a lead, which is as long
 * as a region's warming, and then some candidate intervals. At first every stretch is encoded, then ever fewer, and
 * also one that follows a stretch unlike all that are held. When too many are held, the one that is most like another
 * is dropped. In the end, an interval can be a region if it is held together with its lead. */
#include "sim/recording/keeper.h"
#include "sim/regions/sampler.h"
#include <inttypes.h>
#include <math.h>

enum {
    CANDIDATE_INSTRUCTIONS = 10000000, /* at least so many follow a stretch's lead */
    NOTED_CANDIDATES = 32,             /* of each held stretch, since a long run's sample has few of them */
    STRETCHES_AT_EACH_RATE = 20,       /* of the first so many all are encoded, of the next every second, and so on */
    HELD_STRETCHES = 32,
    HELD_BYTES = 256 << 20,
};
/* Two stretches are unlike if the square of their distance is over this share of the sum of their own squares. */
#define UNLIKE 0.2

struct stretch {
    uint64_t number;
    struct point sum; /* of its candidates */
    uint64_t candidates;
    struct interval noted[NOTED_CANDIDATES];
    size_t noted_count;
};

struct region_keeper {
    struct keeper keeper;
    struct sampler sampler;
    uint64_t lead, length;                        /* a stretch's, in instructions */
    uint64_t lead_intervals, candidate_intervals; /* the tail follows them */
    struct stretch current, *held;
    size_t held_count, held_capacity;
    bool keeps;
    uint64_t next_due, due_count, unlike_count;
    struct ranges spans; /* at the end */
    uint64_t instructions;
};

static uint64_t divide_up(uint64_t a, uint64_t b)
{
    return (a + b - 1) / b;
}

static void note_interval(void *context, const struct interval *interval)
{
    struct region_keeper *regions = context;
    struct stretch *stretch = &regions->current;
    uint64_t first = stretch->number * (regions->length / regions->sampler.length) + regions->lead_intervals;
    if (interval->number < first || interval->number - first >= regions->candidate_intervals)
        return;
    for (size_t i = 0; i < TIME_DIMENSION; i++)
        stretch->sum.at[i] += interval->point.at[i];
    if (stretch->candidates++ % divide_up(regions->candidate_intervals, NOTED_CANDIDATES) == 0)
        stretch->noted[stretch->noted_count++] = *interval;
}

static struct point mean_of(const struct stretch *stretch)
{
    struct point mean = {{0}};
    for (size_t i = 0; i < TIME_DIMENSION && stretch->candidates; i++)
        mean.at[i] = stretch->sum.at[i] / (double)stretch->candidates;
    return mean;
}

static bool is_unlike_all_held(const struct region_keeper *regions)
{
    const struct point origin = {{0}}, mean = mean_of(&regions->current);
    for (size_t i = 0; i < regions->held_count; i++) {
        struct point other = mean_of(&regions->held[i]);
        if (cluster_squared_distance(&mean, &other) <=
            UNLIKE * (cluster_squared_distance(&mean, &origin) + cluster_squared_distance(&other, &origin)))
            return false;
    }
    return true;
}

/* Never the first, whose lead has the program's start, nor the last, which may not be in the file yet. */
static size_t find_most_redundant(const struct region_keeper *regions)
{
    size_t count = regions->held_count, found = 1;
    struct point *means = xcalloc(count, sizeof *means);
    for (size_t i = 0; i < count; i++) {
        means[i] = mean_of(&regions->held[i]);
        projection_place(&means[i], regions->held[i].number, regions->current.number + 1);
    }
    double least = INFINITY;
    for (size_t i = 1; i + 1 < count; i++) {
        for (size_t k = 0; k < count; k++) {
            double distance = k == i ? INFINITY : cluster_squared_distance(&means[i], &means[k]);
            if (distance < least) {
                least = distance;
                found = i;
            }
        }
    }
    free(means);
    return found;
}

/* A stretch has the steps that start in it, so the last chunk of the one before may reach a little way in. */
static void drop_unheld(const struct region_keeper *regions)
{
    struct ranges positions = {0};
    for (size_t i = 0; i < regions->held_count; i++) {
        uint64_t start = regions->held[i].number * regions->length;
        bool follows_held = !i || regions->held[i - 1].number + 1 == regions->held[i].number;
        ranges_add(&positions, (struct recorded_range){start + (follows_held ? 0 : BLOCK_LIMIT_INSTRUCTIONS - 1),
                                                       start + regions->length});
    }
    part_file_keep_chunks(regions->keeper.context->file, regions->keeper.thread, &positions);
    ranges_release(&positions);
}

static bool holds_too_much(const struct region_keeper *regions)
{
    const struct keeper_context *context = regions->keeper.context;
    size_t most = context->cut.most_regions;
    return regions->held_count > max_u64(HELD_STRETCHES, 2 * most) ||
           (regions->held_count > most + 1 && context->file->live_bytes > HELD_BYTES);
}

static void hold_current(struct region_keeper *regions)
{
    ARRAY_RESERVE(regions->held, regions->held_capacity, regions->held_count + 1);
    regions->held[regions->held_count++] = regions->current;
    while (holds_too_much(regions)) {
        struct stretch *dropped = &regions->held[find_most_redundant(regions)];
        memmove(dropped, dropped + 1, (size_t)(regions->held + --regions->held_count - dropped) * sizeof *dropped);
        drop_unheld(regions);
    }
}

/* The rate falls with the work of all threads. The gaps vary, so as not to keep step with a program's own period. */
static void begin_stretch(struct region_keeper *regions, uint64_t number, uint64_t clock)
{
    if (regions->keeps)
        hold_current(regions);
    bool is_due = number >= regions->next_due;
    bool is_unlike = !is_due && regions->unlike_count < regions->due_count && is_unlike_all_held(regions);
    regions->keeps = is_due || is_unlike;
    regions->due_count += is_due;
    regions->unlike_count += is_unlike;
    if (regions->keeps) {
        uint64_t at_each_rate = max_u64(STRETCHES_AT_EACH_RATE, regions->keeper.context->cut.most_regions);
        uint64_t gap = clock / regions->length / at_each_rate, seed = number;
        regions->next_due = number + 1 + gap / 2 + random_next(&seed) % (gap + 1);
    }
    regions->current = (struct stretch){.number = number};
}

static struct keeper_decision decide(struct keeper *keeper, struct keeper_step step)
{
    struct region_keeper *regions = (struct region_keeper *)keeper;
    uint64_t number = step.position / regions->length;
    bool begins = number != regions->current.number;
    if (begins)
        begin_stretch(regions, number, step.clock);
    sampler_add(&regions->sampler, step.position, step.block->signs, step.block->instructions);
    uint64_t until = min_u64(sampler_boundary(&regions->sampler), (number + 1) * regions->length);
    return (struct keeper_decision){regions->keeps, begins, until};
}

static struct recorded_range needed_by(const struct region_keeper *regions, uint64_t interval)
{
    uint64_t start = interval * regions->sampler.length;
    return (struct recorded_range){start - min_u64(start, regions->lead),
                                   min_u64(start + regions->sampler.length + KEPT_TAIL, regions->instructions)};
}

static bool is_held(const void *context, uint64_t interval)
{
    const struct region_keeper *regions = context;
    return ranges_cover(&regions->spans, needed_by(regions, interval));
}

static json_t *choose(struct region_keeper *regions)
{
    const struct keeper_context *context = regions->keeper.context;
    for (const struct part *part = context->file->parts; part < context->file->parts + context->file->count; part++)
        if (part->kind == PART_CHUNK && part->thread == regions->keeper.thread)
            ranges_add(&regions->spans, part->positions);
    ranges_join(&regions->spans);
    struct interval *noted = xcalloc(regions->held_count + 1, sizeof regions->current.noted);
    struct eligibility eligibility = {is_held, regions, noted, 0};
    for (size_t i = 0; i <= regions->held_count; i++) {
        const struct stretch *stretch = i < regions->held_count ? &regions->held[i] : &regions->current;
        memcpy(noted + eligibility.other_count, stretch->noted, stretch->noted_count * sizeof *noted);
        eligibility.other_count += stretch->noted_count;
    }
    json_t *list = sampler_choose(&regions->sampler, regions->instructions, context->cut.most_regions, &eligibility);
    free(noted);
    return list;
}

static bool end(struct keeper *keeper, uint64_t instructions, bool is_busiest, struct error *err)
{
    struct region_keeper *regions = (struct region_keeper *)keeper;
    struct part_file *file = keeper->context->file;
    regions->instructions = instructions;
    json_t *list = is_busiest ? choose(regions) : json_array();
    struct ranges needed = {0};
    for (size_t i = 0; i < json_array_size(list); i++)
        ranges_add(&needed, needed_by(regions, (uint64_t)json_get_integer(json_array_get(list, i), "interval", 0)));
    /* A thread that is no longer than its regions could be is kept whole, so that it can be simulated whole. */
    if (is_busiest && divide_up(instructions, regions->sampler.length) <= keeper->context->cut.most_regions)
        ranges_add(&needed, (struct recorded_range){0, instructions});
    ranges_join(&needed);
    part_file_keep_chunks(file, keeper->thread, &needed);
    bool keeps = needed.count;
    if (keeps)
        part_file_append_json(file, PART_REGIONS, list);
    ranges_release(&needed);
    json_decref(list);
    return keeps || error_set(err, "thread %" PRIu32 " has no regions", keeper->thread);
}

static void destroy(struct keeper *keeper)
{
    struct region_keeper *regions = (struct region_keeper *)keeper;
    sampler_release(&regions->sampler);
    ranges_release(&regions->spans);
    free(regions->held);
    free(regions);
}

struct keeper *region_keeper_create(const struct keeper_context *context, uint32_t thread)
{
    static const struct keeper_ops ops = {decide, end, destroy};
    struct region_keeper *regions = xcalloc(1, sizeof *regions);
    uint64_t length = context->cut.instructions;
    regions->keeper = (struct keeper){&ops, context, thread, .projection = &regions->sampler.current};
    regions->sampler = (struct sampler){.length = length, .closed = note_interval, .context = regions};
    regions->lead = capped_sum(context->cut.warm, context->cut.warmup);
    regions->lead_intervals = divide_up(regions->lead + BLOCK_LIMIT_INSTRUCTIONS, length);
    regions->candidate_intervals = divide_up(max_u64(regions->lead / 3, CANDIDATE_INSTRUCTIONS), length);
    regions->length = (regions->lead_intervals + regions->candidate_intervals + divide_up(KEPT_TAIL, length)) * length;
    regions->keeps = true;
    return &regions->keeper;
}
