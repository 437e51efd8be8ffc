#include "reduce/whatif/caution.h"
#include "common/alloc.h"
#include "common/json.h"
#include "common/number.h"
#include <string.h>

/* The thresholds are empirical: about where errors of over 10% begin. tests/bench/cautions.py scores them. */
#define NOTABLE_SHARE 0.05
#define BUSY_DRAM_SHARE 0.8
#define STARVED_SHARE 0.2
#define MANY_INSTRUCTION_MISSES 0.5
#define MANY_DRAM_READS 3.0
#define ROW_LOCALITY_SHARE 0.5
enum { INSTRUCTIONS_A_SQUASH = 10000 };

struct question {
    const struct run_traits *run;
    const struct machine *was, *now;
    double cycles_ratio, dram_share;
};

static bool saturates_dram(const struct question *q)
{
    return q->cycles_ratio < 1 - NOTABLE_SHARE && q->dram_share > BUSY_DRAM_SHARE;
}

static bool still_runs_ahead(const struct question *q)
{
    bool never_misses = q->now->ideal.l1i && !q->now->ideal.to_pc;
    return q->was->fetch.ftq && !never_misses;
}

static bool frees_run_ahead(const struct question *q)
{
    return still_runs_ahead(q) && q->now->ideal.branch && !q->was->ideal.branch &&
           (double)q->run->totals.fetch_wait_cycles > STARVED_SHARE * (double)q->run->cycles;
}

static bool retimes_run_ahead(const struct question *q)
{
    const struct machine *was = q->was, *now = q->now;
    return still_runs_ahead(q) && q->run->instruction_miss_load > MANY_INSTRUCTION_MISSES &&
           (now->core.width != was->core.width || now->l2.latency + now->l2.link != was->l2.latency + was->l2.link ||
            now->llc.latency + now->llc.link != was->llc.latency + was->llc.link);
}

static bool relieves_dram_of_instructions(const struct question *q)
{
    return q->now->ideal.l1i && !q->was->ideal.l1i && q->run->instruction_dram_load > MANY_INSTRUCTION_MISSES;
}

static bool has_prefetcher(const struct question *q)
{
    return strcmp(q->was->l1d.prefetcher, "none") != 0 || strcmp(q->was->l2.prefetcher, "none") != 0 ||
           strcmp(q->was->llc.prefetcher, "none") != 0;
}

static bool wrong_path_prefetches(const struct question *q)
{
    const struct graph_totals *totals = &q->run->totals;
    return (double)totals->spared_cycles > NOTABLE_SHARE * (double)(totals->spared_cycles + totals->load_cycles);
}

static bool trains_store_sets(const struct question *q)
{
    return q->run->memory_order_squashes * INSTRUCTIONS_A_SQUASH > q->run->instructions;
}

static bool loses_row_hits(const struct question *q)
{
    return q->cycles_ratio > 1 + 2 * NOTABLE_SHARE && q->run->data_dram_load > MANY_DRAM_READS &&
           q->run->row_hit_share > ROW_LOCALITY_SHARE;
}

static const struct {
    bool (*applies)(const struct question *q);
    struct caution caution;
} rules[] = {
    {saturates_dram, {"dram-bandwidth", "the gain needs most of DRAM's bandwidth, which replay only estimates"}},
    {frees_run_ahead,
     {"run-ahead", "with fewer mispredictions, fetch would run ahead and overlap this run's instruction misses, which "
                   "replay leaves out"}},
    {retimes_run_ahead,
     {"hidden-misses",
      "fetch runs ahead to hide this run's instruction misses, and replay cannot tell how much of them "
      "another width or latency hides"}},
    {relieves_dram_of_instructions,
     {"shared-dram", "this run's instruction misses reach DRAM, and replay cannot tell how much they delay its loads"}},
    {has_prefetcher,
     {"prefetcher",
      "this machine prefetches, and replay cannot tell which prefetches a change would make early or late"}},
    {wrong_path_prefetches,
     {"wrong-path", "wrong-path loads prefetch for the right path in this run, and replay cannot tell how a change of "
                    "the window or the MSHRs alters that"}},
    {trains_store_sets,
     {"store-sets", "loads often overtake their stores in this run, and any change of timing can alter what the "
                    "dependence predictor learns"}},
    {loses_row_hits,
     {"dram-rows", "this run's overlapping misses share DRAM rows, and replay keeps those hits however far apart the "
                   "change moves the misses"}},
};

