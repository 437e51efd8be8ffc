/* Top-down analysis that counts instructions rather than slots, and the cost of misprediction by both measures. */
#include "reduce/modules/causes.h"
#include "reduce/modules/epochs.h"
#include "reduce/modules/figures.h"
#include "reduce/modules/slots.h"
#include "reduce/modules/tree.h"
#include <stdlib.h>

/* A phase shorter than STALL_CYCLES is the pipeline at work, not a stall. */
enum { STALL_CYCLES = 8, NEAR_SQUASH_CYCLES = 50 };

/* clang-format off */
#define CLASSES(X) \
    X(RETIRING, "retiring") X(FRONTEND, "frontend") X(MEMORY, "backend-memory") \
    X(DEPENDENCY, "backend-core/iq-wait/dependency") X(STRUCTURAL, "backend-core/iq-wait/structural") \
    X(IQ_UNKNOWN, "backend-core/iq-wait/unknown") X(CASCADE, "backend-core/rob-drain/cascade") \
    X(BANDWIDTH, "backend-core/rob-drain/bandwidth") X(EXECUTE, "backend-core/execute")
/* The counters of the pass: the classes, the squashed instructions by cause, and then the rest. */
enum {
    CLASSES(WORD_CONSTANT) SQUASHED,
    CORE_NEAR_SQUASH = SQUASHED + SQUASH_COUNT, CORE_DRAIN_CYCLES, CORE_EXECUTE_CYCLES, CYCLES_NEAR_SQUASH,
    COMMIT_CYCLES, COUNTERS
};
/* clang-format on */

struct classifier {
    const struct analysis *analysis;
    int64_t *counters;
    int64_t last_commit, commit_resumed; /* the latter: the last commit that followed a cycle without one */
    struct interval near_squash;
};

static int classify(const struct classifier *classifier, const struct mfir_scan *scan, size_t i, const int64_t *phases)
{
    struct stage_cycles at = stage_cycles_at(scan, i);
    enum phase phase = phases_largest(phases);
    int64_t fetch_wait = scan->column[INSN_FETCH_WAIT][i], ready = scan->column[INSN_READY][i];
    if (max_i64(fetch_wait, phases[phase]) < STALL_CYCLES)
        return RETIRING;
    if (fetch_wait > phases[phase])
        return FRONTEND;
    if (phase == PHASE_IQ_WAIT)
        return ready == MFIR_NULL ? IQ_UNKNOWN : 2 * (at.issue - ready) > phases[phase] ? STRUCTURAL : DEPENDENCY;
    if (phase == PHASE_ROB_DRAIN)
        return classifier->commit_resumed > at.commit - phases[phase] ? CASCADE : BANDWIDTH;
    return phase == PHASE_MEMORY ? MEMORY : EXECUTE;
}

static void note_squash(struct classifier *classifier, int64_t cycle)
{
    struct interval near = {cycle, cycle + NEAR_SQUASH_CYCLES};
    struct interval added = {max_i64(cycle, classifier->near_squash.to), near.to};
    classifier->counters[CYCLES_NEAR_SQUASH] += interval_length(interval_clip(added, classifier->analysis->window));
    classifier->near_squash = near;
}

static void classify_chunk(struct classifier *classifier, const struct mfir_scan *scan)
{
    int64_t *counters = classifier->counters;
    for (size_t i = 0; i < scan->rows; i++) {
        struct stage_cycles at = stage_cycles_at(scan, i);
        if (at.commit > classifier->last_commit + 1)
            classifier->commit_resumed = at.commit;
        counters[COMMIT_CYCLES] +=
            at.commit > classifier->last_commit && interval_holds(classifier->analysis->window, at.commit);
        classifier->last_commit = at.commit;
        if (scan->column[INSN_EDGE][i] != 1) {
            int64_t phases[PHASE_COUNT];
            phases_measure(classifier->analysis->info, at, phases);
            int kind = classify(classifier, scan, i, phases);
            counters[kind]++;
            if (kind > MEMORY) {
                counters[CORE_NEAR_SQUASH] += interval_holds(classifier->near_squash, at.dispatch);
                counters[CORE_DRAIN_CYCLES] += phases[PHASE_ROB_DRAIN];
                counters[CORE_EXECUTE_CYCLES] += phases[PHASE_EXECUTE] + phases[PHASE_MEMORY];
            }
        }
        if (scan->column[INSN_MISPREDICT][i] > SQUASH_NONE)
            note_squash(classifier, at.issue + 1);
    }
}

static struct tally *classify_all(struct analysis *analysis)
{
    struct tally *tally = tally_create(1, COUNTERS);
    struct classifier classifier = {analysis, TALLY(tally, 0), MFIR_NULL, MFIR_NULL, {0, 0}};
    struct mfir_scan scan;
    mfir_scan_begin(&scan, analysis->mfir, MFIR_RETIRED,
                    PHASE_COLUMNS | MFIR_COLUMN(INSN_EDGE) | MFIR_COLUMN(INSN_READY) | MFIR_COLUMN(INSN_FETCH_WAIT) |
                        MFIR_COLUMN(INSN_MISPREDICT));
    while (mfir_scan_next(&scan))
        classify_chunk(&classifier, &scan);
    mfir_scan_end(&scan);
    mfir_scan_begin(&scan, analysis->mfir, MFIR_SQUASHED, MFIR_COLUMN(INSN_EDGE) | MFIR_COLUMN(INSN_SQUASH_CAUSE));
    while (mfir_scan_next(&scan))
        for (size_t i = 0; i < scan.rows; i++)
            classifier.counters[SQUASHED + leaf_of_squash(scan.column[INSN_SQUASH_CAUSE][i]) - LEAF_SQUASHED] +=
                scan.column[INSN_EDGE][i] != 1;
    mfir_scan_end(&scan);
    return tally;
}

