#include "common/number.h"
#include "sim/branch/branch_unit.h"
#include "tests/support/check.h"

enum { NOISE_PC = 0x1000, SUBJECT_PC = 0x2000, TARGET = 0x800, TRAINING = 30000, MEASURED = 10000 };

struct bench {
    struct branch_unit *unit;
    uint64_t branch_id, random;
};

static struct bench open_bench(const char *key, const char *value)
{
    struct machine machine;
    struct error err;
    REQUIRE_OK(machine_load(&machine, "golden-cove", &err) && machine_set(&machine, key, value, &err), &err);
    return (struct bench){branch_unit_create(&machine, 64), 0, 1};
}

/* Whether the branch is mispredicted. */
static bool run_branch(struct bench *bench, uint64_t pc, enum control control, bool taken, uint64_t target)
{
    struct prediction prediction;
    branch_predict(bench->unit, pc, 4, control, target, &prediction);
    bool wrong = prediction.taken != taken || (taken && prediction.target != target);
    if (wrong)
        branch_recover(bench->unit, bench->branch_id, taken, target);
    branch_retire(bench->unit, taken, target);
    bench->branch_id++;
    return wrong;
}

/* Mispredictions of a branch that falls through once in `period`, with `noise` random branches between its instances.
 */
static int64_t count_misses(const char *predictor, int period, int noise)
{
    struct bench bench = open_bench("branch.predictor", predictor);
    int64_t misses = 0;
    for (int i = 0; i < TRAINING + MEASURED; i++) {
        for (int j = 0; j < noise; j++)
            run_branch(&bench, NOISE_PC + 4 * (uint64_t)j, CONTROL_CONDITIONAL, random_next(&bench.random) & 1, TARGET);
        misses += run_branch(&bench, SUBJECT_PC, CONTROL_CONDITIONAL, i % period != 0, TARGET) && i >= TRAINING;
    }
    branch_unit_destroy(bench.unit);
    return misses;
}

TEST(a_short_period_needs_global_history)
{
    CHECK_EQUAL(count_misses("bimodal", 10, 0), MEASURED / 10);
    CHECK_EQUAL(count_misses("tage", 10, 0), 0);
}

TEST(a_period_that_noise_hides_from_global_history_needs_the_corrector)
{
    CU_ASSERT(count_misses("tage", 5, 20) >= MEASURED / 5 * 9 / 10);
    CU_ASSERT(count_misses("tage-sc", 5, 20) <= MEASURED / 5 / 20);
}

TEST(a_trip_count_beyond_local_history_needs_the_loop_predictor)
{
    CU_ASSERT(count_misses("tage-sc", 50, 4) >= MEASURED / 50 * 9 / 10);
    CU_ASSERT(count_misses("tage-sc-l", 50, 4) <= MEASURED / 50 / 20);
}

TEST(no_predictor_knows_a_coin)
{
    struct bench bench = open_bench("branch.predictor", "tage-sc-l");
    int64_t misses = 0;
    for (int i = 0; i < MEASURED; i++)
        misses += run_branch(&bench, NOISE_PC, CONTROL_CONDITIONAL, random_next(&bench.random) & 1, TARGET);
    CU_ASSERT(misses > MEASURED * 47 / 100 && misses < MEASURED * 53 / 100);
    branch_unit_destroy(bench.unit);
}

TEST(an_indirect_jump_that_cycles_through_targets_is_learnt)
{
    struct bench bench = open_bench("branch.predictor", "bimodal");
    int64_t misses = 0;
    for (uint64_t i = 0; i < 1000; i++)
        misses += run_branch(&bench, SUBJECT_PC, CONTROL_INDIRECT_JUMP, true, TARGET + i % 5 * 64) && i >= 100;
    CHECK_EQUAL(misses, 0);
    branch_unit_destroy(bench.unit);
}

TEST(returns_beyond_the_stack_s_depth_are_mispredicted)
{
    enum { DEPTH = 12, ENTRIES = 8 };
    struct bench bench = open_bench("branch.ras", "8");
    int64_t misses = 0;
    for (uint64_t level = 0; level < DEPTH; level++)
        run_branch(&bench, SUBJECT_PC + 64 * level, CONTROL_CALL, true, TARGET);
    for (uint64_t level = DEPTH; level-- > 0;)
        misses += run_branch(&bench, NOISE_PC, CONTROL_RETURN, true, SUBJECT_PC + 64 * level + 4);
    CHECK_EQUAL(misses, DEPTH - ENTRIES);
    branch_unit_destroy(bench.unit);
}

/* Whether a return is right after a wrong path that returned, if `pops`, and then made a call. */
static bool survives_wrong_path(const char *repair, bool pops)
{
    struct bench bench = open_bench("branch.ras_repair", repair);
    struct prediction ignored;
    run_branch(&bench, SUBJECT_PC, CONTROL_CALL, true, TARGET);
    if (pops)
        branch_predict(bench.unit, TARGET + 8, 4, CONTROL_RETURN, 0, &ignored);
    branch_predict(bench.unit, NOISE_PC, 4, CONTROL_CALL, TARGET, &ignored);
    branch_rewind(bench.unit, bench.branch_id);
    bool right = !run_branch(&bench, TARGET + 16, CONTROL_RETURN, true, SUBJECT_PC + 4);
    branch_unit_destroy(bench.unit);
    return right;
}

TEST(pointer_repair_undoes_a_push_and_only_full_repair_an_overwrite)
{
    CU_ASSERT(!survives_wrong_path("none", false));
    CU_ASSERT(survives_wrong_path("pointer", false));
    CU_ASSERT(!survives_wrong_path("pointer", true));
    CU_ASSERT(survives_wrong_path("full", true));
}
