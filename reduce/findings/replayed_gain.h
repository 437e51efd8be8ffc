/* A finding's gain from a replay with its `ideal` setting. Replay can make only a whole range of code ideal, so where
 * other causes lose time there too, the finding gets its share of that gain, as an estimate. */
#ifndef REDUCE_FINDINGS_REPLAYED_GAIN_H
#define REDUCE_FINDINGS_REPLAYED_GAIN_H

#include "reduce/analysis/tally.h"
#include "reduce/findings/finding.h"

/* The settings to replay, which the caller frees; null if that would tell nothing. `path` is the weighted one. */
char *replayed_gain_settings(const struct finding *finding, const struct tally *path);
/* Takes the cycles that those settings saved. */
void replayed_gain_apply(struct finding *finding, const struct tally *path, int64_t saved_cycles);

#endif
