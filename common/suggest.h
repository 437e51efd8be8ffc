/* "Did you mean": the candidate that is nearest to a misspelt word. */
#ifndef COMMON_SUGGEST_H
#define COMMON_SUGGEST_H

#include <stddef.h>

/* Start with `{.word = ...}`, offer each candidate, then read the hint. */
struct suggestion {
    const char *word, *best;
    size_t distance;
    char hint[128];
};

void suggestion_offer(struct suggestion *suggestion, const char *candidate);
/* "; did you mean 'X'?", or "" when no candidate is near. */
const char *suggestion_hint(struct suggestion *suggestion);

#endif
