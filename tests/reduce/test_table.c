#include "common/alloc.h"
#include "reduce/table.h"
#include "tests/support/check.h"
#include <stdlib.h>
#include <string.h>

static const struct table_column columns[] = {
    {"pc", CELL_ADDRESS, ""}, {"name", CELL_TEXT, ""}, {"cycles", CELL_INTEGER, ""}, {"share", CELL_SHARE, ""}};

static struct table *sample(const char *name)
{
    struct table *table = table_create(columns, COUNT_OF(columns));
    TABLE_ROW(table, cell_address(0x10), cell_text(name), cell_integer(-3), cell_share(1, 10));
    TABLE_ROW(table, cell_address(-2), cell_text(NULL), cell_integer(70), cell_share(1, 0));
    return table;
}

static void check_output(const char *name, enum table_format format, const char *part)
{
    struct table *table = sample(name);
    char *text;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    table_write(table, format, out);
    fclose(out);
    CHECK_CONTAINS(text, part);
    free(text);
    table_destroy(table);
}

TEST(the_terminal_gets_aligned_columns_and_no_control_characters)
{
    check_output("\x1b[2J\xc2\x9b\xc3\xa9", TABLE_TERMINAL,
                 "                pc  name    cycles  share\n"
                 "              0x10  ?[2J?\xc3\xa9      -3  10.0%\n"
                 "0xfffffffffffffffe  -           70      -\n");
}

TEST(text_stays_text_in_every_format)
{
    check_output("=1+1", TABLE_CSV, "pc,name,cycles,share\n0x10,'=1+1,-3,0.1\n0xfffffffffffffffe,,70,\n");
    check_output(" @a,\"b\"", TABLE_CSV, ",\"' @a,\"\"b\"\"\",");
    check_output("a\"\n\xff", TABLE_JSON, "{\"pc\": \"0x10\", \"name\": \"a\\\"\\n\\uFFFD\", \"cycles\": -3,");
    check_output("a|<b>", TABLE_MARKDOWN, "|--:|---|--:|--:|\n| 0x10 | a\\|\\<b\\> | -3 | 10.0% |\n");
    check_output("a_b&\\c", TABLE_LATEX, "0x10 & a\\_b\\&\\texttt{\\char92}c & -3 & 10.0\\% \\\\\n");
}

TEST(sorting_breaks_ties_by_the_other_columns)
{
    struct table *table = sample("b");
    TABLE_ROW(table, cell_address(0x10), cell_text("a"), cell_integer(-3), cell_null());
    TABLE_ROW(table, cell_address(8), cell_text("z"), cell_integer(70), cell_null());
    table_sort(table, "-cycles");
    struct table *top = table_select(table, "name,pc", 3);
    CHECK_EQUAL(top->row_count, 3);
    CHECK_EQUAL(table_get(top, 0, "pc").integer, 8);
    CHECK_EQUAL(table_get(top, 1, "pc").integer, -2);
    CHECK_TEXT(table_row(top, 2)[0].text, "a");
    table_destroy(top);
    table_destroy(table);
}

TEST(grouping_adds_the_integers_of_rows_with_one_key)
{
    struct table *table = sample("b");
    TABLE_ROW(table, cell_address(0x10), cell_text("a"), cell_integer(5), cell_null());
    TABLE_ROW(table, cell_address(0x10), cell_text("b"), cell_integer(10), cell_null());
    table_group(table, 2);
    REQUIRE(table->row_count == 3);
    CHECK_EQUAL(table_lookup(table, "name", "a", "cycles").integer, 5);
    CHECK_EQUAL(table_lookup(table, "name", "b", "cycles").integer, 10 - 3);
    table_destroy(table);
}

TEST(a_table_comes_back_from_its_json_and_a_wrong_type_is_refused)
{
    struct error err;
    struct table *table = sample("f");
    json_t *rows = table_to_json(table);
    struct table *loaded = table_from_json(rows, columns, COUNT_OF(columns), &err);
    REQUIRE_OK(loaded, &err);
    CHECK_EQUAL(loaded->row_count, 2);
    for (size_t i = 0; i < 2 * COUNT_OF(columns); i++)
        CHECK_EQUAL(cell_compare(loaded->cells[i], table->cells[i]), 0);
    json_object_set_new(json_array_get(rows, 1), "pc", json_string("0xg"));
    REQUIRE(!table_from_json(rows, columns, COUNT_OF(columns), &err));
    CHECK_TEXT(err.text, "row 2: 'pc' has the wrong type");
    json_decref(rows);
    table_destroy(loaded);
    table_destroy(table);
}
