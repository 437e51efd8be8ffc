/* What simulations of changed machines have measured for a run. Each is a file of its own in RUN/measured/, written
 * once and by rename, so any number of processes can add to them without a lock. */
#ifndef REDUCE_FIXES_MEASUREMENTS_H
#define REDUCE_FIXES_MEASUREMENTS_H

#include "common/run_files.h"
#include "reduce/analysis/run_view.h"

/* Of a whole, the cycles are on its scale. */
struct measurement {
    const char *change;
    int64_t baseline_cycles, cycles; /* without the change and with it, by one simulator */
    const char *failure;             /* why there are no cycles, or null */
};

/* All zero is an empty list. It owns its text. */
struct measurements {
    struct measurement *at;
    size_t count, capacity;
    size_t unreadable; /* files that are damaged, or of a later format */
};

/* Copies the measurement, in place of any of the same change. */
void measurements_add(struct measurements *list, const struct measurement *measurement);
const struct measurement *measurements_find(const struct measurements *list, const char *change);
void measurements_release(struct measurements *list);

/* The share of cycles saved; 0 after a failure. */
double measurement_gain(const struct measurement *measurement);

/* Those that the view's run has stored, read on first use. The view owns them, and shows what is added to them. */
struct measurements *measurements_of(struct run_view *view);
/* Makes the view behave as if none were stored. */
void measurements_ignore(struct run_view *view);

/* Leaves a sound file that says the same as it is. It never makes the run's directory, which may have been moved. */
bool measurement_store(const char *run_directory, const char *run_id, const struct measurement *measurement,
                       struct error *err);

#endif
