/* A source of instructions: the one interface behind which a core finds what it simulates.
 *
 * A source with an oracle gives the core a program. The core fetches from that program's memory and computes every
 * value itself, on the wrong path too, and the oracle checks each retirement. Any other source gives records:
 * instructions that have already run, in order, with their branches' outcomes and their addresses. */
#ifndef SIM_SOURCE_SOURCE_H
#define SIM_SOURCE_SOURCE_H

#include "common/capabilities.h"
#include "sim/measure/outcome.h"
#include <stddef.h>
#include <stdint.h>

enum { RECORD_OPERANDS = 4 };

/* Registers are 1 to 255, in the source's own numbering. Lists have no holes. */
struct source_record {
    uint64_t pc, next_pc; /* equal in the last record, whose successor is unknown */
    uint64_t loads[RECORD_OPERANDS], stores[RECORD_OPERANDS];
    uint8_t sources[RECORD_OPERANDS], destinations[RECORD_OPERANDS];
    uint8_t load_count, store_count, source_count, destination_count;
    uint8_t unit;         /* enum unit; it loads and stores if those lists say so */
    uint8_t control;      /* enum control */
    uint8_t access_bytes; /* at each address */
    bool taken;
};

struct guest;
struct source;
struct source_batch;

struct source_ops {
    const char *noun; /* for messages: "the program ended" */
    struct source_capabilities capabilities;
    /* Passes over instructions until `until` have gone by in all. False if the source ends first, in which case
     * `outcome` has its verdict or its damage, if any. */
    bool (*skip)(struct source *source, uint64_t until, struct outcome *outcome);
    /* The same, but it stops sooner if the next instruction is at `pc`. */
    bool (*skip_to)(struct source *source, uint64_t pc, uint64_t until, struct outcome *outcome);
    /* Passes over `count` instructions as `skip` does, and adds what they do to a batch that has room for them. */
    bool (*observe)(struct source *source, size_t count, struct source_batch *batch, struct outcome *outcome);
    /* How many instructions have gone by. */
    uint64_t (*position)(const struct source *source);
    /* Without an oracle: false when there is no further good record. */
    bool (*next)(struct source *source, struct source_record *record);
    /* After that: null at a clean end, else what is wrong, with the file and the place. */
    const char *(*damage)(const struct source *source);
    void (*destroy)(struct source *source);
};

/* A source embeds this as its first member. */
struct source {
    const struct source_ops *ops;
    struct guest
        *guest; /* with an oracle: the program. A core steps it directly, since it does so for each instruction */
};

static inline uint64_t source_position(const struct source *source)
{
    return source->ops->position(source);
}

static inline void source_destroy(struct source *source)
{
    if (source)
        source->ops->destroy(source);
}

#endif
