/* Which mechanisms slow a campaign's runs, and how much. */
#ifndef REDUCE_SUMMARY_MECHANISMS_H
#define REDUCE_SUMMARY_MECHANISMS_H

#include "reduce/table.h"

/* From the summary's table of findings. A row for each mechanism, the one that leads most runs first. */
struct table *mechanisms_table(const struct table *findings);

#endif
