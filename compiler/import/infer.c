#include "compiler/import/infer.h"

#include "common/alloc.h"
#include "common/number.h"
#include <stdlib.h>
#include <string.h>

/* A longer run of squashed instructions is written without a cause. */
enum { HELD_LIMIT = 1 << 15, RECENT = 1 << 11 };
/* How soon after an instruction moves on a stalled stage must resume, for that to count as having made room. */
enum { WAKE_CYCLES = 4 };

#define INFERRED_FACTS(X)                                                               \
    X(FACT_CLASSES, "unit classes and kinds of branch, from the disassembly")           \
    X(FACT_PRODUCERS, "register producers, from the names of registers")                \
    X(FACT_MISPREDICTIONS, "mispredictions, from what was squashed after a branch")     \
    X(FACT_FULL_WINDOW, "a full window, where dispatch resumes just after a commit")    \
    X(FACT_FULL_QUEUE, "a full fetch queue, where fetch resumes just after a dispatch") \
    X(FACT_LAST_INPUTS, "each stage's last input, from the times of the stages")

enum inferred_fact { INFERRED_FACTS(WORD_CONSTANT) FACT_COUNT };

struct retirement {
    int64_t seq, fetch, dispatch, commit;
};

/* What follows a retired instruction tells whether it was mispredicted, so it is held until the next one retires. */
struct inference {
    struct mfir_writer *writer;
    struct logged_instruction previous;
    int64_t (*squashed)[INSN_COLUMNS];
    size_t squashed_count, squashed_capacity;
    struct retirement recent[RECENT]; /* a ring */
    size_t retired;
    int64_t writers[REGISTER_COUNT];
    int64_t front_end_cycles; /* the least so far from fetch to dispatch */
    bool inferred[FACT_COUNT];
};

struct inference *inference_create(struct mfir_writer *writer)
{
    struct inference *inference = xcalloc(1, sizeof *inference);
    inference->writer = writer;
    mfir_row_clear(inference->writers, REGISTER_COUNT);
    inference->front_end_cycles = INT64_MAX;
    return inference;
}

static void write_held(struct inference *inference)
{
    if (inference->retired && inference->previous.values[INSN_SEQ] != MFIR_NULL)
        mfir_writer_add(inference->writer, MFIR_RETIRED, inference->previous.values);
    inference->previous.values[INSN_SEQ] = MFIR_NULL;
    for (size_t i = 0; i < inference->squashed_count; i++) {
        const int64_t *values = inference->squashed[i];
        mfir_writer_add(inference->writer, values[INSN_DISPATCH] == MFIR_NULL ? MFIR_DISCARDED : MFIR_SQUASHED, values);
    }
    inference->squashed_count = 0;
}

static const struct retirement *retired_before(const struct inference *inference, size_t distance)
{
    return distance <= min_u64(inference->retired, RECENT)
               ? &inference->recent[(inference->retired - distance) % RECENT]
               : NULL;
}

/* Where the log gives no date: not before the victim's last step through the front end. */
static void date_squash(int64_t *victim, int64_t cycle)
{
    for (int stage = INSN_FETCH; stage <= INSN_DISPATCH; stage++)
        cycle = max_i64(cycle, victim[stage]);
    if (victim[INSN_SQUASH] == MFIR_NULL)
        victim[INSN_SQUASH] = cycle;
}

/* A branch was mispredicted if what was fetched after it differs from what retires after it. The same address twice is
 * a replay or a trap, whose cause the log does not show. */
static void infer_squash(struct inference *inference, int64_t *next)
{
    int64_t *branch = inference->previous.values;
    enum squash_cause cause = control_squash_cause(branch[INSN_CONTROL]);
    if (!inference->squashed_count || branch[INSN_SEQ] == MFIR_NULL || cause == SQUASH_UNKNOWN ||
        inference->squashed[0][INSN_PC] == next[INSN_PC])
        return;
    branch[INSN_MISPREDICT] = cause;
    inference->inferred[FACT_MISPREDICTIONS] = true;
    /* Otherwise the front end redirected itself before the branch executed. */
    bool executed = branch[INSN_ISSUE] != MFIR_NULL && branch[INSN_ISSUE] < next[INSN_FETCH];
    for (size_t i = 0; i < inference->squashed_count; i++) {
        inference->squashed[i][INSN_SQUASH_CAUSE] = cause;
        inference->squashed[i][INSN_SQUASH_SOURCE] = branch[INSN_SEQ];
        date_squash(inference->squashed[i], executed ? branch[INSN_ISSUE] + 1 : next[INSN_FETCH]);
    }
    if (!executed) {
        next[INSN_FETCH_BOUND] = BOUND_BTB;
        return;
    }
    next[INSN_FETCH_BOUND] = BOUND_MISPREDICT;
    next[INSN_FETCH_SOURCE] = branch[INSN_SEQ];
    mfir_writer_add(inference->writer, MFIR_SQUASHES,
                    (int64_t[SQUASHES_COLUMNS]){[SQUASHES_CYCLE] = branch[INSN_ISSUE] + 1,
                                                [SQUASHES_SEQ] = branch[INSN_SEQ],
                                                [SQUASHES_PC] = branch[INSN_PC],
                                                [SQUASHES_CAUSE] = cause,
                                                [SQUASHES_FIRST] = inference->squashed[0][INSN_SEQ],
                                                [SQUASHES_LAST] = next[INSN_SEQ] - 1});
}

