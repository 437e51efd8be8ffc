/* A run's bottleneck in words. */
#ifndef REDUCE_ANALYSIS_DIAGNOSIS_TEXT_H
#define REDUCE_ANALYSIS_DIAGNOSIS_TEXT_H

#include "reduce/analysis/module.h"

/* One screen: what, where, why and the evidence. The caller frees it. The module `diagnosis` is its one-row form. */
char *diagnosis_text(struct analysis *analysis, struct error *err);

#endif
