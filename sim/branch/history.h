/* Global branch history, shared by the predictors.
 *
 * Hardware folds the last N branches into an index with one shift register for each N. Here a ring keeps a polynomial
 * hash of every prefix of the path, so the hash of any window is one multiplication, a branch adds one word, and
 * repair only moves the position back. */
#ifndef SIM_BRANCH_HISTORY_H
#define SIM_BRANCH_HISTORY_H

#include <stdint.h>

enum { HISTORY_MAX_LENGTH = 2048 };
#define HISTORY_BASE UINT64_C(0xd1342543de82ef95)

struct history {
    uint64_t *prefixes; /* a ring; element i covers the branches before the i-th */
    uint64_t mask;
    uint64_t position; /* branches so far */
    uint64_t outcomes; /* of the last 64 conditional branches, the newest in bit 0 */
};

/* The last `length` branches of any kind. */
struct history_window {
    uint64_t length, weight;
};

/* As with every hash here, the high bits are the well-mixed ones. */
static inline uint64_t branch_hash(uint64_t value)
{
    value *= 0x9e3779b97f4a7c15U;
    return (value ^ value >> 32) * 0xbf58476d1ce4e5b9U;
}

/* A number below `count`, which need not be a power of two. */
static inline uint32_t branch_hash_below(uint64_t hash, uint32_t count)
{
    return (uint32_t)((hash >> 32) * count >> 32);
}

static inline struct history_window history_window(unsigned length)
{
    struct history_window window = {length, 1};
    while (length--)
        window.weight *= HISTORY_BASE;
    return window;
}

static inline uint64_t history_hash(const struct history *history, struct history_window window)
{
    return history->prefixes[history->position & history->mask] -
           history->prefixes[(history->position - window.length) & history->mask] * window.weight;
}

static inline void history_push(struct history *history, uint64_t symbol)
{
    uint64_t prefix = history->prefixes[history->position & history->mask];
    history->prefixes[++history->position & history->mask] = prefix * HISTORY_BASE + branch_hash(symbol);
}

#endif
