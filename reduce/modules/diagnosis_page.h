/* A diagnosis while it is being written; only for diagnosis_*.c. */
#ifndef REDUCE_MODULES_DIAGNOSIS_PAGE_H
#define REDUCE_MODULES_DIAGNOSIS_PAGE_H

#include "reduce/modules/diagnosis.h"

struct page {
    struct run_view *view;
    struct diagnosis diagnosis;
    const char *span; /* what shares are shares of */
    FILE *out;
    struct error *err;
    bool failed; /* a region could not be opened, so some names are missing */
};

/* A paragraph under its label, wrapped, with the control characters of users' names removed. */
void page_say(struct page *page, const char *label, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* Of the run, for weighted cycles that are not yet scaled. */
double page_percent(const struct page *page, int64_t cycles);

/* As in "0x10432 `ld a0,0(a0)` in chase (chase.c:7)". The caller frees it. */
char *page_describe_instruction(struct page *page, int64_t pc);

/* These tell of the critical path's causes, which are stalls and not their roots. */

/* The largest, or the two that tie, for a run or a filter that has no finding. */
bool page_say_largest_causes(struct page *page);
/* The cycles and the slots, and the causes in one sentence. */
void page_say_totals(struct page *page);
/* The single longest wait and what it leads to; unless `always`, only if it is long, and typical of the run. */
bool page_say_worst_wait(struct page *page, bool always);
/* The function with most cycles of the critical path, as in " Most of the time is in f.", or "". The caller frees it.
 */
char *page_busiest_function(struct page *page);

#endif
