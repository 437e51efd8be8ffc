/* A run's verdict as one row. */
#include "reduce/analysis/verdict.h"

/* Null for a table that its module had to leave empty. */
static struct cell cell_if_any(const struct table *table, size_t row, const char *column)
{
    return table->row_count ? table_get(table, row, column) : cell_null();
}

static bool run(struct analysis *analysis, struct table *table, struct error *err)
{
    static const char *const kinds[] = {[VERDICT_EMPTY] = "empty",
                                        [VERDICT_HEALTHY] = "healthy",
                                        [VERDICT_SINGLE] = "bottleneck",
                                        [VERDICT_TIE] = "tie"};
    struct verdict verdict;
    if (!verdict_reach(analysis, &verdict, err))
        return false;
    const struct finding *top = verdict.findings;
    const struct table *chain = verdict.chain;
    bool found = verdict.kind >= VERDICT_SINGLE;
    size_t hop = verdict.binding_hop;
    int64_t cycles =
        cell_value(cell_if_any(chain, hop, "to_cycle")) - cell_value(cell_if_any(chain, hop, "from_cycle"));
    TABLE_ROW(table, cell_if_any(verdict.tma, verdict.top_node, "node"),
              cell_if_any(verdict.tma, verdict.top_node, "share"), cell_if_any(verdict.symptoms, 0, "pc"),
              cell_if_any(verdict.symptoms, 0, "worst_cycles"), cell_if_any(verdict.symptoms, 0, "class"),
              cell_if_any(chain, hop, "cause"), cell_if_any(chain, hop, "pc"),
              cell_if(chain->row_count, cell_integer(cycles)), cell_text(kinds[verdict.kind]),
              cell_if(found, cell_text(vocabulary_name(&cause_words, top->cause))), cell_if(found, cell_pc(top->pc)),
              cell_if(found, cell_function(analysis, top->pc)),
              cell_if(found, cell_share(top->cycles, interval_length(analysis->window))));
    path_note_inference(analysis, table);
    return true;
}

static const struct table_column columns[] = {
    {"tma_top", CELL_TEXT, "the largest first-level node"},
    {"tma_share", CELL_SHARE, "its share of the slots"},
    {"symptom_pc", CELL_ADDRESS, "the rank-1 symptom"},
    {"stall_cycles", CELL_INTEGER, "the stall of its worst instance"},
    {"symptom", CELL_TEXT, "its class"},
    {"binding", CELL_TEXT, "cause of its chain's binding hop"},
    {"binding_pc", CELL_ADDRESS, "that hop's instruction"},
    {"binding_cycles", CELL_INTEGER, "that hop's length"},
    {"verdict", CELL_TEXT, "bottleneck, tie, healthy or empty"},
    {"cause", CELL_TEXT, "the largest cause on the critical path"},
    {"pc", CELL_ADDRESS, "the instruction with most of it, in the function with most"},
    COLUMN_FUNCTION,
    {"share", CELL_SHARE, "the cause's share of the window"},
};

MODULE(diagnosis, columns, FILTER_FUNCTION | FILTER_PC | FILTER_CLASS, run,
       "one row: top bucket, worst symptom, its binding hop and the largest cause");
