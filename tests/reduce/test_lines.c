/* The order in which lines were used, and the use of their bytes. */
#include "common/number.h"
#include "reduce/data/lines.h"
#include "tests/support/check.h"

enum { LINE = 64 };

static void count_line(void *count, const struct line_visit *line)
{
    (void)line;
    ++*(int64_t *)count;
}

static struct data_access load(int64_t address, int64_t bytes, int missed, int64_t request)
{
    return (struct data_access){.address = address, .bytes = bytes, .missed = missed, .request = request};
}

static void add(struct line_tracker *tracker, struct data_access access)
{
    (void)line_tracker_add(tracker, &access, 0);
}

TEST(a_reuse_distance_is_the_number_of_lines_used_since)
{
    enum { LINES = 300, ACCESSES = 5000 };
    struct line_tracker *tracker = line_tracker_create();
    int64_t last_use[LINES] = {0};
    uint64_t seed = 5;
    for (int64_t now = 1; now <= ACCESSES; now++) {
        int64_t line = (int64_t)(random_next(&seed) % LINES), wanted = 0, found = 0, address = line * 4099 * LINE;
        for (int other = 0; other < LINES && last_use[line]; other++)
            wanted += last_use[other] >= last_use[line];
        line_tracker_since(tracker, address, count_line, &found);
        CHECK_EQUAL(found, wanted);
        add(tracker, load(address + now % LINE, 1, 0, MFIR_NULL));
        last_use[line] = now;
    }
    line_tracker_destroy(tracker);
}

TEST(a_line_is_used_until_that_cache_fetches_it_again)
{
    struct line_tracker *tracker = line_tracker_create();
    add(tracker, load(0, 8, 3, 1));
    add(tracker, load(4, 8, 3, 1)); /* joins that miss, and adds 4 bytes */
    add(tracker, load(32, 2, 1, 2));
    add(tracker, load(60, 8, 0, MFIR_NULL)); /* half of it is in the next line */
    CHECK_EQUAL(line_tracker_finish(tracker), 2);
    struct line_use l1d = line_tracker_use(tracker, 0, 0), llc = line_tracker_use(tracker, 0, 2);
    CHECK_EQUAL(l1d.fetches, 2);
    CHECK_EQUAL(l1d.repeats, 1);
    CHECK_EQUAL(l1d.used_bytes, 12 + 6);
    CHECK_EQUAL(llc.fetches, 1);
    CHECK_EQUAL(llc.used_bytes, 12 + 6);
    line_tracker_destroy(tracker);
}

TEST(the_oldest_line_is_forgotten_and_still_counted)
{
    struct line_tracker *tracker = line_tracker_create();
    for (int64_t line = 0; line <= TRACKED_LINES; line++)
        add(tracker, load(line * LINE, 4, 1, line));
    struct data_access first = load(0, 4, 1, INT64_MAX), second = load(LINE, 4, 1, INT64_MAX);
    CHECK_EQUAL(line_tracker_refetches(tracker, &first) != NULL, false);
    CHECK_EQUAL(line_tracker_refetches(tracker, &second) != NULL, true);
    CHECK_EQUAL(line_tracker_finish(tracker), TRACKED_LINES);
    CHECK_EQUAL(line_tracker_use(tracker, 0, 0).used_bytes, INT64_C(4) * (TRACKED_LINES + 1));
    line_tracker_destroy(tracker);
}
