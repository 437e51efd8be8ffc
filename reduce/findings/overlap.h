/* How far the operations of a sample can overlap, once nothing but their producers holds them back. The core looks only
 * so far ahead, and has only so many misses under way. A mispredicted branch is no limit here, since the wrong path may
 * begin the same misses. */
#ifndef REDUCE_FINDINGS_OVERLAP_H
#define REDUCE_FINDINGS_OVERLAP_H

#include "reduce/findings/sample.h"

/* The cycles that the sample then takes. A size that the run does not give is no limit. */
int64_t overlap_least_cycles(const struct sample *sample);

#endif
