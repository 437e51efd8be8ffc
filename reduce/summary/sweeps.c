#include "reduce/summary/sweeps.h"
#include "common/alloc.h"
#include <stdlib.h>
#include <string.h>

/* Another simulator's setting may be named as one of our columns is. */
static struct table *create_joined(const struct table *table, const struct table *sweeps)
{
    size_t count = table->column_count + sweeps->column_count;
    struct table_column *columns = xcalloc(count, sizeof *columns), *added = columns + table->column_count;
    memcpy(columns, table->columns, table->column_count * sizeof *columns);
    for (size_t i = 0; i < sweeps->column_count; i++) {
        added[i] = sweeps->columns[i];
        added[i].name = xformat("%s%s", table_find_column(table, added[i].name) < 0 ? "" : "set.", added[i].name);
    }
    struct table *joined = table_create(columns, count);
    for (size_t i = 0; i < sweeps->column_count; i++)
        free((char *)added[i].name);
    free(columns);
    return joined;
}

/* Most rows come in the order of the runs, so the search starts from the last row's place. `count` if there is none. */
static size_t find_name(const struct results *results, const char *name, bool of_machine, size_t from)
{
    size_t count = of_machine ? results->machine_count : results->benchmark_count;
    for (size_t step = 0; step < count; step++) {
        size_t at = (from + step) % count;
        if (!strcmp(name, of_machine ? results_at(results, 0, at)->machine : results_at(results, at, 0)->benchmark))
            return at;
    }
    return count;
}

static struct cell find_value(const struct results *results, size_t benchmark, size_t machine, size_t column)
{
    if (benchmark < results->benchmark_count)
        return table_row(results->sweeps, benchmark * results->machine_count + machine)[column];
    struct cell first = find_value(results, 0, machine, column);
    for (size_t other = 1; other < results->benchmark_count; other++)
        if (cell_compare(first, find_value(results, other, machine, column)))
            return cell_null();
    return first;
}

struct table *sweeps_join(const struct table *table, const struct results *results)
{
    if (!results->sweeps)
        return table_top(table, SIZE_MAX);
    struct table *joined = create_joined(table, results->sweeps);
    struct cell *cells = xcalloc(joined->column_count, sizeof *cells);
    for (size_t row = 0, benchmark = 0, machine = 0; row < table->row_count; row++) {
        memcpy(cells, table_row(table, row), table->column_count * sizeof *cells);
        benchmark = find_name(results, table_get(table, row, "benchmark").text, false, benchmark);
        machine = find_name(results, table_get(table, row, "machine").text, true, machine);
        for (size_t i = 0; i < results->sweeps->column_count; i++)
            cells[table->column_count + i] = find_value(results, benchmark, machine, i);
        table_add_row(joined, cells, joined->column_count);
    }
    free(cells);
    return joined;
}