/* Those on wrong paths train the predictor too. */
static int64_t count_memory_order_squashes(struct mfir *mfir)
{
    int64_t count = 0;
    struct mfir_scan scan;
    for (mfir_scan_begin(&scan, mfir, MFIR_SQUASHES, MFIR_COLUMN(SQUASHES_CAUSE)); mfir_scan_next(&scan);)
        for (size_t i = 0; i < scan.rows; i++)
            count += scan.column[SQUASHES_CAUSE][i] == SQUASH_MEMORY_ORDER;
    mfir_scan_end(&scan);
    return count;
}

struct run_traits caution_survey(struct mfir *mfir, const struct graph *graph, const struct machine *recorded)
{
    const struct mfir_info *info = mfir_info(mfir);
    int64_t instruction = 0, instruction_dram = 0, data_dram = 0, row_hits = 0, rows = 0;
    struct mfir_scan scan;
    mfir_scan_begin(&scan, mfir, MFIR_REQUESTS,
                    MFIR_COLUMN(REQUESTS_CACHE) | MFIR_COLUMN(REQUESTS_LEVEL) | MFIR_COLUMN(REQUESTS_ROW) |
                        MFIR_COLUMN(REQUESTS_START) | MFIR_COLUMN(REQUESTS_END));
    while (mfir_scan_next(&scan)) {
        const int64_t *const *column = scan.column;
        for (size_t i = 0; i < scan.rows; i++) {
            int64_t cycles = min_i64(column[REQUESTS_END][i], info->end_cycle) -
                             max_i64(column[REQUESTS_START][i], info->start_cycle);
            if (cycles <= 0)
                continue;
            int64_t dram_cycles = column[REQUESTS_LEVEL][i] == LEVEL_DRAM ? cycles : 0;
            instruction += column[REQUESTS_CACHE][i] == LEVEL_L1I ? cycles : 0;
            instruction_dram += column[REQUESTS_CACHE][i] == LEVEL_L1I ? dram_cycles : 0;
            data_dram += column[REQUESTS_CACHE][i] == LEVEL_L1D ? dram_cycles : 0;
            row_hits += column[REQUESTS_ROW][i] == ROW_HIT;
            rows += column[REQUESTS_ROW][i] != MFIR_NULL;
        }
    }
    mfir_scan_end(&scan);
    int64_t cycles = max_i64(info->end_cycle - info->start_cycle, 1);
    return (struct run_traits){.machine = recorded,
                               .cycles = cycles,
                               .instructions = mfir_rows(mfir, MFIR_RETIRED),
                               .memory_order_squashes = count_memory_order_squashes(mfir),
                               .totals = graph_totals(graph),
                               .instruction_miss_load = (double)instruction / (double)cycles,
                               .instruction_dram_load = (double)instruction_dram / (double)cycles,
                               .data_dram_load = (double)data_dram / (double)cycles,
                               .row_hit_share = (double)row_hits / (double)max_i64(rows, 1)};
}

static bool is_unchanged(const struct machine *was, const struct machine *now)
{
    json_t *before = machine_to_json(was), *after = machine_to_json(now);
    bool same = json_equal(before, after);
    json_decref(before);
    json_decref(after);
    return same;
}

const struct caution *caution_find(const struct run_traits *run, const struct machine *changed,
                                   int64_t predicted_cycles, double dram_cycles)
{
    struct question q = {run, run->machine, changed, (double)predicted_cycles / (double)run->cycles,
                         dram_cycles / (double)max_i64(predicted_cycles, 1)};
    if (is_unchanged(q.was, q.now))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].applies(&q))
            return &rules[i].caution;
    return NULL;
}

const char *caution_text(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (!strcmp(rules[i].caution.name, name))
            return rules[i].caution.text;
    return NULL;
}
