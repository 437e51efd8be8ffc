/* TAGE, which the statistical corrector and then the loop predictor may overrule; and the same without those. */
#include "common/alloc.h"
#include "sim/branch/corrector.h"
#include "sim/branch/loop.h"
#include "sim/branch/tage.h"

struct composite {
    bool has_corrector, has_loops;
    struct tage tage;
    struct corrector corrector;
    struct loop_predictor loops;
};

struct composite_record {
    struct tage_record tage;
    struct corrector_record corrector;
    struct loop_record loop;
    bool taken;
};

static struct composite *create(bool has_corrector, bool has_loops)
{
    struct composite *composite = xcalloc(1, sizeof *composite);
    composite->has_corrector = has_corrector;
    composite->has_loops = has_loops;
    tage_init(&composite->tage);
    return composite;
}

static struct direction predict(void *state, void *opaque, uint64_t pc, const struct history *history)
{
    const struct composite *composite = state;
    struct composite_record *record = opaque;
    uint64_t pc_hash = branch_hash(pc);
    tage_predict(&composite->tage, &record->tage, pc_hash, history);
    struct direction direction = {record->tage.taken, record->tage.confidence == TAGE_LOW};
    if (composite->has_corrector)
        direction = corrector_predict(&composite->corrector, &record->corrector, pc_hash, history->outcomes,
                                      &record->tage, direction.taken);
    if (composite->has_loops && loop_predict(&composite->loops, &record->loop, pc_hash))
        direction = (struct direction){.taken = record->loop.taken};
    record->taken = direction.taken;
    return direction;
}

static void speculate(void *state, void *opaque, bool taken)
{
    struct composite *composite = state;
    const struct composite_record *record = opaque;
    if (composite->has_corrector)
        corrector_speculate(&composite->corrector, &record->corrector, taken);
    if (composite->has_loops)
        loop_speculate(&composite->loops, &record->loop, taken);
}

static void undo(void *state, const void *opaque)
{
    struct composite *composite = state;
    const struct composite_record *record = opaque;
    if (composite->has_corrector)
        corrector_undo(&composite->corrector, &record->corrector);
    if (composite->has_loops)
        loop_undo(&composite->loops, &record->loop);
}

static void train(void *state, const void *opaque, bool taken)
{
    struct composite *composite = state;
    const struct composite_record *record = opaque;
    if (composite->has_corrector)
        corrector_train(&composite->corrector, &record->corrector, taken);
    if (composite->has_loops)
        loop_train(&composite->loops, &record->loop, taken, record->tage.taken);
    tage_train(&composite->tage, &record->tage, taken, record->taken != taken);
}

#define COMPOSITE(ops, text, has_corrector, has_loops)                                                               \
    static void *ops##_create(const struct machine *machine)                                                         \
    {                                                                                                                \
        (void)machine;                                                                                               \
        return create(has_corrector, has_loops);                                                                     \
    }                                                                                                                \
    const struct predictor_ops ops = {text, sizeof(struct composite_record), ops##_create, predict, speculate, undo, \
                                      train}

COMPOSITE(tage_ops, "tage", false, false);
COMPOSITE(tage_sc_ops, "tage-sc", true, false);
COMPOSITE(tage_sc_l_ops, "tage-sc-l", true, true);
