/* A wait for something else may only fill time that the execution units need anyway. */
#ifndef REDUCE_FINDINGS_UNIT_CONTENTION_H
#define REDUCE_FINDINGS_UNIT_CONTENTION_H

#include "reduce/findings/sample.h"

/* If some units are busy nearly throughout the hotspot's sample, gives its cycles to a finding of `unit-contention`,
 * and returns true. The sample is then spent. */
bool unit_contention_takes(struct window_facts *facts, const struct hotspot *hotspot, struct sample *sample);

#endif
