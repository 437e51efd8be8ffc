/* The fixes' part of a diagnosis, in words. */
#ifndef REDUCE_FIXES_FIXES_TEXT_H
#define REDUCE_FIXES_FIXES_TEXT_H

#include "reduce/analysis/run_view.h"

/* `label` is one short word, or "" for a paragraph that goes on under the last label. `text` is not wrapped. */
typedef void paragraph_writer(void *context, const char *label, const char *text);

/* The best few fixes, their cautions, and the bound that an ideal machine sets. Nothing for a run that has no machine
 * to change. A caller that also wants the findings saves a pass of replay by calling fixes_proposed before all else. */
bool fixes_say(struct run_view *view, paragraph_writer *write, void *context, struct error *err);

#endif
