/* A run's bottleneck in words, and in one row. */
#ifndef REDUCE_MODULES_DIAGNOSIS_H
#define REDUCE_MODULES_DIAGNOSIS_H

#include "reduce/modules/module.h"

/* One screen: what, where, why and the evidence. The caller frees it. The module `diagnosis` is its one-row form. */
char *diagnosis_text(struct analysis *analysis, struct error *err);

#endif
