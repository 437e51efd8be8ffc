/* Replay's predictions for a view's changes, each made once. Those that are asked for together share a pass. */
#ifndef REDUCE_FIXES_FORECAST_H
#define REDUCE_FIXES_FORECAST_H

#include "reduce/whatif/whatif.h"

/* The members are for reading. */
struct forecast {
    struct table *notes; /* why the run cannot be replayed, if it cannot */
    bool replayable;
    struct machine machine;
    struct source_capabilities source;
    int64_t unchanged_cycles; /* by replay, once anything has been predicted */

    struct forecast_entry *entries;
    size_t count, capacity, predicted;
};

/* The view owns it. Null after an error. */
struct forecast *forecast_of(struct run_view *view, struct error *err);

enum change_class { CHANGE_INVALID, CHANGE_NOT_MODELLED, CHANGE_MODELLED };
enum change_class forecast_classify(const struct forecast *forecast, const char *change);

/* Notes a change for the next pass, if replay can model it. */
void forecast_ask(struct forecast *forecast, const char *change);
/* Makes a pass, unless all that was asked for is known. With `for_findings` it ranks the findings too. */
bool forecast_run(struct forecast *forecast, struct run_view *view, bool for_findings, struct error *err);
/* Null for a change that has not been predicted. */
const struct prediction *forecast_find(const struct forecast *forecast, const char *change);

#endif
