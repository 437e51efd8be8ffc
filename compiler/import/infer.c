#include "compiler/import/infer.h"

#include "common/alloc.h"
#include "compiler/import/history.h"
#include <stdlib.h>

/* A longer run of squashed instructions is written without a cause. */
enum { HELD_LIMIT = 1 << 15 };

struct inference {
    struct lookahead *lookahead;
    struct history history;
    int64_t last_release;
};

struct inference *inference_create(struct mfir_writer *writer, struct facts *facts)
{
    struct inference *inference = xcalloc(1, sizeof *inference);
    inference->lookahead = lookahead_create(writer, facts);
    inference->history.writer = writer;
    inference->history.facts = facts;
    inference->history.quickest = lookahead_quickest(inference->lookahead);
    logged_clear(&inference->history.previous);
    return inference;
}

static void write_held(struct history *history)
{
    if (history->previous.values[INSN_SEQ] != MFIR_NULL)
        mfir_writer_add(history->writer, MFIR_RETIRED, history->previous.values);
    history->previous.values[INSN_SEQ] = MFIR_NULL;
    for (size_t i = 0; i < history->victim_count; i++) {
        const int64_t *values = history->victims[i].values;
        mfir_writer_add(history->writer, values[INSN_DISPATCH] == MFIR_NULL ? MFIR_DISCARDED : MFIR_SQUASHED, values);
    }
    history->victim_count = 0;
}

/* Returns the cycle in which the store's entry is free, or null. A log does not say when a store was sent. */
static int64_t write_drain(struct inference *inference, const struct logged_instruction *store)
{
    if (store->store_done == MFIR_NULL)
        return MFIR_NULL;
    int64_t drain[DRAINS_COLUMNS];
    mfir_row_clear(drain, DRAINS_COLUMNS);
    drain[DRAINS_SEQ] = store->values[INSN_SEQ];
    drain[DRAINS_DONE] = store->store_done;
    drain[DRAINS_RELEASE] = inference->last_release = max_i64(inference->last_release, store->store_done);
    mfir_writer_add(inference->history.writer, MFIR_DRAINS, drain);
    return drain[DRAINS_RELEASE];
}

static void retire(struct inference *inference, struct logged_instruction *next, int64_t ready)
{
    struct history *history = &inference->history;
    const int64_t *values = next->values;
    if (!next->exact && history->retired) {
        infer_squash(history, next);
        infer_waits(history, next, ready);
        /* Only an instruction's last micro-op is a branch. */
        if (values[INSN_MICRO_OP] != MFIR_NULL && history->previous.values[INSN_CONTROL] > CONTROL_NONE)
            history->previous.values[INSN_CONTROL] = CONTROL_NONE;
    }
    write_held(history);
    history->previous = *next;
    history->recent[history->retired++ % HISTORY_RETIREMENTS] =
        (struct retirement){.seq = values[INSN_SEQ],
                            .pc = values[INSN_PC],
                            .fetch = values[INSN_FETCH],
                            .dispatch = values[INSN_DISPATCH],
                            .issue = values[INSN_ISSUE],
                            .writeback = values[INSN_WRITEBACK],
                            .commit = values[INSN_COMMIT],
                            .release = write_drain(inference, next),
                            .unit = values[INSN_UNIT]};
}

static void take_released(struct inference *inference, bool at_end)
{
    struct history *history = &inference->history;
    for (struct released next; (next = lookahead_release(inference->lookahead, at_end)).instruction;) {
        int64_t *values = next.instruction->values;
        if (!next.instruction->exact) {
            history->facts->rows[FACT_LAST_INPUTS]++;
            history->facts->rows[FACT_CLASSES] += next.instruction->operands.unit != MFIR_NULL;
            values[INSN_UNIT] = next.instruction->operands.unit;
            values[INSN_CONTROL] = next.instruction->operands.control;
            values[INSN_SQUASH_CAUSE] = logged_retired(next.instruction) ? MFIR_NULL : SQUASH_UNKNOWN;
        }
        if (logged_retired(next.instruction)) {
            retire(inference, next.instruction, next.ready);
            continue;
        }
        if (history->victim_count == HELD_LIMIT)
            write_held(history);
        ARRAY_RESERVE(history->victims, history->victim_capacity, history->victim_count + 1);
        history->victims[history->victim_count++] = *next.instruction;
    }
}

void inference_add(struct inference *inference, const struct logged_instruction *instruction)
{
    lookahead_add(inference->lookahead, instruction);
    take_released(inference, false);
}

void inference_finish(struct inference *inference)
{
    take_released(inference, true);
    write_held(&inference->history);
    lookahead_destroy(inference->lookahead);
    free(inference->history.victims);
    free(inference);
}
