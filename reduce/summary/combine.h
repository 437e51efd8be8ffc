/* A run that is estimated from weighted regions. Its CPI is the weighted sum of the regions' cycles over that of their
 * instructions. Its counts are the weighted sums, brought to the length of the program as far as that is known. */
#ifndef REDUCE_SUMMARY_COMBINE_H
#define REDUCE_SUMMARY_COMBINE_H

#include "reduce/summary/record.h"

/* `regions` is as sim/regions/regions.h has them, simulated in `directory`/regions/. Completes `result`, which has the
 * run's "options", with the figures or with the first region's failure, and writes it; if `analysed`, the tables and
 * the diagnosis of the whole come first, from the regions' MFIR. */
bool combine_regions(const char *directory, const json_t *regions, bool analysed, json_t *result, struct error *err);

#endif
