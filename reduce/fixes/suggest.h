/* Suggestions: the changes that the critical path's causes propose and that replay can predict, ideal.* among them. */
#ifndef REDUCE_FIXES_SUGGEST_H
#define REDUCE_FIXES_SUGGEST_H

#include "reduce/fixes/forecast.h"

enum { MOST_SUGGESTIONS = 5 };

struct suggestions {
    struct suggested_change {
        char *change, *meaning;
        bool ideal; /* it cannot be built, and bounds what a fix can gain */
    } at[MOST_SUGGESTIONS];
    size_t count;
};

/* Asks the forecast, of a run that can be replayed, for each. The caller releases them, also after an error. */
bool suggestions_propose(struct suggestions *suggestions, struct run_view *view, struct forecast *forecast,
                         struct error *err);
void suggestions_release(struct suggestions *suggestions);

#endif
