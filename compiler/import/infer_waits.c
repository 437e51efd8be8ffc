/* Why a stage stood still. A log shows only when it moved again, so the cause is what happened just before that. */
#include "compiler/import/history.h"

/* A shorter pause of fetch is a bubble, which a hit can cause too. */
enum { LEAST_FETCH_WAIT = 5 };
enum { CODE_LINE_BYTES = 64, LONGEST_INSTRUCTION_BYTES = 15 };

static void bind(struct history *history, int64_t *values, int column, enum bound bound, int64_t source,
                 enum inferred_fact fact)
{
    _Static_assert(INSN_FETCH_SOURCE == INSN_FETCH_BOUND + 1 && INSN_DISPATCH_SOURCE == INSN_DISPATCH_BOUND + 1 &&
                       INSN_ISSUE_SOURCE == INSN_ISSUE_BOUND + 1,
                   "a source follows its bound");
    values[column] = bound;
    values[column + 1] = source;
    history->facts->rows[fact]++;
}

/* The cycle in which a stage could go on, but for a wait for the line that the log itself shows. */
static int64_t resumed(const int64_t *values, int stage)
{
    return values[stage] - (stage == INSN_FETCH ? max_i64(values[INSN_FETCH_WAIT], 0) : 0);
}

/* Whether a stage stood still before this instruction passed it. */
static bool resumes(const struct history *history, const int64_t *values, int stage)
{
    int64_t previous = history->previous.values[stage];
    return previous != MFIR_NULL && resumed(values, stage) > previous + 1;
}

enum departure { LEAVES_FETCH_QUEUE, LEAVES_WINDOW, LEAVES_STORE_QUEUE };

/* The oldest instruction that left just before `stage` resumed, and so made room; else null. */
static const struct retirement *waker(const struct history *history, const int64_t *values, int stage,
                                      enum departure departure)
{
    const struct retirement *older, *first = NULL;
    int64_t now = resumed(values, stage), cycle = INT64_MAX;
    int64_t from = max_i64(now - WAKE_CYCLES, history->previous.values[stage] + 2);
    for (size_t distance = 1; (older = history_retired(history, distance)); distance++) {
        int64_t left = departure == LEAVES_WINDOW        ? older->commit
                       : departure == LEAVES_FETCH_QUEUE ? older->dispatch
                                                         : older->release;
        if (departure == LEAVES_STORE_QUEUE && left == MFIR_NULL)
            continue;
        if (left < from)
            break;
        first = older;
        cycle = left;
    }
    return cycle <= now ? first : NULL;
}

static void infer_dispatch(struct history *history, int64_t *values)
{
    const struct retirement *source;
    if (values[INSN_DISPATCH] - values[INSN_FETCH] <= history->quickest->front_end ||
        !resumes(history, values, INSN_DISPATCH))
        return;
    if ((source = waker(history, values, INSN_DISPATCH, LEAVES_WINDOW)))
        bind(history, values, INSN_DISPATCH_BOUND, BOUND_ROB, source->seq, FACT_FULL_WINDOW);
    else if (unit_stores(values[INSN_UNIT]) && (source = waker(history, values, INSN_DISPATCH, LEAVES_STORE_QUEUE)))
        bind(history, values, INSN_DISPATCH_BOUND, BOUND_SQ, source->seq, FACT_FULL_STORE_QUEUE);
}

void infer_fetch_wait(struct history *history, int64_t *next, int64_t due)
{
    if (next[INSN_FETCH_WAIT] != MFIR_NULL || next[INSN_FETCH] - due < LEAST_FETCH_WAIT)
        return;
    next[INSN_FETCH_WAIT] = next[INSN_FETCH] - due;
    history->facts->rows[FACT_FETCH_WAIT]++;
}

static bool may_need_new_line(int64_t previous_pc, int64_t pc)
{
    uint64_t line = (uint64_t)previous_pc / CODE_LINE_BYTES;
    return previous_pc != MFIR_NULL && pc != MFIR_NULL &&
           ((uint64_t)pc / CODE_LINE_BYTES != line ||
            ((uint64_t)pc + LONGEST_INSTRUCTION_BYTES - 1) / CODE_LINE_BYTES != line);
}

static bool was_held_up(const struct history *history, const struct retirement *retirement)
{
    return retirement->dispatch - retirement->fetch > history->quickest->front_end;
}

