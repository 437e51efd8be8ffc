#include "common/alloc.h"
#include "common/number.h"
#include "tests/sim/memory/harness.h"
#include "tests/support/check.h"

enum { WARMING = 1500, COMPARED = 500, LINES = 48 };

struct touch {
    enum access_kind kind;
    uint64_t line, pc;
};

/* A quarter of them stride, for the prefetchers to learn. */
static struct touch next_touch(uint64_t *random, uint64_t *stream)
{
    static const enum access_kind kinds[] = {ACCESS_FETCH, ACCESS_LOAD, ACCESS_STORE};
    uint64_t choice = random_next(random) % 4;
    if (choice == COUNT_OF(kinds))
        return (struct touch){ACCESS_LOAD, *stream += 3, 0x2000};
    return (struct touch){kinds[choice], random_next(random) % LINES, 0x1000 + 4 * choice};
}

static enum level serve(struct harness *harness, struct touch touch)
{
    harness->pc = touch.pc;
    return harness_serve(harness, touch.kind, touch.line);
}

/* The reference is the timed hierarchy, given one access at a time. */
TEST(warming_leaves_the_caches_as_timed_accesses_do)
{
    static const char *const machines[] = {
        "",
        "'l1d.replacement': 'srrip', 'l2.replacement': 'srrip', 'llc.replacement': 'srrip'",
        "'ideal': {'l1d': true, 'from_pc': 4100, 'to_pc': 4104}",
        "'ideal.l1i': true",
    };
    static const char *const counters[] = {"l1i_misses",     "l1d_misses",    "l2_misses",     "llc_misses",
                                           "l1d_writebacks", "l2_writebacks", "llc_writebacks"};
    for (size_t machine = 0; machine < COUNT_OF(machines); machine++) {
        struct harness *timed = harness_create(machines[machine]), *warmed = harness_create(machines[machine]);
        uint64_t random = machine, stream = 1000;
        for (int i = 0; i < WARMING; i++) {
            struct touch touch = next_touch(&random, &stream);
            serve(timed, touch);
            hierarchy_warm(warmed->memory, touch.kind, touch.line * LINE_BYTES, touch.pc);
        }
        hierarchy_count_begin(timed->memory);
        for (int i = 0; i < COMPARED; i++) {
            struct touch touch = next_touch(&random, &stream);
            REQUIRE(serve(warmed, touch) == serve(timed, touch));
        }
        for (size_t i = 0; i < COUNT_OF(counters); i++)
            CHECK_EQUAL(harness_counter(warmed, counters[i]), harness_counter(timed, counters[i]));
        CU_ASSERT(harness_counter(warmed, "llc_writebacks") > 0);
        harness_destroy(timed);
        harness_destroy(warmed);
    }
}

TEST(warming_trains_a_prefetcher_and_keeps_what_it_fetched)
{
    struct harness *harness = harness_create("'l2.size': '16K', 'l2.prefetcher': 'stride'");
    for (uint64_t line = 100; line <= 106; line += 3)
        hierarchy_warm(harness->memory, ACCESS_LOAD, line * LINE_BYTES, harness->pc);
    for (uint64_t line = 109; line < 139; line += 3)
        CHECK_EQUAL(harness_serve(harness, ACCESS_LOAD, line), LEVEL_L2);
    CHECK_EQUAL(harness_counter(harness, "l2_useful_prefetches"), 10);
    harness_destroy(harness);
}
