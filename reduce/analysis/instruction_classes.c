#include "reduce/analysis/instruction_classes.h"

/* A phase shorter than STALL_CYCLES is the pipeline at work, not a stall. */
enum { STALL_CYCLES = 8, NEAR_SQUASH_CYCLES = 50 };

const struct class_traits class_traits[CLASS_COUNT] = {
    [CLASS_RETIRING] = {"retiring", false, -1},
    [CLASS_FRONTEND] = {"frontend", false, INSN_FETCH_WAIT},
    [CLASS_MEMORY] = {"backend-memory", false, INSN_UNIT},
    [CLASS_DEPENDENCY] = {"backend-core/iq-wait/dependency", true, INSN_READY},
    [CLASS_STRUCTURAL] = {"backend-core/iq-wait/structural", true, INSN_READY},
    [CLASS_IQ_UNKNOWN] = {"backend-core/iq-wait/unknown", true, -1},
    [CLASS_CASCADE] = {"backend-core/rob-drain/cascade", true, INSN_READY},
    [CLASS_BANDWIDTH] = {"backend-core/rob-drain/bandwidth", true, INSN_READY},
    [CLASS_EXECUTE] = {"backend-core/execute", true, INSN_READY},
};

struct classifier {
    const struct analysis *analysis;
    struct class_counts *counts;
    int64_t last_commit, commit_resumed; /* the latter: the last commit that followed a cycle without one */
    struct interval near_squash;
};

static enum instruction_class classify(const struct classifier *classifier, const struct mfir_scan *scan, size_t i,
                                       const int64_t *phases)
{
    struct stage_cycles at = stage_cycles_at(scan, i);
    enum phase phase = phases_largest(phases);
    int64_t fetch_wait = scan->column[INSN_FETCH_WAIT][i], ready = scan->column[INSN_READY][i];
    if (max_i64(fetch_wait, phases[phase]) < STALL_CYCLES)
        return CLASS_RETIRING;
    if (fetch_wait > phases[phase])
        return CLASS_FRONTEND;
    if (phase == PHASE_IQ_WAIT)
        return ready == MFIR_NULL                       ? CLASS_IQ_UNKNOWN
               : 2 * (at.issue - ready) > phases[phase] ? CLASS_STRUCTURAL
                                                        : CLASS_DEPENDENCY;
    if (phase == PHASE_ROB_DRAIN)
        return classifier->commit_resumed > at.commit - phases[phase] ? CLASS_CASCADE : CLASS_BANDWIDTH;
    return phase == PHASE_MEMORY ? CLASS_MEMORY : CLASS_EXECUTE;
}

static void note_squash(struct classifier *classifier, int64_t cycle)
{
    struct interval near = {cycle, cycle + NEAR_SQUASH_CYCLES};
    struct interval added = {max_i64(cycle, classifier->near_squash.to), near.to};
    classifier->counts->cycles_near_squash += interval_length(interval_clip(added, classifier->analysis->window));
    classifier->near_squash = near;
}

static void classify_chunk(struct classifier *classifier, const struct mfir_scan *scan)
{
    struct class_counts *counts = classifier->counts;
    for (size_t i = 0; i < scan->rows; i++) {
        struct stage_cycles at = stage_cycles_at(scan, i);
        if (at.commit > classifier->last_commit + 1)
            classifier->commit_resumed = at.commit;
        counts->commit_cycles +=
            at.commit > classifier->last_commit && interval_holds(classifier->analysis->window, at.commit);
        classifier->last_commit = at.commit;
        if (scan->column[INSN_EDGE][i] != 1) {
            int64_t phases[PHASE_COUNT];
            phases_measure(classifier->analysis->info, at, phases);
            enum instruction_class kind = classify(classifier, scan, i, phases);
            counts->retired[kind]++;
            if (class_traits[kind].backend_core) {
                counts->core_near_squash += interval_holds(classifier->near_squash, at.dispatch);
                counts->core_drain_cycles += phases[PHASE_ROB_DRAIN];
                counts->core_execute_cycles += phases[PHASE_EXECUTE] + phases[PHASE_MEMORY];
            }
        }
        if (scan->column[INSN_MISPREDICT][i] > SQUASH_NONE)
            note_squash(classifier, at.issue + 1);
    }
}

bool instruction_classes_count(struct analysis *analysis, struct table *table, struct class_counts *counts)
{
    if (analysis_lacks(analysis, table, MFIR_RETIRED, PHASE_COLUMNS & ~MFIR_COLUMN(INSN_UNIT)))
        return false;
    *counts = (struct class_counts){0};
    struct classifier classifier = {analysis, counts, MFIR_NULL, MFIR_NULL, {0, 0}};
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
            counts->squashed[squash_or_unknown(scan.column[INSN_SQUASH_CAUSE][i])] += scan.column[INSN_EDGE][i] != 1;
    mfir_scan_end(&scan);
    return true;
}

void class_counts_add(struct class_counts *sum, const struct class_counts *part, int64_t weight)
{
    for (int kind = 0; kind < CLASS_COUNT; kind++)
        sum->retired[kind] += weight * part->retired[kind];
    for (int cause = 0; cause < SQUASH_COUNT; cause++)
        sum->squashed[cause] += weight * part->squashed[cause];
    sum->core_near_squash += weight * part->core_near_squash;
    sum->core_drain_cycles += weight * part->core_drain_cycles;
    sum->core_execute_cycles += weight * part->core_execute_cycles;
    sum->cycles_near_squash += weight * part->cycles_near_squash;
    sum->commit_cycles += weight * part->commit_cycles;
}
