/* The table of a recording's blocks. A zeroed struct is empty. */
#ifndef SIM_RECORDING_BLOCKS_H
#define SIM_RECORDING_BLOCKS_H

#include "common/bytes.h"
#include "common/numbering.h"
#include "sim/recording/model.h"

/* What a block's last instruction does to the open calls. Files store these numbers. */
enum block_ending { ENDING_PLAIN, ENDING_CALL, ENDING_RETURN };

enum { NO_STACK_ACCESS = BLOCK_LIMIT_ACCESSES, BLOCK_SECTIONS = 3 };

/* What is needed each time that a block runs. */
struct block {
    uint64_t pc;
    struct recorded_block *whole; /* null for a number that no block has */
    uint32_t signs;               /* for profiles */
    uint16_t instructions, accesses, code_bytes;
    uint16_t stack_access; /* the one with which a call or return stores or loads its return address */
    uint8_t ending;
    bool has_marker, is_kept;
};

struct block_table {
    struct block *blocks;
    size_t count, capacity;
    struct numbering numbers; /* by a hash of the contents */
};

/* Within the limits, and with counts that agree with its instructions. */
bool block_is_valid(const struct recorded_block *block);
/* The number of an equal block, which is a new copy if there was none. */
uint32_t block_table_add(struct block_table *table, enum instruction_set set, const struct recorded_block *block);
/* Which of its instructions starts at `pc`, or -1. */
int block_find_instruction(const struct block *block, uint64_t pc);
/* Of those that are kept. */
void block_table_store(const struct block_table *table, struct bytes sections[BLOCK_SECTIONS]);
bool block_table_load(struct block_table *table, const struct bytes sections[BLOCK_SECTIONS]);
void block_table_release(struct block_table *table);

#endif
