#include "common/alloc.h"
#include "common/file.h"
#include "common/number.h"
#include "sim/regions/cluster.h"
#include "sim/regions/regions.h"
#include "tests/support/check.h"
#include <stdlib.h>
#include <string.h>

static json_t *read_regions(const char *points, const char *weights, struct error *err)
{
    const char *directory = check_scratch_path("regions");
    char *points_path = path_join(directory, "p.simpoints"), *weights_path = path_join(directory, "p.weights");
    REQUIRE_OK(file_make_directories(directory, err) && file_write(points_path, points, strlen(points), err) &&
                   file_write(weights_path, weights, strlen(weights), err),
               err);
    json_t *regions = regions_read_simpoints(points_path, err);
    free(points_path);
    free(weights_path);
    return regions;
}

static void check_regions(const char *points, const char *weights, const char *expected)
{
    struct error err;
    json_t *regions = read_regions(points, weights, &err), *wanted = json_loads(expected, 0, NULL);
    CU_ASSERT(json_equal(regions, wanted));
    json_decref(regions);
    json_decref(wanted);
}

TEST(printed_weights_become_the_counts_of_intervals_again)
{
    /* 13, 250 and 114 of 377 intervals, to six digits. */
    check_regions("90 0\n7 1\n300 2\n", "0.302387 2\n0.0344828 0\n0.66313 1\n",
                  "[{\"interval\": 7, \"weight\": 250}, {\"interval\": 90, \"weight\": 13},"
                  " {\"interval\": 300, \"weight\": 114}]");
}

TEST(weights_need_not_add_up_to_one)
{
    check_regions("1 0\n2 1\n3 2\n", "0.3 0\n0.6 1\n0 2\n",
                  "[{\"interval\": 1, \"weight\": 1}, {\"interval\": 2, \"weight\": 2}]");
}

TEST(a_line_may_end_in_lf_crlf_or_cr)
{
    check_regions("# intervals\r4 0\r\r9 1 # the second\r6 2\r", "0.5 0\r\n0.25 1\n0.25 2",
                  "[{\"interval\": 4, \"weight\": 2}, {\"interval\": 6, \"weight\": 1},"
                  " {\"interval\": 9, \"weight\": 1}]");
    struct error err;
    REQUIRE(!read_regions("4 0\r\n9 1\r\rsix 2\r", "1 0\n", &err));
    CHECK_CONTAINS(err.text, "p.simpoints:4: expected an interval's number");
}

TEST(a_warm_up_is_cut_short_at_the_start_of_the_program)
{
    static const int cases[][3] = {{0, 0, 0}, {1, 0, 100}, {5, 350, 150}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *region = json_pack("{si}", "interval", cases[i][0]);
        json_t *options = json_pack("{si si}", "instructions", 100, "warmup", 150);
        region_set_window(region, options);
        CHECK_EQUAL(json_get_integer(options, "skip", -1), cases[i][1]);
        CHECK_EQUAL(json_get_integer(options, "warmup", -1), cases[i][2]);
        json_decref(region);
        json_decref(options);
    }
}

TEST(clustering_finds_interleaved_phases_and_their_sizes)
{
    enum { COUNT = 100 };
    static const size_t phases[10] = {0, 0, 1, 0, 2, 0, 1, 0, 1, 0}, sizes[] = {60, 30, 10};
    struct point *points = xcalloc(COUNT, sizeof *points);
    uint64_t random = 7;
    for (size_t i = 0; i < COUNT; i++)
        for (size_t k = 0; k < CLUSTER_DIMENSIONS; k++)
            points[i].at[k] = (k == phases[i % 10]) + (double)(random_next(&random) % 100) / 5000;
    size_t weights[COUNT], found = 0;
    cluster_points(points, COUNT, 3, weights);
    for (size_t i = 0; i < COUNT; i++)
        if (weights[i])
            found += CHECK_EQUAL(weights[i], sizes[phases[i % 10]]);
    CHECK_EQUAL(found, 3);
    free(points);
}

TEST(equal_points_make_one_cluster)
{
    struct point points[4] = {0};
    size_t weights[4];
    cluster_points(points, 4, 3, weights);
    CHECK_EQUAL(weights[0], 4);
    CHECK_EQUAL(weights[1] + weights[2] + weights[3], 0);
}
