/* Forwarded: this belongs to reduce/modules/diagnosis_text.h. */
#ifndef REDUCE_ANALYSIS_DIAGNOSIS_TEXT_H
#define REDUCE_ANALYSIS_DIAGNOSIS_TEXT_H

#include "reduce/analysis/module.h"

char *diagnosis_text(struct analysis *analysis, struct error *err);

#endif