static bool lacks_phases(const struct analysis *analysis, struct table *table)
{
    return analysis_lacks(analysis, table, MFIR_RETIRED, PHASE_COLUMNS & ~MFIR_COLUMN(INSN_UNIT));
}

static bool run_tree(struct analysis *analysis, struct table *table, struct error *err)
{
    static const char *const paths[] = {CLASSES(WORD_NAME)};
    (void)err;
    if (lacks_phases(analysis, table))
        return true;
    const int64_t *counters = tally_values(analysis_run_pass(analysis, classify_all), 0);
    tree_add(table, paths[RETIRING], counters[RETIRING]);
    for (int cause = SQUASH_CONDITIONAL; cause < SQUASH_COUNT && analysis->info->wrong_path; cause++) {
        char *path = xformat("bad-speculation/%s", vocabulary_name(&squash_words, cause));
        if (counters[SQUASHED + cause] || cause == SQUASH_CONDITIONAL)
            tree_add(table, path, counters[SQUASHED + cause]);
        free(path);
    }
    for (int kind = FRONTEND; kind < SQUASHED; kind++) {
        int needed = kind == FRONTEND ? INSN_FETCH_WAIT : kind == MEMORY ? INSN_UNIT : INSN_READY;
        if (counters[kind] || (kind != IQ_UNKNOWN && mfir_has(analysis->mfir, MFIR_RETIRED, needed)))
            tree_add(table, paths[kind], counters[kind]);
    }
    tree_finish(table);
    return true;
}

static const struct table_column tree_columns[] = {
    {"level", CELL_INTEGER, "depth in the tree, from 1"},
    {"node", CELL_TEXT, "path of the node"},
    {"instructions", CELL_INTEGER, "dispatched instructions"},
    {"share", CELL_SHARE, "of those that retired or were squashed"},
};

MODULE(tma_instructions, tree_columns, 0, run_tree, "top-down analysis of instructions, each by its longest phase");

static int64_t sum(const int64_t *counters, int first, int last)
{
    int64_t total = 0;
    for (int i = first; i <= last; i++)
        total += counters[i];
    return total;
}

static void add_instruction_figures(const struct analysis *analysis, const int64_t *counters, struct table *table)
{
    int64_t retired = sum(counters, RETIRING, EXECUTE), core = sum(counters, DEPENDENCY, EXECUTE);
    int64_t all = retired + sum(counters, SQUASHED, SQUASHED + SQUASH_COUNT - 1);
    int64_t wrong = sum(counters, SQUASHED + SQUASH_CONDITIONAL, SQUASHED + SQUASH_BTB);
    int64_t near = counters[CORE_NEAR_SQUASH], cycles = interval_length(analysis->window);
    bool known = analysis->info->wrong_path;
    figure_add(table, "wrong_path_instructions", cell_if(known, cell_share(wrong, all)), BASIS_MEASURED,
               "dispatched instructions that were on the wrong path");
    figure_add(table, "productive_fraction", cell_if(known, cell_share(retired, all)), BASIS_MEASURED,
               "dispatched instructions that retired");
    figure_add(table, "zero_commit_cycles", cell_share(cycles - counters[COMMIT_CYCLES], cycles), BASIS_MEASURED,
               "cycles in which nothing retired");
    figure_add(table, "backend_amplification", cell_ratio(counters[CORE_DRAIN_CYCLES], counters[CORE_EXECUTE_CYCLES]),
               BASIS_MEASURED, "backend-core instructions: cycles waiting to retire over cycles executing");
    figure_add(table, "core_near_squash", cell_share(near, core), BASIS_CORRELATION,
               "backend-core instructions dispatched within 50 cycles after a squash");
    figure_add(table, "core_near_squash_by_chance", cell_share(counters[CYCLES_NEAR_SQUASH], cycles), BASIS_CORRELATION,
               "cycles that lie that near: what independence would give");
    figure_add(table, "reattributed_cost", cell_if(known, cell_share(wrong + near, all)), BASIS_CORRELATION,
               "instructions on the wrong path, or backend-core and near a squash");
    figure_add(table, "tma_underestimate", cell_if(known, cell_ratio(near, wrong)), BASIS_CORRELATION,
               "what that adds, as a multiple of the wrong path");
}

static bool run_cost(struct analysis *analysis, struct table *table, struct error *err)
{
    if (lacks_phases(analysis, table) || epochs_lacking(analysis, table))
        return true;
    const struct table *tma = analysis_table(analysis, "tma", err);
    if (!tma)
        return false;
    figure_add(table, "bad_speculation_slots", table_lookup(tma, "node", "bad-speculation", "share"), BASIS_MEASURED,
               "dispatch slots, as tma has them");
    add_instruction_figures(analysis, tally_values(analysis_run_pass(analysis, classify_all), 0), table);
    int64_t by_cause[CAUSE_COUNT];
    critical_path_by_cause(analysis, by_cause);
    figure_add(table, "critical_path_cost", cell_share(by_cause[CAUSE_MISPREDICT], interval_length(analysis->window)),
               BASIS_CAUSAL, "cycles of the critical path that are redirect and refill");
    path_note_inference(analysis, table);
    return true;
}

static const struct table_column cost_columns[] = FIGURE_COLUMNS;

MODULE(mispredict_cost, cost_columns, 0, run_cost,
       "the cost of misprediction by slots, by closeness to a squash and by the critical path");
