#include "reduce/analysis/run_view_state.h"

bool derive_of_window(struct analysis *analysis, run_tabulator *derive, struct table *table, struct error *err)
{
    struct run_view *view = run_view_of_analysis(analysis);
    bool ok = derive(view, table, err);
    run_view_close(view);
    return ok;
}

static bool visit_regions(struct run_view *view, region_visitor *visit, void *context, struct table *table,
                          struct error *err)
{
    struct region_notes notes = {0};
    bool ok = true;
    for (size_t number = 1; ok && number <= view->regions.count; number++) {
        struct analysis *analysis = run_view_analysis(view, number, err);
        struct table *own = table_create(table->columns, table->column_count);
        ok = analysis && visit(context, analysis, &view->regions.at[number - 1], own, err);
        ok = analysis && mfir_status(analysis->mfir, err) && ok;
        region_notes_add(&notes, number, own);
        table_destroy(own);
    }
    region_notes_finish(&notes, view->regions.count, table);
    return ok;
}

static bool visit_window(struct run_view *view, region_visitor *visit, void *context, struct table *table,
                         struct error *err)
{
    struct run_region window = {
        .directory = view->directory, .weight = 1, .intervals = 1, .cycles = view->cycles, 0, 1};
    bool ok = visit(context, view->state->analysis, &window, table, err);
    return mfir_status(view->state->analysis->mfir, err) && ok;
}

bool run_view_visit(struct run_view *view, region_visitor *visit, void *context, struct table *table, struct error *err)
{
    struct table *unread = table ? NULL : table_create(NULL, 0);
    bool ok = (view->whole ? visit_regions : visit_window)(view, visit, context, table ? table : unread, err);
    table_destroy(unread);
    return ok;
}

const struct tally *run_view_run_pass(struct run_view *view, run_view_pass *pass, struct error *err)
{
    struct run_view_state *state = view->state;
    for (size_t i = 0; i < state->pass_count; i++)
        if (state->passes[i].pass == pass)
            return state->passes[i].tally;
    struct tally *tally = pass(view, err);
    if (tally) {
        ARRAY_RESERVE(state->passes, state->pass_capacity, state->pass_count + 1);
        state->passes[state->pass_count++] = (struct view_pass_result){pass, tally};
    }
    return tally;
}

struct memos *run_view_memos(struct run_view *view)
{
    return view->whole ? &view->state->memos : &view->state->analysis->memos;
}

struct largest {
    const struct module *module;
    const char *column;
    int64_t amount;
    size_t region;
};

static bool weigh_column(void *context, struct analysis *analysis, const struct run_region *region, struct table *notes,
                         struct error *err)
{
    (void)notes;
    struct largest *largest = context;
    const struct table *table = analysis_run_module(analysis, largest->module, err);
    int64_t amount = 0;
    for (size_t row = 0; table && row < table->row_count; row++)
        amount += region->weight * max_i64(cell_value(table_get(table, row, largest->column)), 0);
    if (amount > largest->amount) {
        largest->amount = amount;
        largest->region = region->number;
    }
    return table;
}

bool run_view_find_largest(struct run_view *view, const struct module *module, const char *column, size_t *region,
                           struct error *err)
{
    struct largest largest = {module, column, .amount = -1};
    bool ok = run_view_visit(view, weigh_column, &largest, NULL, err);
    *region = largest.region;
    return ok;
}
