/* The true path of a source that gives instructions: its micro-ops, by the position that each has in the core's ring.
 * It keeps those that have not committed, so that a squash can bring them round again, and it can be read ahead of
 * prediction. */
#ifndef SIM_OOO_PATH_H
#define SIM_OOO_PATH_H

#include "sim/measure/simulation.h"
#include "sim/source/source.h"

/* How far beyond the positions that are in flight the path can be read. */
enum { PATH_READ_AHEAD = 128 };

struct path_op {
    const struct source_code *code;
    uint64_t address; /* or SOURCE_NO_ADDRESS */
    uint64_t next_pc; /* of its instruction */
    uint8_t index;    /* among the code's micro-ops */
    uint8_t rounds;
};

struct path {
    struct source *source;
    struct path_op *ops;
    uint64_t mask, end;
    bool ended;
    /* As they will be when all before `end` has committed. No group of rounds may straddle one of their limits. */
    struct window window;
    uint64_t budget;
};

/* It starts at `position`, with the source's next instruction. */
void path_init(struct path *path, const struct simulation *simulation, uint64_t position, uint64_t in_flight);
void path_release(struct path *path);
/* Adds one instruction. False at the end of the source. */
bool path_extend(struct path *path);

static inline bool path_op_is_taken(const struct path_op *branch)
{
    return source_branch_is_taken(branch->code, branch->next_pc);
}

static inline uint64_t path_op_target(const struct path_op *branch)
{
    return source_branch_target(branch->code, branch->next_pc);
}

/* Null beyond the end of the source. */
static inline const struct path_op *path_at(struct path *path, uint64_t position)
{
    while (position >= path->end)
        if (!path_extend(path))
            return NULL;
    return &path->ops[position & path->mask];
}

#endif
