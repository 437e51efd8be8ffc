/* A direction predictor. It sees conditional branches only. */
#ifndef SIM_BRANCH_PREDICTOR_H
#define SIM_BRANCH_PREDICTOR_H

#include "sim/branch/history.h"
#include "sim/machine/machine.h"

struct direction {
    bool taken, low_confidence;
};

/* `record` is `record_bytes` of the predictor's own that stay with one branch from `predict` to `train`. */
struct predictor_ops {
    const char *name;
    size_t record_bytes;
    /* One block, which the caller frees. */
    void *(*create)(const struct machine *machine);
    struct direction (*predict)(void *state, void *record, uint64_t pc, const struct history *history);
    /* Optional, for speculative state beyond `history`: fetch followed `taken`; and the reverse, youngest first. */
    void (*speculate)(void *state, void *record, bool taken);
    void (*undo)(void *state, const void *record);
    /* At retirement. */
    void (*train)(void *state, const void *record, bool taken);
};

/* Null, with a message that lists the predictors, for an unknown name. */
const struct predictor_ops *predictor_find(const char *name, struct error *err);

/* Steps a signed saturating counter of `bits` bits. It says "yes" from 0 up. */
static inline int8_t counter_step(int counter, bool up, unsigned bits)
{
    int limit = 1 << (bits - 1);
    return (int8_t)(counter + (up & (counter < limit - 1)) - (!up & (counter > -limit)));
}

static inline bool counter_is_weak(int counter)
{
    return counter == 0 || counter == -1;
}

#endif
