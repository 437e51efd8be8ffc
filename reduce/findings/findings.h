/* The findings of a window or a weighted whole. Their cycles are on the view's scale, and the view owns them. */
#ifndef REDUCE_FINDINGS_FINDINGS_H
#define REDUCE_FINDINGS_FINDINGS_H

#include "reduce/findings/finding.h"
#include "reduce/whatif/whatif.h"

/* By falling gain; none for a healthy program. Null after an error. */
const struct findings *findings_ranked(struct run_view *view, struct error *err);
/* Copies the notes on what the run lacks for its findings. After one of the other calls has succeeded. */
void findings_note(struct run_view *view, struct table *table);
/* Says so if the first finding rests on too few samples of the run, or a gain on a replay that may be far off. */
void findings_note_cautions(const struct run_view *view, const struct findings *findings, struct table *table);

/* Ranking takes a pass of replay. Whoever has scenarios of its own can share that pass: findings_detected gives the
 * findings without it, and findings_predict is a whatif_predict that also ranks them. Ranking moves and drops them. */
const struct findings *findings_detected(struct run_view *view, struct error *err);
bool findings_predict(struct run_view *view, const struct scenario *scenarios, size_t count,
                      struct prediction *predictions, int64_t *unchanged_cycles, struct error *err);

#endif
