#include "reduce/summary/mechanisms.h"
#include "common/alloc.h"
#include "reduce/findings/finding.h"

static const struct table_column columns[] = {
    {"mechanism", CELL_TEXT, "why the time is lost"},
    {"first_in", CELL_INTEGER, "runs whose first finding it is"},
    {"runs", CELL_INTEGER, "runs that have it among their first few findings"},
    {"mean_gain", CELL_SHARE, "of its best finding in each of those runs"},
    {"largest_gain", CELL_SHARE, "in any run"},
    {"benchmark", CELL_TEXT, "of that run"},
    {"machine", CELL_TEXT, "of that run"},
    {"function", CELL_TEXT, "of that finding"},
};

static double gain_at(const struct table *findings, size_t row)
{
    return cell_number(table_get(findings, row, "gain"));
}

/* A run's rows lie together, from rank 1 and by falling gain. */
static void add_mechanism(struct table *table, const struct table *findings, struct cell name)
{
    int64_t first_in = 0, runs = 0;
    double sum = 0;
    size_t largest = 0;
    bool counted = false;
    for (size_t row = 0; row < findings->row_count; row++) {
        bool leads = table_get(findings, row, "rank").integer == 1;
        counted &= !leads;
        if (counted || cell_compare(table_get(findings, row, "mechanism"), name))
            continue;
        counted = true;
        largest = !runs || gain_at(findings, row) > gain_at(findings, largest) ? row : largest;
        first_in += leads;
        runs++;
        sum += gain_at(findings, row);
    }
    if (runs)
        TABLE_ROW(table, name, cell_integer(first_in), cell_integer(runs),
                  (struct cell){CELL_SHARE, .real = sum / (double)runs}, table_get(findings, largest, "gain"),
                  table_get(findings, largest, "benchmark"), table_get(findings, largest, "machine"),
                  table_get(findings, largest, "function"));
}

struct table *mechanisms_table(const struct table *findings)
{
    struct table *table = table_create(columns, COUNT_OF(columns));
    for (size_t i = 0; i < MECHANISM_COUNT; i++)
        add_mechanism(table, findings, cell_text(mechanism_traits[i].name));
    table_sort(table, "-first_in,-runs,-mean_gain");
    return table;
}
