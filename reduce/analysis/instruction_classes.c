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

/* The micro-ops of one instruction so far. Each adds only the cycles after the older ones are written back, so that a
 * load and the operation on its value do not both count the miss. */
struct life {
    int64_t instructions; /* that it counts for in the window */
    int64_t phases[PHASE_COUNT];
    int64_t dispatch, writeback, commit;
    int64_t fetch_wait, port_wait;
    bool has_ready;
};

struct classifier {
    const struct analysis *analysis;
    struct class_counts *counts;
    struct life life;
    int64_t last_commit, commit_resumed; /* the latter: the last commit that followed a cycle without one */
    int64_t squash_cycle;                /* of the misprediction that ends `life`, or MFIR_NULL */
    struct interval near_squash;
};

static void life_extend(struct life *life, const struct mfir_info *info, const struct mfir_scan *scan, size_t i)
{
    struct stage_cycles at = stage_cycles_at(scan, i);
    int64_t ready = scan->column[INSN_READY][i], phases[PHASE_COUNT];
    if (life->commit == MFIR_NULL) {
        life->dispatch = at.dispatch;
        life->has_ready = ready != MFIR_NULL;
    } else {
        at.dispatch = max_i64(at.dispatch, life->writeback - info->min_issue_cycles);
        ready = max_i64(ready, life->writeback);
        at.issue = max_i64(at.issue, life->writeback);
        at.writeback = max_i64(at.writeback, life->writeback);
    }
    phases_measure(info, at, phases);
    life->phases[PHASE_ROB_DRAIN] = 0;
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        life->phases[phase] += phases[phase];
    life->instructions += scan->column[INSN_EDGE][i] == 1 ? 0 : scan_instructions(scan, i);
    life->fetch_wait += max_i64(scan->column[INSN_FETCH_WAIT][i], 0);
    life->port_wait += at.issue - ready;
    life->writeback = at.writeback;
    life->commit = at.commit;
}

static enum instruction_class classify(const struct life *life, int64_t commit_resumed)
{
    enum phase phase = phases_largest(life->phases);
    int64_t cycles = life->phases[phase];
    if (max_i64(life->fetch_wait, cycles) < STALL_CYCLES)
        return CLASS_RETIRING;
    if (life->fetch_wait > cycles)
        return CLASS_FRONTEND;
    if (phase == PHASE_IQ_WAIT)
        return !life->has_ready ? CLASS_IQ_UNKNOWN : 2 * life->port_wait > cycles ? CLASS_STRUCTURAL : CLASS_DEPENDENCY;
    if (phase == PHASE_ROB_DRAIN)
        return commit_resumed > life->commit - cycles ? CLASS_CASCADE : CLASS_BANDWIDTH;
    return phase == PHASE_MEMORY ? CLASS_MEMORY : CLASS_EXECUTE;
}

static void note_squash(struct classifier *classifier, int64_t cycle)
{
    struct interval near = {cycle, cycle + NEAR_SQUASH_CYCLES};
    struct interval added = {max_i64(cycle, classifier->near_squash.to), near.to};
    classifier->counts->cycles_near_squash += interval_length(interval_clip(added, classifier->analysis->window));
    classifier->near_squash = near;
}

static void end_life(struct classifier *classifier)
{
    const struct life *life = &classifier->life;
    struct class_counts *counts = classifier->counts;
    enum instruction_class kind = classify(life, classifier->commit_resumed);
    counts->retired[kind] += life->instructions;
    if (life->instructions && class_traits[kind].backend_core) {
        counts->core_near_squash += interval_holds(classifier->near_squash, life->dispatch) ? life->instructions : 0;
        counts->core_drain_cycles += life->phases[PHASE_ROB_DRAIN];
        counts->core_execute_cycles += life->phases[PHASE_EXECUTE] + life->phases[PHASE_MEMORY];
    }
    if (classifier->squash_cycle != MFIR_NULL)
        note_squash(classifier, classifier->squash_cycle);
    classifier->life = (struct life){.commit = MFIR_NULL};
}

static void classify_chunk(struct classifier *classifier, const struct mfir_scan *scan)
{
    for (size_t i = 0; i < scan->rows; i++) {
        if (scan_starts_instruction(scan, i))
            end_life(classifier);
        int64_t commit = scan->column[INSN_COMMIT][i];
        if (commit > classifier->last_commit + 1)
            classifier->commit_resumed = commit;
        classifier->counts->commit_cycles +=
            commit > classifier->last_commit && interval_holds(classifier->analysis->window, commit);
        classifier->last_commit = commit;
        life_extend(&classifier->life, classifier->analysis->info, scan, i);
        classifier->squash_cycle =
            scan->column[INSN_MISPREDICT][i] > SQUASH_NONE ? scan->column[INSN_ISSUE][i] + 1 : MFIR_NULL;
    }
}

bool instruction_classes_count(struct analysis *analysis, struct table *table, struct class_counts *counts)
{
    if (analysis_lacks(analysis, table, MFIR_RETIRED, PHASE_COLUMNS & ~MFIR_COLUMN(INSN_UNIT)))
        return false;
    analysis_note_wrong_path(analysis->info, table);
    *counts = (struct class_counts){0};
    struct classifier classifier = {analysis, counts, {.commit = MFIR_NULL}, MFIR_NULL, MFIR_NULL, MFIR_NULL, {0, 0}};
    struct mfir_scan scan;
    mfir_scan_begin(&scan, analysis->mfir, MFIR_RETIRED,
                    PHASE_COLUMNS | MFIR_COLUMN(INSN_EDGE) | MFIR_COLUMN(INSN_READY) | MFIR_COLUMN(INSN_FETCH_WAIT) |
                        MFIR_COLUMN(INSN_MISPREDICT) | INSTRUCTION_COUNT_COLUMNS);
    while (mfir_scan_next(&scan))
        classify_chunk(&classifier, &scan);
    mfir_scan_end(&scan);
    end_life(&classifier);
    mfir_scan_begin(&scan, analysis->mfir, MFIR_SQUASHED,
                    MFIR_COLUMN(INSN_EDGE) | MFIR_COLUMN(INSN_SQUASH_CAUSE) | INSTRUCTION_COUNT_COLUMNS);
    while (mfir_scan_next(&scan))
        for (size_t i = 0; i < scan.rows; i++)
            if (scan.column[INSN_EDGE][i] != 1)
                counts->squashed[squash_or_unknown(scan.column[INSN_SQUASH_CAUSE][i])] += scan_instructions(&scan, i);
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
