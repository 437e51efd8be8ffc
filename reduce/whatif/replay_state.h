/* What a replay holds. replay_state.c sets it up, and replay.c advances it. */
#ifndef REDUCE_WHATIF_REPLAY_STATE_H
#define REDUCE_WHATIF_REPLAY_STATE_H

#include "reduce/whatif/access.h"
#include "reduce/whatif/replay.h"
#include "reduce/whatif/reservations.h"
#include "sim/machine/store_sets.h"

struct lane {
    struct reservations reservations;
    struct unit_timing timing[UNIT_COUNT];
    const struct machine *machine;
    bool speculates; /* memory-order squashes are worked out, beyond those that were recorded */
    bool infers_sets;
    struct store_sets store_sets;
    struct access_model memory;
    struct replay_outcome outcome;
};

/* The first five have a row for each instruction; FILLS has one too, which only a load or store writes. The others have
 * a row for each entry taken, with the cycle in which it is free again. */
enum {
    FETCHES,
    DISPATCHES,
    ISSUES,
    WRITEBACKS,
    COMMITS,
    FILLS,
    LOADS,
    STORES,
    SENDS,
    INT_REGISTERS,
    FP_REGISTERS,
    TIMELINES
};
enum { BY_WIDTH = TIMELINES, BY_FRONTEND, LOOKBACKS };

struct replay {
    struct timeline timelines[TIMELINES];
    struct lookback lookbacks[LOOKBACKS]; /* for a timeline: to the entry that the next instruction needs */
    struct cycles redirect;               /* when the previous instruction lets fetch go on */
    struct cycles refill;                 /* from a squash's cause to the next fetch */
    int count;
    struct lane lanes[LANES];
    struct unit_timing recorded_timing[UNIT_COUNT];
    int64_t previous_pc, warmup;
};

#endif
