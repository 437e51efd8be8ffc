#include "sim/branch/corrector.h"
#include <stdlib.h>

enum { COUNTER_BITS = 6, FIRST_THRESHOLD = 35, MIN_THRESHOLD = 8, MAX_THRESHOLD = 255 };

/* An untrained corrector agrees with its input, by a margin that grows with TAGE's confidence. */
static const int prior[] = {[TAGE_LOW] = 12, [TAGE_MEDIUM] = 28, [TAGE_HIGH] = 48};

static int threshold_of(const struct corrector *corrector)
{
    return FIRST_THRESHOLD + corrector->threshold_change / 8;
}

static uint64_t newest(uint64_t outcomes, unsigned count)
{
    return outcomes & ((UINT64_C(1) << count) - 1);
}

struct direction corrector_predict(const struct corrector *corrector, struct corrector_record *record, uint64_t pc_hash,
                                   uint64_t outcomes, const struct tage_record *tage, bool taken)
{
    record->local_index = (uint8_t)(pc_hash >> (64 - CORRECTOR_LOCAL_BITS));
    record->local = corrector->locals[record->local_index];
    uint64_t verdict = (uint64_t)tage->confidence << 1 | taken;
    const uint64_t contexts[CORRECTOR_TABLES] = {
        taken,
        verdict << 1 | (tage->provider_taken != tage->alternate_taken),
        verdict << 3 | (uint64_t)(tage->provider + 2) >> 1,
        newest(outcomes, 4) << 1 | taken,
        newest(outcomes, 9),
        newest(outcomes, 16),
        newest(outcomes, 30),
        newest(record->local, 4),
        newest(record->local, 9),
        record->local,
    };
    int sum = taken ? prior[tage->confidence] : -prior[tage->confidence];
#pragma GCC unroll 10
    for (int table = 0; table < CORRECTOR_TABLES; table++) {
        uint16_t index = (uint16_t)((pc_hash + contexts[table]) * HISTORY_BASE >> (64 - CORRECTOR_INDEX_BITS));
        record->indices[table] = index;
        sum += 2 * corrector->tables[table][index] + 1;
    }
    record->sum = (int16_t)sum;
    record->contest = -1;

    int threshold = threshold_of(corrector);
    if ((sum >= 0) == taken)
        return (struct direction){taken, abs(sum) < threshold};
    if (tage->confidence != TAGE_LOW && abs(sum) < threshold / (tage->confidence == TAGE_HIGH ? 2 : 4))
        record->contest = (int8_t)(tage->confidence == TAGE_HIGH);
    bool overrule = record->contest < 0 || corrector->distrust[record->contest] < 0;
    return (struct direction){taken != overrule, abs(sum) < threshold};
}

void corrector_train(struct corrector *corrector, const struct corrector_record *record, bool taken)
{
    bool wrong = (record->sum >= 0) != taken;
    int threshold = threshold_of(corrector);
    if (!wrong && abs(record->sum) >= threshold)
        return;
    if (record->contest >= 0)
        corrector->distrust[record->contest] = counter_step(corrector->distrust[record->contest], wrong, 7);
    /* The threshold settles where it causes as many updates as mistakes do. */
    corrector->threshold_change += wrong ? threshold < MAX_THRESHOLD : -(threshold > MIN_THRESHOLD);
    for (int table = 0; table < CORRECTOR_TABLES; table++) {
        int8_t *counter = &corrector->tables[table][record->indices[table]];
        *counter = counter_step(*counter, taken, COUNTER_BITS);
    }
}
