/* What to say of loads that each wait for the one before, by the structure that they go through. */
#ifndef REDUCE_FINDINGS_WALK_WORDS_H
#define REDUCE_FINDINGS_WALK_WORDS_H

#include "reduce/data/walks.h"

struct walk_words {
    const char *evidence; /* a sentence after a space, or "" */
    const char *remedy;
};

extern const struct walk_words walk_words[WALK_COUNT];

#endif
