/* A fix is a change to the machine that could be built. The findings propose candidates, replay or the finding's facts
 * give each an expected gain, and a simulation measures it. */
#ifndef REDUCE_FIXES_FIXES_H
#define REDUCE_FIXES_FIXES_H

#include "reduce/fixes/measurements.h"

/* A change that saves a smaller share of the cycles is no fix. */
#define FIX_LEAST_GAIN 0.01

enum { FIX_COLUMNS = 13 };
extern const struct table_column fix_columns[FIX_COLUMNS];

/* The candidates by falling expected gain, whatever has been measured; those without one come last. One pass of replay
 * predicts them, ranks the findings unless that has been done, and serves all else that the view's forecast has been
 * asked for. The view owns the table. Null after an error. */
const struct table *fixes_proposed(struct run_view *view, struct error *err);

/* Fills `fixes`, which has fix_columns. Once a candidate has been measured, only measured ones are fixes, and notes
 * tell of the rest. */
void fixes_rank(struct table *fixes, const struct table *proposed, const struct measurements *measured);

/* The changes that are yet to be simulated for the first `count` candidates to be measured: their own, and then the
 * larger step of each that deserves it. An array of strings. */
json_t *fixes_unmeasured(const struct table *proposed, size_t count, const struct measurements *measured);

/* Why a gain with this value in the column "caution" should be confirmed. */
const char *fix_caution_text(const char *name);

#endif
