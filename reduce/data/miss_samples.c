#include "reduce/data/miss_samples.h"
#include "reduce/data/bus.h"
#include "reduce/data/requests.h"
#include <stdlib.h>

enum { SAMPLES_PER_GROUP = 32, ADDRESS_INSTRUCTIONS = 16, NODE_INSTRUCTIONS = 256 };

struct reading {
    struct analysis *analysis;
    const struct machine *machine;
    struct miss_groups *groups;
    struct bus_use *bus;
    int64_t cold_starts, *site_cold_starts;
};

/* A load hits if one just before it, as of a node's key, has waited for the line. */
static bool needed_miss(struct analysis *analysis, int64_t row, size_t object)
{
    struct mfir *mfir = analysis->mfir;
    if (object_map_find_named(object_map_of(analysis), mfir_value(mfir, MFIR_RETIRED, row, INSN_DATA_ADDRESS),
                              mfir_value(mfir, MFIR_RETIRED, row, INSN_SEQ)) != object)
        return false;
    int64_t user = mfir_find(mfir, MFIR_RETIRED, INSN_SEQ, mfir_value(mfir, MFIR_RETIRED, row, INSN_LINE_USER));
    return caches_missed(mfir_value(mfir, MFIR_RETIRED, row, INSN_LEVEL)) ||
           (user != MFIR_NULL && row - user <= NODE_INSTRUCTIONS);
}

/* Searches the nearest instructions from which a load's address is computed, also through a spill. */
static bool address_needs_miss(struct analysis *analysis, int64_t row, size_t object)
{
    struct mfir *mfir = analysis->mfir;
    int64_t rows[ADDRESS_INSTRUCTIONS] = {row};
    for (size_t next = 0, count = 1; next < count; next++) {
        if (next && needed_miss(analysis, rows[next], object))
            return true;
        for (int column = INSN_PRODUCER1; column <= (next ? INSN_STORE_PRODUCER : INSN_PRODUCER4); column++) {
            int64_t seq = mfir_value(mfir, MFIR_RETIRED, rows[next], column);
            int64_t producer = count < ADDRESS_INSTRUCTIONS ? mfir_find(mfir, MFIR_RETIRED, INSN_SEQ, seq) : MFIR_NULL;
            if (producer != MFIR_NULL)
                rows[count++] = producer;
        }
    }
    return false;
}

static void add_to_group(struct reading *reading, const struct miss_sample *sample, int64_t request,
                         struct miss_group *group)
{
    struct mfir *mfir = reading->analysis->mfir;
    struct miss_samples *samples = &group->samples;
    int64_t class = mfir_value(mfir, MFIR_REQUESTS, request, REQUESTS_MISS_CLASS);
    if (!group->store && samples->row_count < WALK_SAMPLES && samples->count % 2 == 0)
        samples->rows[samples->row_count++] = sample->row;
    samples->count++;
    if (class >= 0 && class < MISS_COUNT)
        samples->classes[class]++;
    samples->evicted += mfir_value(mfir, MFIR_REQUESTS, request, REQUESTS_EVICTOR_PC) != MFIR_NULL;
    if (2 * group->costs.holding[BOUND_MISPREDICT] >= group->costs.cycles)
        samples->dependent += address_needs_miss(reading->analysis, sample->row, group->object);
    if (group->missed < DATA_CACHES || !reading->machine->dram.burst_ps)
        return;
    if (!reading->bus)
        reading->bus = bus_use_create(reading->analysis, reading->machine);
    samples->bus_busy += (bus_use_at(reading->bus, sample->cycle) - samples->bus_busy) / (double)samples->count;
}

/* `group` may be null. */
static void read_sample(struct reading *reading, const struct miss_sample *sample, struct miss_group *group)
{
    struct mfir *mfir = reading->analysis->mfir;
    const struct miss_site *site = &reading->groups->misses->sites[sample->site];
    int64_t flow = site->store ? mfir_value(mfir, MFIR_DRAINS, mfir_find(mfir, MFIR_DRAINS, DRAINS_SEQ, sample->seq),
                                            DRAINS_REQUEST)
                               : mfir_value(mfir, MFIR_RETIRED, sample->row, INSN_REQUEST);
    int64_t request = request_in_last_cache(mfir, flow, site->missed);
    if (mfir_value(mfir, MFIR_REQUESTS, request, REQUESTS_MISS_CLASS) == MISS_COLD_START) {
        reading->cold_starts++;
        if (++reading->site_cold_starts[sample->site] > reading->site_cold_starts[reading->groups->cold_start_site])
            reading->groups->cold_start_site = sample->site;
    }
    if (!group)
        return;
    add_to_group(reading, sample, request, group);
    if (site->pc == group->pc && group->samples.count <= SAMPLES_PER_GROUP / 2)
        group->samples.seq = sample->seq;
}

/* Only some of a large group's samples are read, unless all are needed to measure a cold start. */
void miss_samples_read(struct analysis *analysis, const struct machine *machine, struct miss_groups *groups)
{
    const struct critical_misses *misses = groups->misses;
    struct reading reading = {analysis, machine, groups,
                              .site_cold_starts = xcalloc(misses->site_count, sizeof *reading.site_cold_starts)};
    bool read_all = mfir_find(analysis->mfir, MFIR_REQUESTS, REQUESTS_MISS_CLASS, MISS_COLD_START) != MFIR_NULL;
    int64_t met_cycles[MOST_MISS_GROUPS] = {0};
    for (size_t i = misses->sample_count; i--;) {
        size_t number = groups->of_site[misses->samples[i].site];
        struct miss_group *group = number == NO_GROUP ? NULL : &groups->at[number];
        if (group)
            met_cycles[number] += misses->cycles / (int64_t)misses->sample_count;
        if (read_all || (group && SAMPLES_PER_GROUP * met_cycles[number] >= group->samples.count * group->costs.cycles))
            read_sample(&reading, &misses->samples[i], group);
    }
    if (reading.cold_starts)
        groups->cold_start_cycles =
            scale_count((struct scale){reading.cold_starts, (int64_t)misses->sample_count}, misses->cycles);
    free(reading.site_cold_starts);
    free(reading.bus);
}
