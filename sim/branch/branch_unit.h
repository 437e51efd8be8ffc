/* Next-PC prediction: direction predictor, BTB, return stack and indirect predictor, with speculative history. */
#ifndef SIM_BRANCH_BRANCH_UNIT_H
#define SIM_BRANCH_BRANCH_UNIT_H

#include "common/vocabulary.h"
#include "sim/machine/machine.h"

struct branch_unit;

struct prediction {
    uint64_t target;     /* when taken */
    bool taken;          /* fetch follows `target` */
    bool btb_miss;       /* no structure had a target: a direct jump or call is still taken, but from decode; any
                            other branch that should have been taken falls through */
    bool low_confidence; /* for fetch throttling */
};

bool branch_unit_validate(const struct machine *machine, struct error *err);
/* At most `in_flight` branches are predicted and neither retired nor dropped. */
struct branch_unit *branch_unit_create(const struct machine *machine, uint32_t in_flight);
void branch_unit_destroy(struct branch_unit *unit);

/* Branch ids count up from 0, one for each call of branch_predict, and are reused once dropped.
 * `length` is 0 when it is unknown, as in a trace; `direct_target` is what decode finds for a direct jump or call. */
void branch_predict(struct branch_unit *unit, uint64_t pc, unsigned length, enum control control,
                    uint64_t direct_target, struct prediction *prediction);
/* The branch was mispredicted: drops all that are younger, and repairs history with its real outcome. */
void branch_recover(struct branch_unit *unit, uint64_t branch_id, bool taken, uint64_t target);
/* Drops `branch_id`, if it has been given out, and all that are younger. */
void branch_rewind(struct branch_unit *unit, uint64_t branch_id);
/* Trains on the oldest branch in flight. */
void branch_retire(struct branch_unit *unit, bool taken, uint64_t target);

#endif
