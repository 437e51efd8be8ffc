/* A run's bottleneck in words. The module `diagnosis` is its one-row form. */
#ifndef REDUCE_MODULES_DIAGNOSIS_TEXT_H
#define REDUCE_MODULES_DIAGNOSIS_TEXT_H

#include "reduce/analysis/run_view.h"

/* One screen: what, where, why and the evidence, of a plain run, one region or the whole. The caller frees it. */
char *diagnosis_describe(struct run_view *view, struct error *err);
/* The same for a window that is open already. */
char *diagnosis_text(struct analysis *analysis, struct error *err);

#endif
