/* Numbers as users write them, and small integer helpers. */
#ifndef COMMON_NUMBER_H
#define COMMON_NUMBER_H

#include "common/error.h"
#include "common/unit.h"
#include <stdint.h>

/* A whole number of `unit`, from 0 to INT64_MAX: 2000000, 2_000_000, 0x1e8480, 2e6 or 1.5, with one of the unit's
 * suffixes or with none. Spaces around it are ignored. An error says how to write such a value. */
bool number_parse_in(const char *text, enum number_unit unit, uint64_t *value, struct error *err);
/* A count, in which K, M, G and T are powers of 1000. */
bool number_parse(const char *text, uint64_t *value, struct error *err);

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline int64_t min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline bool is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

static inline uint64_t next_power_of_two(uint64_t value)
{
    return value <= 1 ? 1 : UINT64_C(1) << (64 - __builtin_clzll(value - 1));
}

/* The next number of the seeded sequence in `state` (SplitMix64). */
static inline uint64_t random_next(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

#endif
