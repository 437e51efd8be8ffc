/* Tables count instructions, in a trace whose rows are micro-ops. */
#include "compiler/mfir/writer.h"
#include "reduce/analysis/analysis.h"
#include "reduce/modules/registry.h"
#include "tests/support/check.h"

enum { ADD_PC = 0x401001, COPY_PC = 0x401004, CALL_PC = 0x401006, MISS = 200, ROUNDS = 64 };

/* An addition from memory that misses, merged rounds of a copy, and a call. */
static const struct {
    int64_t pc, micro_op, rounds, unit, issue, writeback;
} rows[] = {
    {ADD_PC, MFIR_NULL, MFIR_NULL, UNIT_LOAD, 1, 1 + MISS},
    {ADD_PC, 1, MFIR_NULL, UNIT_ALU, 1 + MISS, 2 + MISS},
    {COPY_PC, MFIR_NULL, ROUNDS, UNIT_LOAD, 2 + MISS, 6 + MISS},
    {COPY_PC, 1, MFIR_NULL, UNIT_STORE, 6 + MISS, 7 + MISS},
    {CALL_PC, MFIR_NULL, MFIR_NULL, UNIT_STORE, 7 + MISS, 8 + MISS},
    {CALL_PC, 1, MFIR_NULL, UNIT_ALU, 7 + MISS, 8 + MISS},
};

static struct analysis *open_trace(void)
{
    struct error err;
    const char *run = check_scratch_path("run");
    struct mfir_writer *writer = mfir_writer_create(run, 3, &err);
    REQUIRE_OK(writer, &err);
    for (int64_t i = 0, dispatch = 0; i < (int64_t)COUNT_OF(rows); i++) {
        int64_t values[INSN_COLUMNS];
        mfir_row_clear(values, INSN_COLUMNS);
        dispatch = rows[i].micro_op == MFIR_NULL ? rows[i].issue - 1 : dispatch;
        values[INSN_SEQ] = i;
        values[INSN_PC] = rows[i].pc;
        values[INSN_MICRO_OP] = rows[i].micro_op;
        values[INSN_ROUNDS] = rows[i].rounds;
        values[INSN_UNIT] = rows[i].unit;
        values[INSN_FETCH] = values[INSN_DISPATCH] = dispatch;
        values[INSN_READY] = values[INSN_ISSUE] = rows[i].issue;
        values[INSN_WRITEBACK] = values[INSN_COMMIT] = rows[i].writeback;
        mfir_writer_add(writer, MFIR_RETIRED, values);
    }
    REQUIRE_OK(mfir_writer_finish(writer, NULL, NULL, &err), &err);
    struct analysis *analysis = analysis_open(run, NULL, &err);
    REQUIRE_OK(analysis, &err);
    return analysis;
}

static const struct table *table_of(struct analysis *analysis, const struct module *module)
{
    struct error err;
    const struct table *table = analysis_run_module(analysis, module, &err);
    REQUIRE_OK(table, &err);
    return table;
}

TEST(an_instruction_counts_at_its_first_row_and_merged_rounds_count_once_each)
{
    struct analysis *analysis = open_trace();
    CHECK_EQUAL(retired_instructions_in_window(analysis->mfir), 1 + ROUNDS + 1);
    CHECK_EQUAL(retired_instructions_between(analysis->mfir, 1, 4), ROUNDS);
    CHECK_EQUAL(table_lookup(table_of(analysis, &tma_module), "node", "retiring", "slots").integer, COUNT_OF(rows));
    analysis_close(analysis);
}

TEST(an_operation_that_waits_for_its_own_load_is_one_instruction_bound_by_memory)
{
    struct analysis *analysis = open_trace();
    const struct table *classes = table_of(analysis, &tma_instructions_module);
    CHECK_EQUAL(table_lookup(classes, "node", "backend-memory", "instructions").integer, 1);
    CHECK_EQUAL(table_lookup(classes, "node", "backend-core", "instructions").integer, 0);
    CHECK_EQUAL(table_lookup(classes, "node", "retiring", "instructions").integer, ROUNDS + 1);
    const struct table *symptoms = table_of(analysis, &symptoms_module);
    CHECK_EQUAL(table_get(symptoms, 0, "pc").integer, ADD_PC);
    CHECK_EQUAL(table_get(symptoms, 0, "instances").integer, 1);
    CHECK_EQUAL(table_get(symptoms, 0, "memory").integer, MISS);
    CHECK_EQUAL(table_get(symptoms, 0, "iq_wait").integer, MISS);
    analysis_close(analysis);
}
