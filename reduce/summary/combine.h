/* A run that is estimated from weighted regions. Each counter is the sum of the regions' counters, each times its
 * weight, so for regions of one length the CPI is their weighted mean. */
#ifndef REDUCE_SUMMARY_COMBINE_H
#define REDUCE_SUMMARY_COMBINE_H

#include "reduce/summary/record.h"

/* `regions` is an array of {"interval", "weight"}, simulated in `directory`/regions/. Completes `result`, with the
 * figures or with the first region's failure, and writes it; if `analysed`, also the tables and the diagnosis. */
bool combine_regions(const char *directory, const json_t *regions, bool analysed, json_t *result, struct error *err);

#endif
