#include "common/number.h"
#include "tests/sim/memory/harness.h"
#include "tests/support/check.h"
#include <string.h>

static uint64_t latency_of(struct harness *harness, enum access_kind kind, uint64_t line)
{
    const struct harness_access *access = harness_start(harness, kind, line);
    harness_run(harness, NEVER);
    return access->done - access->start;
}

TEST(a_load_pays_the_look_up_of_each_level_that_it_reaches)
{
    struct harness *harness = harness_create("");
    CHECK_EQUAL(latency_of(harness, ACCESS_LOAD, 0), T_COLD_MISS);
    CHECK_EQUAL(harness_serve(harness, ACCESS_LOAD, 0), LEVEL_L1D);
    CHECK_EQUAL(latency_of(harness, ACCESS_FETCH, 0), T_L1 + T_L2); /* the L1s share the L2 */
    /* Two more lines of its set push it out of two ways, but not out of four. */
    CHECK_EQUAL(latency_of(harness, ACCESS_LOAD, 4), T_L1 + T_L2 + T_LLC + T_ROW_HIT);
    harness_serve(harness, ACCESS_LOAD, 8);
    CHECK_EQUAL(latency_of(harness, ACCESS_LOAD, 0), T_L1 + T_L2 + T_LLC);
    harness_destroy(harness);
}

TEST(misses_of_one_line_share_an_mshr_and_none_is_quicker_than_a_hit)
{
    struct harness *harness = harness_create("'l1d.mshrs': 1");
    const struct harness_access *first = harness_start(harness, ACCESS_LOAD, 0);
    harness_run(harness, 10);
    const struct harness_access *early = harness_start(harness, ACCESS_STORE, 0);
    harness_run(harness, T_COLD_MISS - 1);
    const struct harness_access *late = harness_start(harness, ACCESS_LOAD, 0);
    harness_run(harness, NEVER);
    CHECK_EQUAL(first->done, T_COLD_MISS);
    CHECK_EQUAL(early->done, T_COLD_MISS);
    CHECK_EQUAL(early->completion.owner, first->completion.access.seq);
    CHECK_EQUAL(early->completion.mshr_wait, 0);
    CHECK_EQUAL(late->done, late->start + T_L1);
    CHECK_EQUAL(harness_counter(harness, "l1d_misses"), 1);
    CHECK_EQUAL(harness_counter(harness, "l1d_merges"), 2);
    CHECK_EQUAL(harness_counter(harness, "dram_reads"), 1);
    harness_destroy(harness);
}

TEST(a_fetch_and_a_load_of_one_line_merge_in_the_l2)
{
    struct harness *harness = harness_create("");
    const struct harness_access *load = harness_start(harness, ACCESS_LOAD, 0),
                                *fetch = harness_start(harness, ACCESS_FETCH, 0);
    harness_run(harness, NEVER);
    CHECK_EQUAL(load->done, T_COLD_MISS);
    CHECK_EQUAL(fetch->done, T_COLD_MISS);
    CHECK_EQUAL(harness_counter(harness, "l2_merges"), 1);
    CHECK_EQUAL(harness_counter(harness, "llc_accesses"), 1);
    harness_destroy(harness);
}

TEST(misses_beyond_the_mshrs_wait_their_turn)
{
    struct harness *harness = harness_create("'l1d.mshrs': 2");
    for (uint64_t bank = 0; bank < DRAM_BANKS; bank++)
        harness_start(harness, ACCESS_LOAD, bank * ROW_LINES);
    harness_run(harness, NEVER);
    for (unsigned i = 0; i < DRAM_BANKS; i++) {
        const struct harness_access *access = &harness->accesses[i];
        CHECK_EQUAL(access->done, (i / 2 + 1) * T_COLD_MISS + i % 2 * T_BURST);
        CHECK_EQUAL(access->completion.mshr_wait, i < 2 ? 0 : harness->accesses[i - 2].done);
        CHECK_EQUAL(access->completion.queue_wait, i == 1 ? T_BURST : 0);
    }
    CHECK_EQUAL(harness_counter(harness, "l1d_mshr_waits"), 2);
    harness_destroy(harness);
}

TEST(the_l2s_mshrs_limit_misses_too)
{
    struct harness *harness = harness_create("'l2.mshrs': 1");
    harness_start(harness, ACCESS_LOAD, 0);
    const struct harness_access *second = harness_start(harness, ACCESS_LOAD, ROW_LINES);
    harness_run(harness, NEVER);
    CHECK_EQUAL(second->done, T_COLD_MISS + T_L2 + T_LLC + T_ROW_CLOSED);
    CHECK_EQUAL(second->completion.mshr_wait, 0);
    CHECK_EQUAL(harness_counter(harness, "l2_mshr_waits"), 1);
    harness_destroy(harness);
}

