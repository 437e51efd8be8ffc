#include "common/alloc.h"
#include "common/number.h"
#include "reduce/fixes/candidates.h"
#include "reduce/fixes/change.h"
#include "reduce/fixes/fixes.h"
#include "reduce/fixes/resize.h"
#include "tests/support/check.h"
#include <string.h>

static struct machine random_machine(uint64_t *seed)
{
    static const char *const presets[] = {"golden-cove", "small", "champsim"};
    static const char *const changes[] = {"",
                                          "l1d.size=48KiB l1d.ways=12 l2.size=1280KiB l2.ways=10",
                                          "l1d.size=64 l1d.ways=1 core.width=1 core.rob=1 branch.ras=1",
                                          "llc.size=1GiB core.rob=8192 core.width=64 l1d.mshrs=1024 branch.btb=1048576",
                                          "l2.prefetcher=next-line core.store_sets=0 dram.burst_ps=1 fetch.redirect=1",
                                          "ideal.l1d=true ideal.branch=true"};
    struct machine machine;
    struct error err;
    json_t *settings = change_settings(changes[random_next(seed) % COUNT_OF(changes)]);
    REQUIRE_OK(machine_load(&machine, presets[random_next(seed) % COUNT_OF(presets)], &err) &&
                   machine_apply(&machine, settings, &err),
               &err);
    json_decref(settings);
    return machine;
}

static int64_t random_size(uint64_t *seed)
{
    return (int64_t)(random_next(seed) >> (24 + random_next(seed) % 40));
}

static void check_buildable(const struct machine *was, const char *change)
{
    struct machine now = *was;
    struct error err;
    json_t *settings = change_settings(change);
    CU_ASSERT(json_object_size(settings) && !strstr(change, "ideal."));
    REQUIRE_OK(machine_apply(&now, settings, &err) && machine_validate(&now, &err), &err);
    CU_ASSERT(now.l1d.size >= was->l1d.size && now.l1d.size <= (257 << 10));
    CU_ASSERT(now.llc.size / 8 <= was->llc.size);
    CU_ASSERT(now.core.rob <= max_u64(was->core.rob, 2048));
    CU_ASSERT(now.l1d.latency >= 3 && now.latency.div >= 7);
    CU_ASSERT(now.l1d.mshrs == was->l1d.mshrs || now.l1d.mshrs <= min_u64(now.l2.mshrs, now.llc.mshrs));
    json_decref(settings);
}

TEST(more_ways_leave_a_whole_number_of_sets)
{
    struct machine machine = {.l1d = {.size = 6 * 2 * LINE_BYTES, .ways = 2}};
    CU_ASSERT_EQUAL(resize_ways(machine, LEVEL_L1D, 8).l1d.ways, 4);
    machine.l1d.size = 2 * LINE_BYTES;
    CU_ASSERT_EQUAL(resize_ways(machine, LEVEL_L1D, 2).l1d.ways, 2);
}

TEST(whatever_a_finding_needs_its_candidates_could_be_built)
{
    uint64_t seed = 1;
    size_t seen = 0;
    for (int trial = 0; trial < 12 * MECHANISM_COUNT; trial++) {
        struct machine machine = random_machine(&seed);
        enum level level = (enum level)(LEVEL_L1D + random_next(&seed) % 3);
        struct finding finding = {(enum mechanism_kind)(trial % MECHANISM_COUNT), .gain = 0.9};
        finding.needs = (struct finding_needs){.level = level, .served_by = (enum level)(level + 1)};
        finding.needs.unit = (enum unit)(random_next(&seed) % (UNIT_COUNT + 1));
        finding.needs.bytes = random_size(&seed);
        finding.needs.ways = random_size(&seed) % 4096;
        finding.needs.entries = random_size(&seed);
        finding.needs.stride_bytes = random_size(&seed);
        struct candidates list = {&machine,
                                  .source = &(struct source_capabilities){
                                      .oracle = true, .wrong_path = true, .operations = true, .micro_ops = true}};
        fix_candidates_add(&list, &finding, 1);
        for (size_t i = 0; i < list.count; i++, seen++) {
            check_buildable(&machine, list.at[i].change);
            if (list.at[i].larger)
                check_buildable(&machine, list.at[i].larger);
            CU_ASSERT(list.at[i].estimate >= 0 && list.at[i].estimate < 1);
        }
        fix_candidates_release(&list);
    }
    CU_ASSERT(seen > 200);
}

static void add_candidate(struct table *proposed, const char *change, const char *larger)
{
    struct cell cells[FIX_COLUMNS] = {cell_integer((int64_t)proposed->row_count + 1), cell_text(change)};
    cells[table_find_column(proposed, "basis")] = cell_text("replay");
    cells[table_find_column(proposed, "larger_step")] = cell_text(larger);
    table_add_row(proposed, cells, FIX_COLUMNS);
}

TEST(measured_candidates_are_ranked_and_the_useless_dropped)
{
    struct table *proposed = table_create(fix_columns, FIX_COLUMNS), *fixes = table_create(fix_columns, FIX_COLUMNS);
    add_candidate(proposed, "harmful", "more harmful");
    add_candidate(proposed, "good", "no better");
    add_candidate(proposed, "best", "better still");
    add_candidate(proposed, "untried", NULL);
    struct measurements measured = {0};
    measurements_add(&measured, &(struct measurement){"harmful", 1000, 1100, NULL});
    measurements_add(&measured, &(struct measurement){"good", 1000, 800, NULL});
    measurements_add(&measured, &(struct measurement){"best", 1000, 500, NULL});
    json_t *next = fixes_unmeasured(proposed, 3, &measured), *expected = json_pack("[ss]", "no better", "better still");
    CU_ASSERT(json_equal(next, expected));

    measurements_add(&measured, &(struct measurement){"no better", 1000, 799, NULL});
    measurements_add(&measured, &(struct measurement){"better still", 1000, 300, NULL});
    fixes_rank(fixes, proposed, &measured);
    REQUIRE(fixes->row_count == 3);
    CU_ASSERT_STRING_EQUAL(table_get(fixes, 0, "change").text, "better still");
    CU_ASSERT_STRING_EQUAL(table_get(fixes, 2, "change").text, "good");
    CU_ASSERT_DOUBLE_EQUAL(table_get(fixes, 0, "gain").real, 0.7, 1e-12);
    json_decref(expected);
    json_decref(next);
    measurements_release(&measured);
    table_destroy(fixes);
    table_destroy(proposed);
}

TEST(a_failed_forwarding_is_offered_a_faster_l1d_by_itself)
{
    struct machine machine;
    struct error err;
    REQUIRE_OK(machine_load(&machine, "golden-cove", &err), &err);
    struct candidates list = {&machine, .source = &(struct source_capabilities){
                                            .oracle = true, .wrong_path = true, .operations = true, .micro_ops = true}};
    fix_candidates_add(&list, &(struct finding){MECHANISM_STORE_FORWARD, .gain = 0.9}, 1);
    REQUIRE(list.count);
    CU_ASSERT_STRING_EQUAL(list.at[0].change, "l1d.latency=3");
    CU_ASSERT_STRING_EQUAL(list.at[0].meaning, "a faster L1D");
    fix_candidates_release(&list);
}
