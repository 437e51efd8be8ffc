/* A trace from another simulator is checked, whatever it says of itself. */
#include "common/alloc.h"
#include "common/file.h"
#include "compiler/compile.h"
#include "compiler/mfir/reader.h"
#include "tests/support/check.h"
#include "tracer/microtracer.h"
#include <stdlib.h>

enum { INSTRUCTIONS = 3000, PARTITION_ROWS = 1100 };

static const char domain_text[] =
    "{\"version\": 1, \"name\": \"core\", \"flows\": [\"instruction\"], \"events\": [{\"name\": \"done\", \"role\": "
    "\"retire\", \"parameters\": [\"seq:flow\", \"dispatch_cycle:cycle\", \"producer1:flow\"]}]}";

struct claim {
    const char *key, *json;
};

static const struct claim like_our_core[] = {{"source", "\"ooo\""}, {"run_id", "\"0123\""}, {0}};

/* One instruction is dispatched every other cycle. Number `odd_one` has the values in `odd`. */
static const char *record(const struct claim *claims, uint64_t odd_one, const uint64_t *odd)
{
    const char *run = check_scratch_path("run");
    char *directory = path_join(run, "trace");
    struct mt_options options = {sizeof options, directory, &(struct mt_domain){.text = domain_text}, 1,
                                 .partition_events = PARTITION_ROWS};
    struct mt_tracer *tracer = mt_open(&options, NULL);
    free(directory);
    REQUIRE(tracer);
    for (uint64_t seq = 1; seq <= INSTRUCTIONS; seq++)
        mt_emit(tracer, 0, 2 * seq + 5, seq == odd_one ? odd : (uint64_t[]){seq, 2 * seq, seq - 1});
    for (; claims->key; claims++)
        mt_describe(tracer, claims->key, claims->json);
    REQUIRE(mt_close(tracer, NULL, NULL));
    return run;
}

static void check_refused(const char *run, const char *words)
{
    struct error err = {0};
    CU_ASSERT(!compile_finish(run, &err));
    CHECK_CONTAINS(err.text, words);
    CHECK_EQUAL(compile_progress(run).stage, COMPILE_SEALED);
}

TEST(the_name_of_our_core_excuses_no_broken_rule)
{
    check_refused(record(like_our_core, 2000, (uint64_t[]){2000, 4006, 1}),
                  "row 1999 of retired: commit_cycle (4005) comes before dispatch_cycle");
    check_refused(record(like_our_core, 7, (uint64_t[]){7, 14, 7}), "row 6 of retired: producer1 (7) is not older");
    check_refused(record(like_our_core, PARTITION_ROWS + 1, (uint64_t[]){PARTITION_ROWS, 2202, 1}),
                  "row 1100 of retired: seq (1100) does not follow");
    check_refused(record(like_our_core, 7, (uint64_t[]){7, 14, (uint64_t)-5}), "producer1 (-5) is out of range");
}

TEST(the_name_of_our_core_gives_no_capability)
{
    const char *run = record(like_our_core, 0, NULL);
    struct error err;
    REQUIRE_OK(compile_finish(run, &err), &err);
    struct mfir *mfir = mfir_open(run, &err);
    REQUIRE_OK(mfir, &err);
    CU_ASSERT(!mfir_info(mfir)->replayable && !mfir_info(mfir)->exact_slots);
    mfir_close(mfir);
}

TEST(a_claim_of_exact_slots_must_be_true)
{
    check_refused(
        record((struct claim[]){{"exact_slots", "true"}, {"start_cycle", "1000"}, {"end_cycle", "5000"}, {0}}, 0, NULL),
        "fill 2000 slots, but width x cycles is 4000");
    check_refused(record((struct claim[]){{"exact_slots", "1"}, {0}}, 0, NULL), "exact_slots must be true or false");
}