TEST(a_squash_forgets_only_the_younger_loads_that_have_no_mshr)
{
    struct harness *harness = harness_create("'l1d.mshrs': 1");
    const struct harness_access *under_way = harness_start(harness, ACCESS_LOAD, 0);
    const struct harness_access *older = harness_start(harness, ACCESS_LOAD, 1);
    const struct harness_access *younger = harness_start(harness, ACCESS_LOAD, 2);
    const struct harness_access *joined = harness_start(harness, ACCESS_LOAD, 3);
    const struct harness_access *store = harness_start(harness, ACCESS_STORE, 3);
    hierarchy_squash(harness->memory, 2);
    harness_run(harness, NEVER);
    CU_ASSERT(under_way->completions == 1 && older->completions == 1 && store->completions == 1);
    CU_ASSERT(younger->completions == 0 && joined->completions == 0);
    CHECK_EQUAL(store->completion.owner, store->completion.access.seq);
    CHECK_EQUAL(harness_counter(harness, "dram_reads"), 3);

    const struct harness_access *wrong_path = harness_start(harness, ACCESS_LOAD, 2);
    hierarchy_squash(harness->memory, 0);
    harness_run(harness, NEVER);
    CHECK_EQUAL(wrong_path->completion.level, LEVEL_DRAM);
    CHECK_EQUAL(harness_serve(harness, ACCESS_LOAD, 2), LEVEL_L1D);
    harness_destroy(harness);
}

TEST(a_written_line_reaches_dram_once_and_a_clean_one_never)
{
    for (int writes = 0; writes < 2; writes++) {
        struct harness *harness = harness_create("");
        harness_start(harness, ACCESS_LOAD, 0);
        harness_serve(harness, writes ? ACCESS_STORE : ACCESS_LOAD, 0); /* it joins the load's miss */
        for (uint64_t other = 1; other <= 16; other++)
            harness_serve(harness, ACCESS_LOAD, 4 * other);
        CHECK_EQUAL(harness_counter(harness, "l1d_writebacks"), writes);
        CHECK_EQUAL(harness_counter(harness, "l2_writebacks"), writes);
        CHECK_EQUAL(harness_counter(harness, "dram_writes"), writes);
        CHECK_EQUAL(harness_counter(harness, "dram_reads"), 17);
        harness_destroy(harness);
    }
}

TEST(an_ideal_l1d_always_hits_and_one_for_some_code_leaves_its_lines_to_the_rest)
{
    struct harness *harness = harness_create("'ideal.l1d': true");
    CHECK_EQUAL(harness_serve(harness, ACCESS_STORE, 9), LEVEL_L1D);
    CHECK_EQUAL(harness_serve(harness, ACCESS_FETCH, 9), LEVEL_DRAM);
    harness_destroy(harness);

    harness = harness_create("'ideal': {'l1d': true, 'from_pc': '0x1000', 'to_pc': '0x1004'}");
    CHECK_EQUAL(harness_serve(harness, ACCESS_LOAD, 9), LEVEL_L1D);
    harness->pc = 0x1004;
    CHECK_EQUAL(harness_serve(harness, ACCESS_LOAD, 9), LEVEL_L1D);
    CHECK_EQUAL(harness_serve(harness, ACCESS_LOAD, 10), LEVEL_DRAM);
    harness_destroy(harness);
}

TEST(an_ideal_store_to_a_line_that_is_on_its_way_is_still_written_back)
{
    struct harness *harness = harness_create("'ideal': {'l1d': true, 'from_pc': '0x2000', 'to_pc': '0x2004'}");
    harness_start(harness, ACCESS_LOAD, 0);
    harness->pc = 0x2000;
    CHECK_EQUAL(harness_serve(harness, ACCESS_STORE, 0), LEVEL_L1D);
    harness_serve(harness, ACCESS_LOAD, 2);
    harness_serve(harness, ACCESS_LOAD, 4);
    CHECK_EQUAL(harness_counter(harness, "l1d_writebacks"), 1);
    harness_destroy(harness);
}

TEST(counters_start_again_when_the_window_opens)
{
    struct harness *harness = harness_create("");
    harness_serve(harness, ACCESS_LOAD, 0);
    hierarchy_count_begin(harness->memory);
    harness_serve(harness, ACCESS_LOAD, 0);
    CHECK_EQUAL(harness_counter(harness, "l1d_accesses"), 1);
    CHECK_EQUAL(harness_counter(harness, "l1d_misses"), 0);
    CHECK_EQUAL(harness_counter(harness, "dram_reads"), 0);
    harness_destroy(harness);
}

/* Three write-back caches with no time. A set is a list, from the line that was used last. */
struct model_cache {
    unsigned sets, ways, writebacks;
    struct model_line {
        uint64_t line; /* 0 is none */
        bool dirty;
    } lists[4][4];
};

enum { MODEL_CACHES = 3 };

