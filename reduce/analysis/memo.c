#include "reduce/analysis/memo.h"
#include "common/alloc.h"
#include <stdlib.h>

struct memo {
    const void *key;
    void *result;
    void (*destroy)(void *result);
};

void *memo_find(const struct memos *memos, const void *key)
{
    for (size_t i = 0; i < memos->count; i++)
        if (memos->at[i].key == key)
            return memos->at[i].result;
    return NULL;
}

void *memo_keep(struct memos *memos, const void *key, void *result, void (*destroy)(void *result))
{
    ARRAY_RESERVE(memos->at, memos->capacity, memos->count + 1);
    memos->at[memos->count++] = (struct memo){key, result, destroy};
    return result;
}

void memos_release(struct memos *memos)
{
    for (size_t i = memos->count; i--;)
        memos->at[i].destroy(memos->at[i].result);
    free(memos->at);
}
