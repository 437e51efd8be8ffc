/* The cracked code of a recording. A block is cracked when it is first asked for, and blocks share the instructions
 * that they have in common. */
#ifndef SIM_SOURCE_CODE_CACHE_H
#define SIM_SOURCE_CODE_CACHE_H

#include "common/error.h"
#include "common/numbering.h"
#include "sim/recording/model.h"
#include "sim/source/source.h"

/* What warming does for an instruction: it enters a line of code, or makes one of the block's accesses. */
struct block_touch {
    uint64_t pc;
    uint16_t access;
    uint8_t bytes;
    uint8_t kind; /* enum access_kind */
};

struct cracked_block {
    struct block_touch *touches;
    uint32_t count;
    struct block_entry {
        const struct source_code *code;
        uint32_t first_access, first_touch;
    } entries[]; /* and one more, which has only the ends of the accesses and touches */
};

/* Zeroed but for its set, it is empty. */
struct code_cache {
    enum instruction_set set;
    struct cracked_block **blocks; /* by number */
    size_t block_capacity;
    struct numbering pcs;
    struct cached_code **latest; /* by a pc's number */
    size_t latest_capacity, micro_op_count;
};

void code_cache_release(struct code_cache *cache);
/* Null if the block has bytes that are no instruction. */
const struct cracked_block *code_cache_add(struct code_cache *cache, uint32_t number,
                                           const struct recorded_block *block, struct error *err);
/* An instruction whose accesses are unknown. Null if `bytes` start with none. */
const struct source_code *code_cache_add_unrun(struct code_cache *cache, uint64_t pc, const uint8_t *bytes,
                                               size_t byte_count);
/* Null unless what was added has an instruction there. Of code that was rewritten, it is the latest. */
const struct source_code *code_cache_find(const struct code_cache *cache, uint64_t pc);

/* Null unless it has been added. */
static inline const struct cracked_block *code_cache_block(const struct code_cache *cache, uint32_t number)
{
    return number < cache->block_capacity ? cache->blocks[number] : NULL;
}

#endif