/* The depth that serves it. A write-back brings its whole line, so it fetches nothing. */
static int model_access(struct model_cache *caches, int depth, uint64_t line, bool writes, bool fetches)
{
    if (depth == MODEL_CACHES)
        return depth;
    struct model_cache *cache = &caches[depth];
    struct model_line *list = cache->lists[line % cache->sets];
    unsigned at = 0;
    while (at + 1 < cache->ways && list[at].line != line)
        at++;
    struct model_line found = list[at];
    bool hit = found.line == line;
    int served = hit || !fetches ? depth : model_access(caches, depth + 1, line, false, true);
    if (!hit && found.dirty) {
        cache->writebacks++;
        model_access(caches, depth + 1, found.line, true, false);
    }
    memmove(list + 1, list, at * sizeof *list);
    list[0] = (struct model_line){line, writes || (hit && found.dirty)};
    return served;
}

TEST(random_accesses_one_at_a_time_are_served_and_written_back_as_in_a_model)
{
    static const enum level levels[] = {LEVEL_L1D, LEVEL_L2, LEVEL_LLC, LEVEL_DRAM};
    struct model_cache model[MODEL_CACHES] = {{.sets = 2, .ways = 2}, {.sets = 4, .ways = 2}, {.sets = 4, .ways = 4}};
    struct harness *harness = harness_create("");
    uint64_t seed = 1;
    int wrong = 0, served[4] = {0};
    for (int i = 0; i < HARNESS_ACCESSES; i++) {
        uint64_t line = 1 + random_next(&seed) % 28;
        bool writes = random_next(&seed) % 3 == 0;
        int depth = model_access(model, 0, line, writes, true);
        wrong += harness_serve(harness, writes ? ACCESS_STORE : ACCESS_LOAD, line) != levels[depth];
        served[depth]++;
    }
    CHECK_EQUAL(wrong, 0);
    CU_ASSERT(served[0] > 100 && served[1] > 100 && served[2] > 100 && served[3] > 100);
    CHECK_EQUAL(harness_counter(harness, "dram_reads"), served[3]);
    CHECK_EQUAL(harness_counter(harness, "l1d_writebacks"), model[0].writebacks);
    CHECK_EQUAL(harness_counter(harness, "l2_writebacks"), model[1].writebacks);
    CHECK_EQUAL(harness_counter(harness, "dram_writes"), model[2].writebacks);
    harness_destroy(harness);
}

/* The most misses that held an L1D MSHR at once, by what their completions say. */
static unsigned most_in_flight(const struct harness *harness)
{
    unsigned most = 0;
    for (uint32_t i = 0; i < harness->count; i++) {
        uint64_t moment = harness->accesses[i].start + harness->accesses[i].completion.mshr_wait;
        unsigned count = 0;
        for (uint32_t seq = 0; seq < harness->count; seq++) {
            const struct harness_access *other = &harness->accesses[seq];
            count += other->completion.level != LEVEL_L1D && other->completion.owner == seq &&
                     other->start + other->completion.mshr_wait <= moment && moment < other->done;
        }
        most = count > most ? count : most;
    }
    return most;
}

TEST(random_overlapping_accesses_each_complete_once_within_the_mshrs)
{
    static const uint64_t least[] = {[LEVEL_L1D] = T_L1,
                                     [LEVEL_L2] = T_L1 + T_L2,
                                     [LEVEL_LLC] = T_L1 + T_L2 + T_LLC,
                                     [LEVEL_DRAM] = T_L1 + T_L2 + T_LLC + T_CONTROLLER};
    struct harness *harness =
        harness_create("'l1d.mshrs': 5, 'l2.mshrs': 3, 'dram.read_queue': 2, 'dram.write_queue': 2");
    uint64_t seed = 2;
    for (int i = 0; i < 1000; i++) {
        harness_run(harness, harness->cycle + random_next(&seed) % 40);
        enum access_kind kind = random_next(&seed) % 3 ? ACCESS_LOAD : ACCESS_STORE;
        harness_start(harness, kind, random_next(&seed) % 40 * 7);
    }
    harness_run(harness, NEVER);
    int hits = 0;
    for (uint32_t seq = 0; seq < harness->count; seq++) {
        const struct harness_access *access = &harness->accesses[seq];
        const struct completion *completion = &access->completion;
        uint64_t floor = completion->owner == seq ? least[completion->level] : T_L1;
        REQUIRE(access->completions == 1);
        REQUIRE(access->done >= access->start + completion->mshr_wait + completion->queue_wait + floor);
        hits += completion->level == LEVEL_L1D;
    }
    CHECK_EQUAL(most_in_flight(harness), 5);
    CHECK_EQUAL(hits + harness_counter(harness, "l1d_misses") + harness_counter(harness, "l1d_merges"), harness->count);
    CHECK_EQUAL(harness_counter(harness, "l2_accesses"), harness_counter(harness, "l1d_misses"));
    CHECK_EQUAL(harness_counter(harness, "dram_reads"), harness_counter(harness, "llc_misses"));
    harness_destroy(harness);
}
