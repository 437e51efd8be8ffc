#include "common/number.h"
#include "reduce/analysis/issue_queue.h"
#include "reduce/analysis/tree.h"
#include "reduce/modules/registry.h"
#include "tests/support/check.h"
#include <math.h>

TEST(every_module_says_in_one_way_how_its_regions_combine)
{
    for (size_t i = 0; i < module_count(); i++) {
        const struct module_rules *rules = module_at(i)->rules;
        REQUIRE(rules);
        CU_ASSERT_EQUAL(!!rules->sum + !!rules->derive + !!rules->choose, 1);
    }
}

TEST(scaled_parts_are_near_and_make_the_scaled_whole)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        int64_t parts[20], sum = 0, scaled = 0;
        struct scale scale = {.to = (int64_t)(random_next(&seed) >> (24 + trial % 38))};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            scale.from += parts[i] = 1 + (int64_t)(random_next(&seed) >> 24);
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            int64_t part = scale_part(scale, &sum, parts[i]);
            CU_ASSERT(fabs((double)part - (double)parts[i] / (double)scale.from * (double)scale.to) < 1.001);
            scaled += part;
        }
        CU_ASSERT_EQUAL(scaled, scale.to);
    }
}

TEST(a_node_from_a_later_region_goes_below_its_parent)
{
    static const struct table_column columns[] = {
        {"level", CELL_INTEGER, ""}, {"node", CELL_TEXT, ""}, {"slots", CELL_INTEGER, ""}, {"share", CELL_SHARE, ""}};
    static const struct {
        const char *node;
        int64_t slots;
    } expected[] = {{"a", 7}, {"a/x", 3}, {"a/y", 4}, {"a/y/z", 4}, {"ab", 3}};
    struct table *table = table_create(columns, COUNT_OF(columns));
    tree_add(table, "a/x", 100);
    tree_add(table, "ab", 100);
    tree_add(table, "a/y/z", 100);
    tree_scale(table, (struct scale){10, 300});
    REQUIRE(table->row_count == COUNT_OF(expected));
    for (size_t row = 0; row < table->row_count; row++) {
        CHECK_TEXT(table_get(table, row, "node").text, expected[row].node);
        CU_ASSERT_EQUAL(table_get(table, row, "slots").integer, expected[row].slots);
    }
    table_destroy(table);
}

/* Of (0, 0) and (2, 2) once, and (4, 0) twice: the means are 2.5 and 0.5, so xx = 11, yy = 3 and xy = -1. */
TEST(a_pooled_correlation_is_that_of_all_the_weighted_points)
{
    struct correlation sum = {0};
    correlation_add(&sum, &(struct correlation){2, 2, .mean_x = 1, .mean_y = 1, .xx = 2, .yy = 2, .xy = 2}, 1);
    correlation_add(&sum, &(struct correlation){1, 1, .mean_x = 4, .mean_y = 0}, 2);
    CU_ASSERT_DOUBLE_EQUAL(correlation_coefficient(&sum).real, -1 / sqrt(33), 1e-12);
}

TEST(a_note_names_its_regions_unless_all_have_it)
{
    struct region_notes notes = {0};
    for (size_t region = 1; region <= 3; region++) {
        struct table *own = table_create(NULL, 0);
        table_note(own, "all");
        table_note(own, "%s", region == 1 ? "one" : "two");
        region_notes_add(&notes, region, own);
        table_destroy(own);
    }
    struct table *table = table_create(NULL, 0);
    region_notes_finish(&notes, 3, table);
    REQUIRE(table->note_count == 3);
    CHECK_TEXT(table->notes[0], "all");
    CHECK_TEXT(table->notes[1], "region 1: one");
    CHECK_TEXT(table->notes[2], "region 2 and 1 more: two");
    table_destroy(table);
}
