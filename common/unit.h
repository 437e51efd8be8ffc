/* The units of options and machine settings, and the ways in which people write each. */
#ifndef COMMON_UNIT_H
#define COMMON_UNIT_H

#include <stdbool.h>
#include <stdint.h>

enum number_unit {
    IN_ITEMS,   /* a count of anything */
    IN_ENTRIES, /* of a table whose size is a power of two, so that 16K can only mean 16384 */
    IN_CYCLES,
    IN_BYTES,
    IN_ADDRESS,
    IN_MIB,
    IN_SECONDS,
    IN_PICOSECONDS,
    IN_MHZ,
    NUMBER_UNIT_COUNT
};

struct unit_suffix {
    const char *spellings; /* "h|hr|hour", in either case */
    uint64_t factor;
};

struct unit_facts {
    const char *name;        /* follows a number: "bytes"; "" where nothing does */
    const char *noun;        /* "a size" */
    const char *placeholder; /* names a value in help */
    const char *examples;
    uint64_t bare_factor; /* of a number without a suffix; a value is a whole multiple of it */
    /* Lists that end with `{0}`, and then null pointers. */
    const struct unit_suffix *suffixes[4];
    /* A suffix, in exactly this case, that people use for two things, and those things. */
    const char *ambiguous, *readings;
    bool duration;  /* 1h30m and 1:30:00 are values too */
    bool explained; /* help gives the examples each time, since a bare number could be in several units */
};

extern const struct unit_facts unit_facts[NUMBER_UNIT_COUNT];

/* `help`, and for a unit that is `explained`, "; a size such as 512 (MiB), 512M or 2G". The caller frees it. */
char *unit_explain(enum number_unit unit, const char *help);
/* "1 to 8 bytes"; the caller frees it. */
char *unit_describe_range(enum number_unit unit, uint64_t least, uint64_t most);

#endif
