/* TAGE (Seznec and Michaud, 2006): tagged tables for geometrically growing history lengths, over a bimodal base. The
 * longest match predicts. 12 x 2048 entries of 17 bits and 8192 of 2 bits make 53 KiB. */
#ifndef SIM_BRANCH_TAGE_H
#define SIM_BRANCH_TAGE_H

#include "sim/branch/predictor.h"

enum { TAGE_TABLES = 12, TAGE_INDEX_BITS = 11, TAGE_TAG_BITS = 13, TAGE_BASE_BITS = 13 };

enum tage_confidence { TAGE_LOW, TAGE_MEDIUM, TAGE_HIGH };

struct tage_entry {
    uint16_t tag;
    int8_t counter;
    bool useful;
};

struct tage {
    struct history_window windows[TAGE_TABLES];
    struct tage_entry tables[TAGE_TABLES][1 << TAGE_INDEX_BITS];
    int8_t base[1 << TAGE_BASE_BITS];
    int8_t distrust_new[TAGE_TABLES]; /* whether the next longest match does better than a weak entry */
    int pressure;                     /* allocations refused, less those made */
    uint64_t random;
};

struct tage_record {
    uint32_t keys[TAGE_TABLES]; /* index above tag */
    uint16_t base;
    int8_t provider, alternate; /* the two longest matches; -1 is the base */
    bool provider_taken, alternate_taken, taken;
    uint8_t confidence; /* enum tage_confidence */
};

void tage_init(struct tage *tage);
void tage_predict(const struct tage *tage, struct tage_record *record, uint64_t pc_hash, const struct history *history);
/* `mispredicted` is the verdict on the whole predictor, of which TAGE may be a part. */
void tage_train(struct tage *tage, const struct tage_record *record, bool taken, bool mispredicted);

#endif
