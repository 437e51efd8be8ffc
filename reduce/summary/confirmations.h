/* The simulations that a campaign's `confirm: N` adds to a run: its N best suggestions, in confirm/RANK, and its N best
 * fixes, in fixes/RANK. A fix that is also one of those suggestions uses that simulation. A run with regions has only
 * the fixes, each in fixes/RANK/regions/REGION. */
#ifndef REDUCE_SUMMARY_CONFIRMATIONS_H
#define REDUCE_SUMMARY_CONFIRMATIONS_H

#include "common/run_files.h"
#include "reduce/fixes/measurements.h"
#include "reduce/summary/record.h"

/* One simulation. */
struct confirmation {
    char *directory;
    const char *change;
    const struct run_region *region; /* or null */
};

struct confirmations {
    struct table *suggestions, *fixes; /* the N best of each; null where the run has none stored */
    struct run_regions regions;
    struct confirmation *at; /* the suggestions' first, in their order */
    size_t count;
};

/* Of a run that has been analysed. The caller closes them, also after an error. */
bool confirmations_open(struct confirmations *list, const char *run_directory, int64_t wanted, struct error *err);
void confirmations_close(struct confirmations *list);

/* A directory that holds another change is pending. The caller frees the record. */
struct record confirmation_read(const struct confirmation *confirmation);
/* Adds a measurement for each of the fixes. One that has not ended well is a failure. */
void confirmations_measure(const struct confirmations *list, int64_t baseline_cycles, struct measurements *measured);

#endif
