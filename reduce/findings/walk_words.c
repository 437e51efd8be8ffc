#include "reduce/findings/walk_words.h"

#define OVERLAP_CHAINS                                                                                             \
    "Work on several independent items at once, so that their chains of loads overlap; or take a load out of the " \
    "chain, by storing a value where its pointer or index is now."

const struct walk_words walk_words[WALK_COUNT] = {
    [WALK_UNKNOWN] = {"", OVERLAP_CHAINS},
    [WALK_MIXED] = {"", OVERLAP_CHAINS},
    [WALK_LIST] = {" The chain is long, as in a linked list.",
                   "Keep the elements in an array, in the order in which they are visited, so that an address is known "
                   "without a load; or follow several lists at once."},
    [WALK_TREE] = {" The chains are short and start at the same place, as in a tree.",
                   "Make the tree shallower, with many keys in a node (a B-tree), or use a hash table if order does "
                   "not matter; or go down it for several keys at once."},
    [WALK_SEARCH] = {" Each step is half as long as the one before, as in a binary search.",
                     "Search a small index of every 16th key first, or use a hash table; or sort the keys that are "
                     "looked up, or search for several at once."},
    [WALK_LOOKUPS] = {" The chains are short and start at scattered places, as in a hash table with linked entries.",
                      "Follow fewer links for each look-up: keep the key or its hash in the table itself (open "
                      "addressing), or give the table more buckets; or prefetch for the next few look-ups."},
};
