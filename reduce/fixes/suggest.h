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

/* None for a run that cannot be replayed. The caller releases them, also after an error. */
bool suggestions_propose(struct suggestions *suggestions, struct run_view *view, const struct forecast *forecast,
                         struct error *err);
void suggestions_ask(const struct suggestions *suggestions, struct forecast *forecast);
/* The ideal one of the largest cause that has one, or null. */
const struct suggested_change *suggestions_bound(const struct suggestions *suggestions);
void suggestions_release(struct suggestions *suggestions);

#endif
