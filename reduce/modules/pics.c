/* Per-instruction cycle stacks: each cycle goes to one instruction, by what commit or dispatch was doing in it. */
#include "reduce/analysis/weighting.h"

enum anchor { ANCHOR_COMMIT, ANCHOR_DISPATCH };
enum state { COMPUTE, STALLED, DRAINED, FLUSHED, FRONTEND, BACKEND, MISSPECULATION, UNKNOWN };

static const struct anchor_rules {
    const char *name;
    int stage, entry; /* an instruction is in front of `stage` from its `entry` on */
    enum state waiting, absent, squashed;
} anchors[] = {
    [ANCHOR_COMMIT] = {"commit", INSN_COMMIT, INSN_DISPATCH, STALLED, DRAINED, FLUSHED},
    [ANCHOR_DISPATCH] = {"dispatch", INSN_DISPATCH, INSN_FETCH, BACKEND, FRONTEND, MISSPECULATION},
};

static const char *const state_names[] = {"compute",  "stalled", "drained",        "flushed",
                                          "frontend", "backend", "misspeculation", "unknown"};

struct stack {
    const struct anchor_rules *rules;
    struct tally *tally;
    int64_t now, end;     /* cycles before `now` have been given out */
    int64_t entry_cycles; /* added to the entry stage */
    int64_t last_pc, last_seq;
    bool last_mispredicted, gaps_are_squashes;
};

static inline void give(struct stack *stack, int64_t until, int64_t pc, enum state state)
{
    until = min_i64(until, stack->end);
    if (until > stack->now) {
        *TALLY(stack->tally, pc, state) += until - stack->now;
        stack->now = until;
    }
}

static void stack_chunk(struct stack *stack, const struct mfir_scan *scan)
{
    const struct anchor_rules *rules = stack->rules;
    for (size_t i = 0; i < scan->rows; i++) {
        int64_t pc = scan->column[INSN_PC][i], seq = scan->column[INSN_SEQ][i];
        int64_t cycle = scan->column[rules->stage][i], entry = scan->column[rules->entry][i];
        bool refetched = stack->gaps_are_squashes && stack->last_seq != MFIR_NULL && seq != stack->last_seq + 1;
        int64_t arrival = min_i64(entry + stack->entry_cycles, cycle);
        if (entry == MFIR_NULL)
            give(stack, cycle, pc, UNKNOWN);
        else if (stack->last_mispredicted)
            give(stack, arrival, stack->last_pc, rules->squashed);
        else
            give(stack, arrival, pc, refetched ? rules->squashed : rules->absent);
        give(stack, cycle, pc, rules->waiting);
        give(stack, cycle + 1, pc, COMPUTE);
        stack->last_pc = pc;
        stack->last_seq = seq;
        stack->last_mispredicted = scan->column[INSN_MISPREDICT][i] > SQUASH_NONE;
    }
}

static void add_anchor(struct analysis *analysis, enum anchor anchor, struct table *table)
{
    const struct anchor_rules *rules = &anchors[anchor];
    if (analysis_lacks(analysis, table, MFIR_RETIRED, MFIR_COLUMN(rules->stage)))
        return;
    struct stack stack = {rules, tally_create(2, 1), analysis->window.from, analysis->window.to, .last_seq = MFIR_NULL};
    stack.entry_cycles = anchor == ANCHOR_DISPATCH ? analysis_front_cycles(analysis) : 0;
    stack.gaps_are_squashes = mfir_rows(analysis->mfir, MFIR_SQUASHED) + mfir_rows(analysis->mfir, MFIR_DISCARDED) > 0;
    struct mfir_scan scan;
    mfir_scan_begin(&scan, analysis->mfir, MFIR_RETIRED,
                    MFIR_COLUMN(INSN_SEQ) | MFIR_COLUMN(INSN_PC) | MFIR_COLUMN(INSN_MISPREDICT) |
                        MFIR_COLUMN(rules->stage) | MFIR_COLUMN(rules->entry));
    while (mfir_scan_next(&scan))
        stack_chunk(&stack, &scan);
    mfir_scan_end(&scan);
    if (stack.last_mispredicted)
        give(&stack, stack.end, stack.last_pc, rules->squashed);
    give(&stack, stack.end, MFIR_NULL, UNKNOWN);
    for (size_t i = 0; i < stack.tally->count; i++) {
        const int64_t *key = tally_key(stack.tally, i), cycles = *tally_values(stack.tally, i);
        TABLE_ROW(table, cell_text(rules->name), cell_pc(key[0]), cell_function(analysis, key[0]),
                  cell_text(state_names[key[1]]), cell_integer(cycles), cell_null());
    }
    tally_destroy(stack.tally);
}

static bool count(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    add_anchor(analysis, ANCHOR_COMMIT, table);
    add_anchor(analysis, ANCHOR_DISPATCH, table);
    return true;
}

/* Each anchor's rows divide all the cycles between them. */
static void scale_anchors(struct table *table, struct scale scale)
{
    int64_t sums[COUNT_OF(anchors)] = {0};
    int column = table_find_column(table, "cycles");
    for (size_t row = 0; row < table->row_count; row++) {
        bool commit = !cell_compare(table_get(table, row, "anchor"), cell_text(anchors[ANCHOR_COMMIT].name));
        struct cell *cycles = &table_row(table, row)[column];
        cycles->integer = scale_part(scale, &sums[commit ? ANCHOR_COMMIT : ANCHOR_DISPATCH], cycles->integer);
    }
}

static const struct table_column columns[] = {
    {"anchor", CELL_TEXT, "the stage that is watched: commit or dispatch"},
    COLUMN_PC,
    COLUMN_FUNCTION,
    {"state", CELL_TEXT, "what that stage was doing"},
    {"cycles", CELL_INTEGER, "cycles in that state"},
    {"share", CELL_SHARE, "of the window"},
};

static const struct sum_rules rules = {count,
                                       .keys = "anchor,pc,function,state",
                                       .sums = "cycles",
                                       .order = "anchor,-cycles",
                                       .scale = scale_anchors,
                                       .finish = share_of_cycles};

SUMMED_MODULE(pics, columns, 0, rules, "per-instruction cycle stacks, anchored at commit and at dispatch");
