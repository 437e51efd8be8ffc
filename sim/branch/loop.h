/* The loop predictor of TAGE-SC-L: finds the exit of a loop with a constant trip count, whatever its body does to the
 * global history. */
#ifndef SIM_BRANCH_LOOP_H
#define SIM_BRANCH_LOOP_H

#include "sim/branch/predictor.h"

enum { LOOP_SETS = 16, LOOP_WAYS = 4 };

struct loop_entry {
    uint16_t trips;            /* times that the branch goes the way of the body between two exits */
    uint16_t fetched, retired; /* the same, since the last exit */
    uint8_t confidence, age;
    bool body_taken;
};

/* All zero is a predictor that has seen nothing. */
struct loop_predictor {
    uint16_t tags[LOOP_SETS][LOOP_WAYS];
    struct loop_entry entries[LOOP_SETS][LOOP_WAYS];
    int8_t trust;
    uint64_t random;
};

struct loop_record {
    uint16_t tag, fetched;
    uint8_t set;
    int8_t way; /* -1 without an entry */
    bool confident, taken;
};

/* True if `record->taken` should replace the prediction so far. */
bool loop_predict(const struct loop_predictor *loops, struct loop_record *record, uint64_t pc_hash);
void loop_speculate(struct loop_predictor *loops, const struct loop_record *record, bool taken);
void loop_undo(struct loop_predictor *loops, const struct loop_record *record);
void loop_train(struct loop_predictor *loops, const struct loop_record *record, bool taken, bool tage_taken);

#endif