static void infer_fetch(struct history *history, int64_t *values)
{
    if (values[INSN_FETCH_BOUND] != MFIR_NULL || history->victim_count || !resumes(history, values, INSN_FETCH))
        return;
    const struct retirement *previous = history_retired(history, 1);
    const struct retirement *source = waker(history, values, INSN_FETCH, LEAVES_FETCH_QUEUE);
    bool new_line = values[INSN_MICRO_OP] == MFIR_NULL && may_need_new_line(previous->pc, values[INSN_PC]);
    if (source && was_held_up(history, source)) {
        bind(history, values, INSN_FETCH_BOUND, BOUND_FETCH_QUEUE, source->seq, FACT_FULL_QUEUE);
    } else if (previous->dispatch == MFIR_NULL) {
        return; /* nothing shows whether the front end was full */
    } else if (!was_held_up(history, previous)) {
        if (new_line)
            infer_fetch_wait(history, values, previous->fetch + 1);
        bool bubble = values[INSN_FETCH] - previous->fetch <= LEAST_FETCH_WAIT &&
                      (new_line || history->previous.values[INSN_CONTROL] > CONTROL_NONE);
        if (bubble)
            values[INSN_FETCH_BOUND] = BOUND_WIDTH;
    } else if (new_line && values[INSN_FETCH] - previous->dispatch >= LEAST_FETCH_WAIT) {
        bind(history, values, INSN_FETCH_BOUND, BOUND_FETCH_QUEUE, previous->seq, FACT_FULL_QUEUE);
        infer_fetch_wait(history, values, previous->dispatch);
    }
}

static bool runs_alone(int64_t unit)
{
    return unit == UNIT_SYSTEM || unit == UNIT_ATOMIC;
}

static bool follows(int64_t cycle, int64_t event)
{
    return event != MFIR_NULL && event <= cycle && cycle - event <= WAKE_CYCLES;
}

/* It waits for the last older instruction to commit, and a fence for the last store to be written too. */
static void infer_serializing(struct history *history, int64_t *values)
{
    const struct retirement *older = history_retired(history, 1);
    if (follows(values[INSN_ISSUE], older->commit)) {
        bind(history, values, INSN_ISSUE_BOUND, BOUND_SERIALIZE, older->seq, FACT_SERIALIZING);
        return;
    }
    for (size_t distance = 2; older && older->release == MFIR_NULL; distance++)
        older = history_retired(history, distance);
    if (older && follows(values[INSN_ISSUE], older->release))
        bind(history, values, INSN_ISSUE_BOUND, BOUND_STORE_FORWARD, older->seq, FACT_SERIALIZING);
}

static void infer_awaited_store(struct history *history, int64_t *values, int64_t ready)
{
    const struct retirement *older;
    int64_t issue = values[INSN_ISSUE];
    for (size_t distance = 1; (older = history_retired(history, distance)) && older->commit >= issue; distance++) {
        if ((unit_stores(older->unit) || runs_alone(older->unit)) && older->issue > ready && older->issue < issue &&
            older->writeback == issue) {
            bind(history, values, INSN_ISSUE_BOUND, BOUND_MEMORY_ORDER, older->seq, FACT_AWAITED_STORE);
            return;
        }
    }
}

/* Older instructions must have had the unit in every cycle of the wait, or in its last 63. A division keeps it. */
static void infer_port(struct history *history, int64_t *values, int64_t ready)
{
    const struct retirement *older;
    int64_t issue = values[INSN_ISSUE], from = max_i64(ready, issue - 63);
    uint64_t idle = (UINT64_C(1) << (issue - from)) - 1;
    for (size_t distance = 1; idle && (older = history_retired(history, distance)) && older->commit >= from;
         distance++) {
        int64_t first = max_i64(older->issue, from);
        int64_t end = min_i64(unit_divides(older->unit) ? older->writeback + 1 : older->issue + 1, issue);
        if (older->unit == values[INSN_UNIT] && older->issue != MFIR_NULL && first < end)
            idle &= ~(((UINT64_C(1) << (end - first)) - 1) << (first - from));
    }
    if (!idle) {
        values[INSN_READY] = ready;
        history->facts->rows[FACT_PORT]++;
    }
}

/* gem5 issues a load again when the cache or the TLB has turned it away, and logs only the last time. As in any other
 * run, the load issues at its first try, and the rest is part of its access. */
static void infer_replay(struct history *history, int64_t *values, int64_t ready)
{
    values[INSN_ISSUE] = ready;
    history->facts->rows[FACT_REPLAY]++;
}

/* Only gem5 is known to make an access wait for a store; in other logs that may be a replay. */
static void infer_issue(struct history *history, struct logged_instruction *next, int64_t ready)
{
    int64_t *values = next->values, unit = values[INSN_UNIT];
    if (ready == MFIR_NULL || values[INSN_ISSUE] <= ready || unit == MFIR_NULL || values[INSN_READY] != MFIR_NULL)
        return;
    bool held_back = next->early_loads && unit_accesses_memory(unit) && values[INSN_ISSUE] - ready > WAKE_CYCLES;
    if (runs_alone(unit))
        infer_serializing(history, values);
    else if (held_back)
        infer_awaited_store(history, values, ready);
    if (values[INSN_ISSUE_BOUND] == MFIR_NULL)
        infer_port(history, values, ready);
    if (held_back && unit == UNIT_LOAD && values[INSN_ISSUE_BOUND] == MFIR_NULL && values[INSN_READY] == MFIR_NULL)
        infer_replay(history, values, ready);
}

void infer_waits(struct history *history, struct logged_instruction *next, int64_t ready)
{
    if (next->values[INSN_DISPATCH] == MFIR_NULL)
        return;
    infer_fetch(history, next->values);
    infer_dispatch(history, next->values);
    infer_issue(history, next, ready);
}
