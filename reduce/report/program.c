#include "reduce/report/program.h"
#include "common/file.h"
#include "reduce/modules/registry.h"
#include "reduce/report/encode.h"
#include "reduce/report/source.h"
#include <stdlib.h>

enum { MOST_CALLS = 200, MOST_OBJECTS = 12, HOT_LINES = 12, FINDING_LINES = 5, MOST_LINES = 80 };
#define LEAST_LINE_SHARE 0.005

/* Takes `kept`, which has some of the rows of `all`. */
static json_t *encode_kept(struct table *kept, const struct table *all)
{
    json_t *encoded = encode_table(kept, SIZE_MAX);
    json_object_set_new(encoded, "total", json_integer((json_int_t)all->row_count));
    table_destroy(kept);
    return encoded;
}

/* No node costs more than its caller, so the costliest ones form a tree. */
static json_t *encode_callers(const struct table *callers)
{
    struct table *ranked = table_select(
        callers, "node,parent,depth,function,inlined,library,self_cycles,total_cycles,share,calls,module", SIZE_MAX);
    table_sort(ranked, "-total_cycles,depth");
    struct table *kept = table_top(ranked, MOST_CALLS);
    table_destroy(ranked);
    table_sort(kept, "node");
    return encode_kept(kept, callers);
}

json_t *program_encode_objects(const struct table *objects)
{
    const char *columns = "object,bytes,share,loads,stores,l1d_misses,l2_misses,llc_misses,line_use,cold,cold_start,"
                          "capacity,conflict,prefetches,wrong_path_misses,file,line";
    return encode_kept(table_select(objects, columns, MOST_OBJECTS), objects);
}

static bool is_hot(const struct table *lines, size_t row)
{
    return row < HOT_LINES && cell_number(table_get(lines, row, "share")) >= LEAST_LINE_SHARE;
}

static void add_place(struct table *places, const struct table *table, size_t row)
{
    struct cell file = table_get(table, row, "file"), line = table_get(table, row, "line");
    if (file.type != CELL_NULL && line.type != CELL_NULL)
        TABLE_ROW(places, file, line);
}

static struct table *choose_places(const struct table *lines, const struct table *findings)
{
    struct table *places = table_select(lines, "file,line", 0);
    for (size_t row = 0; row < lines->row_count && is_hot(lines, row); row++)
        add_place(places, lines, row);
    for (size_t row = 0; row < findings->row_count && row < FINDING_LINES; row++)
        add_place(places, findings, row);
    table_sort(places, "file,line");
    return places;
}

static bool is_near(const struct table *places, struct cell file, struct cell line)
{
    for (size_t row = 0; row < places->row_count && line.type != CELL_NULL; row++)
        if (llabs(table_get(places, row, "line").integer - line.integer) <= SOURCE_CONTEXT_LINES &&
            !cell_compare(table_get(places, row, "file"), file))
            return true;
    return false;
}

/* The lines that are shown as context have their cycles too. */
static json_t *encode_lines(const struct table *lines, const struct table *places)
{
    struct table *kept = table_top(lines, 0);
    for (size_t row = 0; row < lines->row_count && kept->row_count < MOST_LINES; row++)
        if (is_hot(lines, row) || is_near(places, table_get(lines, row, "file"), table_get(lines, row, "line")))
            table_add_row(kept, table_row(lines, row), lines->column_count);
    return encode_kept(kept, lines);
}

bool program_add_tables(json_t *tables, struct analysis *analysis, struct error *err)
{
    const struct table *findings = analysis_table(analysis, "findings", err);
    const struct table *callers = findings ? analysis_table(analysis, "callers", err) : NULL;
    const struct table *lines = callers ? analysis_table(analysis, "lines", err) : NULL;
    const struct table *objects = lines ? analysis_table(analysis, "objects", err) : NULL;
    if (!objects)
        return false;
    char *directory = path_directory(mfir_directory(analysis_mfir(analysis)));
    struct table *places = choose_places(lines, findings), *source = source_excerpts(places, directory);
    json_object_update_new(tables, json_pack("{so so so so}", "callers", encode_callers(callers), "lines",
                                             encode_lines(lines, places), "source", encode_table(source, SIZE_MAX),
                                             "objects", program_encode_objects(objects)));
    table_destroy(source);
    table_destroy(places);
    free(directory);
    return true;
}
