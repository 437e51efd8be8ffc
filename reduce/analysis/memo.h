/* Results of any type that are worked out once, and kept for as long as their analysis or view. All zero is empty. */
#ifndef REDUCE_ANALYSIS_MEMO_H
#define REDUCE_ANALYSIS_MEMO_H

#include <stddef.h>

struct memos {
    struct memo *at;
    size_t count, capacity;
};

/* `key` is the address of a constant of whoever makes the result. Null if there is none yet. */
void *memo_find(const struct memos *memos, const void *key);
/* Takes the result, and returns it. Results are destroyed from the last to the first. */
void *memo_keep(struct memos *memos, const void *key, void *result, void (*destroy)(void *result));
void memos_release(struct memos *memos);

#endif
