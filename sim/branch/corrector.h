/* The statistical corrector of TAGE-SC-L (Seznec, 2016): a sum of counters that overrules TAGE on branches that are
 * only biased, or that follow their own history. 10 x 1024 counters of 6 bits and 256 local histories make 8 KiB. */
#ifndef SIM_BRANCH_CORRECTOR_H
#define SIM_BRANCH_CORRECTOR_H

#include "sim/branch/tage.h"

enum { CORRECTOR_TABLES = 10, CORRECTOR_INDEX_BITS = 10, CORRECTOR_LOCAL_BITS = 8 };

/* All zero is a corrector that has seen nothing. */
struct corrector {
    int8_t tables[CORRECTOR_TABLES][1 << CORRECTOR_INDEX_BITS];
    uint16_t locals[1 << CORRECTOR_LOCAL_BITS];
    int threshold_change; /* in eighths */
    int8_t distrust[2];   /* of a small sum, against a TAGE of medium and of high confidence */
};

struct corrector_record {
    uint16_t indices[CORRECTOR_TABLES];
    uint16_t local;
    int16_t sum;
    uint8_t local_index;
    int8_t contest; /* the `distrust` counter that decided, or -1 */
};

/* `taken` is the prediction so far. */
struct direction corrector_predict(const struct corrector *corrector, struct corrector_record *record, uint64_t pc_hash,
                                   uint64_t outcomes, const struct tage_record *tage, bool taken);
void corrector_train(struct corrector *corrector, const struct corrector_record *record, bool taken);

static inline void corrector_speculate(struct corrector *corrector, const struct corrector_record *record, bool taken)
{
    corrector->locals[record->local_index] = (uint16_t)(record->local << 1 | taken);
}

static inline void corrector_undo(struct corrector *corrector, const struct corrector_record *record)
{
    corrector->locals[record->local_index] = record->local;
}

#endif
