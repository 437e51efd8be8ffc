/* A chunk is a piece of one thread's stream that decodes on its own.
 *
 * It numbers its blocks anew, in the order in which they first run. Each step has a code that picks its block, mostly
 * as one of the last two different successors of the block before. A site is one access of one block, and each address
 * has a code that says how it follows from its site's past. What repeats in a program so becomes repeated bytes, which
 * are left to zstd. */
#ifndef SIM_RECORDING_CHUNK_H
#define SIM_RECORDING_CHUNK_H

#include "sim/recording/blocks.h"

enum chunk_section {
    CHUNK_CALLS,         /* open before the first step */
    CHUNK_BLOCKS,        /* the number of each in the recording */
    CHUNK_STEP_CODES,    /* a byte for each step */
    CHUNK_LISTED_BLOCKS, /* for STEP_LISTED */
    CHUNK_ADDRESS_CODES, /* a byte for each access */
    CHUNK_DIFFERENCES,
    CHUNK_SECTIONS,
};

enum step_code { STEP_LATER_SUCCESSOR, STEP_EARLIER_SUCCESSOR, STEP_NEW, STEP_LISTED };

/* Codes from ADDRESS_SAME up to ADDRESS_SAME + 8 give a folded difference of so many bytes from the last address. */
enum address_code { ADDRESS_STRIDE, ADDRESS_NEIGHBOUR, ADDRESS_SAME };

enum { CHUNK_AREAS = 64 };

struct site {
    uint64_t last, stride;
    uint64_t offset; /* from its neighbour: the latest address of any site in the same area of memory */
    size_t area;     /* of `last` */
};

struct chunk_block {
    uint64_t pc;
    uint32_t number, first_site, instructions, accesses;
    uint32_t successors[2];
};

/* What the encoder and the decoder both know. A zeroed struct is ready for chunk_model_reset. */
struct chunk_model {
    struct chunk_block *blocks;
    struct site *sites;
    size_t block_count, block_capacity, site_count, site_capacity;
    uint64_t neighbours[CHUNK_AREAS];
};

void chunk_model_reset(struct chunk_model *model);
/* Gives the block's number in the chunk. Its sites start from `address`. */
uint32_t chunk_model_add(struct chunk_model *model, const struct block_table *table, uint32_t number, uint64_t address);
void chunk_model_release(struct chunk_model *model);

static inline size_t chunk_area(uint64_t address)
{
    return (address >> 24 ^ address >> 32) % CHUNK_AREAS;
}

static inline void chunk_model_learn(struct chunk_model *model, struct site *site, uint64_t neighbour, uint64_t address)
{
    size_t area = chunk_area(address);
    *site = (struct site){address, address - site->last, address - neighbour, area};
    model->neighbours[area] = address;
}

static inline void chunk_block_learn(struct chunk_block *block, uint32_t successor)
{
    block->successors[STEP_EARLIER_SUCCESSOR] = block->successors[STEP_LATER_SUCCESSOR];
    block->successors[STEP_LATER_SUCCESSOR] = successor;
}

/* A zeroed struct is ready. */
struct chunk_encoder {
    struct chunk_model model;
    uint32_t *local_numbers; /* plus 1, by the number in the recording */
    size_t local_capacity;
    struct bytes sections[CHUNK_SECTIONS];
};

/* Fills all sections but CHUNK_CALLS, from the steps' numbers (32 bits each) and their addresses (64 bits each). */
void chunk_encode(struct chunk_encoder *encoder, const struct block_table *table, const struct bytes *steps,
                  const struct bytes *addresses);
void chunk_encoder_release(struct chunk_encoder *encoder);

#endif
