#include "common/alloc.h"
#include "reduce/modules/registry.h"
#include "reduce/summary/stored.h"
#include "reduce/summary/summary.h"
#include "tests/support/check.h"

static struct table *empty_table_of(const char *name)
{
    struct error err;
    const struct module *module = module_find(name, &err);
    REQUIRE_OK(module, &err);
    return table_create(module->columns, module->column_count);
}

static void add_cause(struct table *causes, struct cell pc, const char *cause, int64_t cycles)
{
    TABLE_ROW(causes, pc, cell_null(), cell_text(cause), cell_integer(cycles), cell_share(cycles, 100));
}

TEST(folding_causes_sums_the_rest_by_cause)
{
    struct table *causes = empty_table_of("causes");
    add_cause(causes, cell_null(), "fetch", 40);
    add_cause(causes, cell_address(4), "dram", 30);
    add_cause(causes, cell_address(8), "dram", 20);
    add_cause(causes, cell_address(8), "fetch", 10);
    struct table *folded = stored_fold_causes(causes, 1);
    REQUIRE(folded->row_count == 3);
    CHECK_EQUAL(table_get(folded, 0, "pc").integer, 4);
    CHECK_EQUAL(table_get(folded, 1, "pc").type, CELL_NULL);
    CHECK_TEXT(table_get(folded, 1, "cause").text, "fetch");
    CHECK_EQUAL(table_get(folded, 1, "cycles").integer, 40 + 10);
    CU_ASSERT_DOUBLE_EQUAL(table_get(folded, 2, "share").real, 0.2, 1e-12);
    table_destroy(folded);
    table_destroy(causes);
}

TEST(a_stored_node_that_lost_its_name_has_no_share_in_the_overview)
{
    static const struct table_column run_columns[] = {{"status", CELL_TEXT, ""}, {"ipc", CELL_REAL, ""}};
    static const struct table_column tma_columns[] = {
        {"benchmark", CELL_TEXT, ""}, {"machine", CELL_TEXT, ""}, {"node", CELL_TEXT, ""}, {"share", CELL_SHARE, ""}};
    struct table *runs = table_create(run_columns, COUNT_OF(run_columns));
    struct table *tma = table_create(tma_columns, COUNT_OF(tma_columns));
    TABLE_ROW(runs, cell_text("passed"), cell_real(1));
    TABLE_ROW(tma, cell_text("b"), cell_text("m"), cell_null(), cell_share(1, 4));
    TABLE_ROW(tma, cell_text("b"), cell_text("m"), cell_text("backend"), cell_share(3, 4));
    struct results_run run = {.benchmark = "b", .machine = "m", .status = STATUS_PASSED};
    struct results results = {.runs = &run, .run_count = 1};
    struct summary summary = {&results, .tables = {[SUMMARY_RUNS] = runs, [SUMMARY_TMA] = tma}};
    struct table *overview = summary_tma_overview(&summary);
    CHECK_EQUAL(table_get(overview, 0, "retiring").type, CELL_NULL);
    CU_ASSERT_DOUBLE_EQUAL(table_get(overview, 0, "backend").real, 0.75, 1e-12);
    table_destroy(overview);
    table_destroy(tma);
    table_destroy(runs);
}
