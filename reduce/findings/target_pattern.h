/* Whether the targets of mispredicted indirect jumps follow from the branches before them.
 *
 * A context is a jump with the path of the last N branches. A model predictor remembers the last target of every
 * context, and is run over a stretch of the trace with the machine's N and with longer ones. */
#ifndef REDUCE_FINDINGS_TARGET_PATTERN_H
#define REDUCE_FINDINGS_TARGET_PATTERN_H

#include "reduce/findings/hotspots.h"

struct target_pattern {
    int64_t history;      /* the least N that predicts most of what the machine's N does not; 0 if there is none */
    double removed_share; /* of the machine's mispredictions */
};

struct target_pattern target_pattern_find(const struct window_facts *facts, const struct hotspot *hotspot);

#endif
