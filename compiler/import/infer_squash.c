/* Why instructions were squashed. The victims lie between two retired instructions, `previous` and `next`. */
#include "compiler/import/history.h"

/* The most cycles from a squash's source to the next fetch that are believed without evidence. */
enum { LIMIT_REDIRECT = 16 };

/* Where the log gives no date, a victim is squashed in `cycle`, but not before its last step through the front end.
 * Returns the last cycle in which the log shows that fetch had not been redirected. */
static int64_t mark_victims(struct history *history, enum squash_cause cause, int64_t source, int64_t cycle)
{
    int64_t last = MFIR_NULL;
    for (size_t i = 0; i < history->victim_count; i++) {
        int64_t *victim = history->victims[i].values;
        last = max_i64(last, max_i64(victim[INSN_FETCH], victim[INSN_SQUASH]));
        victim[INSN_SQUASH_CAUSE] = cause;
        victim[INSN_SQUASH_SOURCE] = source;
        if (victim[INSN_SQUASH] != MFIR_NULL)
            continue;
        victim[INSN_SQUASH] = cycle;
        for (int stage = INSN_FETCH; stage <= INSN_DISPATCH; stage++)
            victim[INSN_SQUASH] = max_i64(victim[INSN_SQUASH], victim[stage]);
    }
    return last;
}

/* The squash costs the log's quickest redirect, or as long as the wrong path is seen to last. */
static void squash_at_issue(struct history *history, int64_t *next, const struct retirement *source,
                            enum squash_cause cause)
{
    int64_t last = mark_victims(history, cause, source->seq, source->issue + 1);
    next[INSN_FETCH_BOUND] = cause == SQUASH_MEMORY_ORDER ? BOUND_MEMORY_ORDER : BOUND_MISPREDICT;
    next[INSN_FETCH_SOURCE] = source->seq;
    infer_fetch_wait(history, next,
                     max_i64(source->issue + min_i64(history->quickest->redirect, LIMIT_REDIRECT), last + 1));
    mfir_writer_add(history->writer, MFIR_SQUASHES,
                    (int64_t[SQUASHES_COLUMNS]){[SQUASHES_CYCLE] = source->issue + 1,
                                                [SQUASHES_SEQ] = source->seq,
                                                [SQUASHES_PC] = source->pc,
                                                [SQUASHES_CAUSE] = cause,
                                                [SQUASHES_FIRST] = history->victims->values[INSN_SEQ],
                                                [SQUASHES_LAST] = next[INSN_SEQ] - 1});
}

static void infer_misprediction(struct history *history, int64_t *next, enum squash_cause cause)
{
    int64_t *branch = history->previous.values;
    const int64_t *first = history->victims->values;
    branch[INSN_MISPREDICT] = cause;
    history->facts->rows[FACT_MISPREDICTIONS]++;
    /* Decode finds the target of a direct jump, and then its victims get no further. */
    bool at_decode = cause == SQUASH_BTB && branch[INSN_RENAME] != MFIR_NULL && first[INSN_RENAME] == MFIR_NULL;
    if (!at_decode && branch[INSN_ISSUE] != MFIR_NULL && branch[INSN_ISSUE] < next[INSN_FETCH]) {
        squash_at_issue(history, next, history_retired(history, 1), cause);
        return;
    }
    int64_t found = at_decode ? min_i64(branch[INSN_RENAME], next[INSN_FETCH]) : next[INSN_FETCH];
    int64_t last = mark_victims(history, cause, branch[INSN_SEQ], found);
    next[INSN_FETCH_BOUND] = BOUND_BTB;
    infer_fetch_wait(history, next, max_i64(found, last) + 1);
}

/* The first victim is a load that is fetched again. Its source is an older store that issued after it. */
static void infer_memory_order(struct history *history, int64_t *next)
{
    int64_t issue = history->victims->values[INSN_ISSUE];
    const struct retirement *older, *store = NULL;
    for (size_t distance = 1; (older = history_retired(history, distance)) && older->commit > issue; distance++)
        if (unit_stores(older->unit) && older->issue >= issue && older->issue < next[INSN_FETCH] &&
            (!store || older->issue > store->issue))
            store = older;
    if (store) {
        history->facts->rows[FACT_MEMORY_ORDER]++;
        squash_at_issue(history, next, store, SQUASH_MEMORY_ORDER);
    }
}

/* gem5 logs a system call as squashed, though it ran. Fetch starts again after it. */
static void infer_trap(struct history *history, int64_t *next)
{
    int64_t *call = history->victims->values;
    call[INSN_ISSUE_BOUND] = BOUND_SERIALIZE;
    call[INSN_ISSUE_SOURCE] = history->previous.values[INSN_SEQ];
    next[INSN_FETCH_BOUND] = BOUND_SERIALIZE;
    next[INSN_FETCH_SOURCE] = call[INSN_SEQ];
    history->facts->rows[FACT_SERIALIZING]++;
}

/* A branch was mispredicted if what was fetched after it differs from what retires after it. */
void infer_squash(struct history *history, struct logged_instruction *next)
{
    const struct logged_instruction *previous = &history->previous, *first = history->victims;
    if (!history->victim_count || previous->values[INSN_SEQ] == MFIR_NULL)
        return;
    enum squash_cause cause =
        previous->operands.microcode_branch ? SQUASH_CONDITIONAL : control_squash_cause(previous->values[INSN_CONTROL]);
    bool again = first->values[INSN_PC] == next->values[INSN_PC] && first->micro_pc == next->micro_pc;
    int64_t issue = first->values[INSN_ISSUE];
    bool ran = issue != MFIR_NULL && max_i64(issue, first->values[INSN_WRITEBACK]) < next->values[INSN_FETCH];
    if (ran && first->values[INSN_UNIT] == UNIT_SYSTEM && issue >= previous->values[INSN_COMMIT])
        infer_trap(history, next->values);
    else if (!again && cause != SQUASH_UNKNOWN)
        infer_misprediction(history, next->values, cause);
    else if (again && ran && unit_loads(first->values[INSN_UNIT]))
        infer_memory_order(history, next->values);
}