/* Whether a stage stood still before this instruction passed it. */
static bool resumes(const struct inference *inference, const int64_t *values, int stage)
{
    int64_t previous = inference->previous.values[stage];
    return previous != MFIR_NULL && values[stage] > previous + 1;
}

/* The oldest instruction that passed `its_stage` just before `stage` resumed, and so made room; else null. */
static const struct retirement *waker(const struct inference *inference, const int64_t *values, int stage,
                                      int its_stage)
{
    const struct retirement *older, *first = NULL;
    int64_t from = max_i64(values[stage] - WAKE_CYCLES, inference->previous.values[stage] + 2), cycle = INT64_MAX;
    for (size_t distance = 1; (older = retired_before(inference, distance)); distance++) {
        int64_t passed = its_stage == INSN_COMMIT ? older->commit : older->dispatch;
        if (passed < from)
            break;
        first = older;
        cycle = passed;
    }
    return cycle <= values[stage] ? first : NULL;
}

/* Dispatch that resumes just after commit does had found the window full, and fetch that resumes just after a delayed
 * dispatch had found its queue full. The analyses work out the other inputs from the times of the stages. */
static void infer_back_pressure(struct inference *inference, int64_t *values)
{
    const struct retirement *source;
    if (values[INSN_DISPATCH] == MFIR_NULL)
        return;
    int64_t front_end = values[INSN_DISPATCH] - values[INSN_FETCH];
    inference->front_end_cycles = min_i64(inference->front_end_cycles, front_end);
    if (front_end > inference->front_end_cycles && resumes(inference, values, INSN_DISPATCH) &&
        (source = waker(inference, values, INSN_DISPATCH, INSN_COMMIT))) {
        values[INSN_DISPATCH_BOUND] = BOUND_ROB;
        values[INSN_DISPATCH_SOURCE] = source->seq;
        inference->inferred[FACT_FULL_WINDOW] = true;
    }
    if (values[INSN_FETCH_BOUND] == MFIR_NULL && resumes(inference, values, INSN_FETCH) &&
        (source = waker(inference, values, INSN_FETCH, INSN_DISPATCH)) &&
        source->dispatch - source->fetch > inference->front_end_cycles) {
        values[INSN_FETCH_BOUND] = BOUND_FETCH_QUEUE;
        values[INSN_FETCH_SOURCE] = source->seq;
        inference->inferred[FACT_FULL_QUEUE] = true;
    }
}

static void infer_producers(struct inference *inference, int64_t *values, const struct operands *operands)
{
    for (int i = 0, count = 0; i < OPERAND_SOURCES; i++) {
        int64_t producer = operands->sources[i] ? inference->writers[operands->sources[i]] : MFIR_NULL;
        if (producer != MFIR_NULL && producer != values[INSN_PRODUCER1] && producer != values[INSN_PRODUCER2]) {
            values[INSN_PRODUCER1 + count++] = producer;
            inference->inferred[FACT_PRODUCERS] = true;
        }
    }
    inference->writers[operands->destination] = values[INSN_SEQ];
}

void inference_add(struct inference *inference, const struct logged_instruction *instruction)
{
    struct logged_instruction next = *instruction;
    int64_t *values = next.values;
    if (!next.exact) {
        inference->inferred[FACT_LAST_INPUTS] = true;
        inference->inferred[FACT_CLASSES] |= next.operands.unit != MFIR_NULL;
        values[INSN_UNIT] = next.operands.unit;
        values[INSN_CONTROL] = next.operands.control;
        values[INSN_SQUASH_CAUSE] = values[INSN_COMMIT] == MFIR_NULL ? SQUASH_UNKNOWN : MFIR_NULL;
    }
    if (values[INSN_COMMIT] == MFIR_NULL) {
        if (inference->squashed_count == HELD_LIMIT)
            write_held(inference);
        ARRAY_RESERVE(inference->squashed, inference->squashed_capacity, inference->squashed_count + 1);
        memcpy(inference->squashed[inference->squashed_count++], values, sizeof next.values);
        return;
    }
    if (!next.exact && inference->retired) {
        infer_squash(inference, values);
        infer_back_pressure(inference, values);
    }
    if (!next.exact)
        infer_producers(inference, values, &next.operands);
    write_held(inference);
    inference->previous = next;
    inference->recent[inference->retired++ % RECENT] =
        (struct retirement){values[INSN_SEQ], values[INSN_FETCH], values[INSN_DISPATCH], values[INSN_COMMIT]};
}

json_t *inference_finish(struct inference *inference)
{
    static const char *const sentences[] = {INFERRED_FACTS(WORD_NAME)};
    write_held(inference);
    json_t *facts = json_array();
    for (int fact = 0; fact < FACT_COUNT; fact++)
        if (inference->inferred[fact])
            json_array_append_new(facts, json_string(sentences[fact]));
    free(inference->squashed);
    free(inference);
    return facts;
}
