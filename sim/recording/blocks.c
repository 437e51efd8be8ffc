#include "sim/recording/blocks.h"
#include "common/checksum.h"
#include "sim/recording/layout.h"
#include "sim/regions/projection.h"

enum { SECTION_HEADS, SECTION_SHAPES, SECTION_CODE };

bool block_is_valid(const struct recorded_block *block)
{
    if (!block->instruction_count || block->instruction_count > BLOCK_LIMIT_INSTRUCTIONS)
        return false;
    uint32_t bytes = 0, accesses = 0;
    for (size_t i = 0; i < block->instruction_count; i++) {
        struct recorded_instruction instruction = block->instructions[i];
        if (!instruction.length || instruction.access_count > CRACK_LIMIT_ACCESSES)
            return false;
        bytes += instruction.length;
        accesses += instruction.access_count;
    }
    return bytes == block->code_bytes && accesses == block->access_count && accesses <= BLOCK_LIMIT_ACCESSES;
}

static bool are_equal(const struct recorded_block *a, const struct recorded_block *b)
{
    if (a->pc != b->pc || a->instruction_count != b->instruction_count ||
        memcmp(a->instructions, b->instructions, a->instruction_count * sizeof *a->instructions) != 0)
        return false;
    for (size_t i = 0; i < a->access_count; i++)
        if (a->accesses[i].bytes != b->accesses[i].bytes || a->accesses[i].stores != b->accesses[i].stores)
            return false;
    return !memcmp(a->code, b->code, a->code_bytes);
}

/* One allocation holds the block and its three arrays. */
static struct recorded_block *copy_of(const struct recorded_block *block)
{
    size_t access_bytes = block->access_count * sizeof *block->accesses;
    size_t instruction_bytes = block->instruction_count * sizeof *block->instructions;
    struct recorded_block *copy = xmalloc(sizeof *copy + access_bytes + instruction_bytes + block->code_bytes);
    uint8_t *arrays = (uint8_t *)(copy + 1);
    *copy = *block;
    copy->accesses = access_bytes ? memcpy(arrays, block->accesses, access_bytes) : (void *)arrays;
    copy->instructions = memcpy(arrays + access_bytes, block->instructions, instruction_bytes);
    copy->code = memcpy(arrays + access_bytes + instruction_bytes, block->code, block->code_bytes);
    return copy;
}

static struct block *place(struct block_table *table, size_t number, const struct recorded_block *block)
{
    ARRAY_RESERVE(table->blocks, table->capacity, number + 1);
    table->count = number + 1;
    table->blocks[number] = (struct block){.pc = block->pc,
                                           .whole = copy_of(block),
                                           .signs = projection_signs(block->pc),
                                           .instructions = (uint16_t)block->instruction_count,
                                           .accesses = (uint16_t)block->access_count,
                                           .code_bytes = (uint16_t)block->code_bytes,
                                           .stack_access = NO_STACK_ACCESS};
    return &table->blocks[number];
}

static void find_ending(struct block *block, enum instruction_set set)
{
    const struct recorded_block *whole = block->whole;
    struct recorded_instruction last = whole->instructions[whole->instruction_count - 1];
    size_t offset = whole->code_bytes - last.length;
    struct decoded decoded;
    if (!crack_decode(set, whole->pc + offset, whole->code + offset, last.length, &decoded, NULL, 0))
        return;
    bool calls = decoded.control == CONTROL_CALL || decoded.control == CONTROL_INDIRECT_CALL;
    if (!calls && decoded.control != CONTROL_RETURN)
        return;
    block->ending = calls ? ENDING_CALL : ENDING_RETURN;
    for (size_t i = whole->access_count - last.access_count; i < whole->access_count; i++)
        if (whole->accesses[i].stores == calls)
            block->stack_access = (uint16_t)i;
}

uint32_t block_table_add(struct block_table *table, enum instruction_set set, const struct recorded_block *block)
{
    for (uint64_t key = checksum_bytes(block->code, block->code_bytes, block->pc) ^ block->pc;; key++) {
        size_t number = numbering_add(&table->numbers, (int64_t)key);
        if (number == table->count)
            find_ending(place(table, number, block), set);
        if (are_equal(table->blocks[number].whole, block))
            return (uint32_t)number;
    }
}

int block_find_instruction(const struct block *block, uint64_t pc)
{
    uint64_t at = block->pc;
    for (int i = 0; pc - block->pc < block->code_bytes && i < block->instructions; i++) {
        if (at == pc)
            return i;
        at += block->whole->instructions[i].length;
    }
    return -1;
}

void block_table_store(const struct block_table *table, struct bytes sections[BLOCK_SECTIONS])
{
    struct bytes *heads = &sections[SECTION_HEADS], *shapes = &sections[SECTION_SHAPES];
    uint64_t next_number = 0, next_pc = 0;
    for (size_t number = 0; number < table->count; number++) {
        const struct block *block = &table->blocks[number];
        if (!block->is_kept)
            continue;
        bytes_put_number(heads, number - next_number);
        bytes_put_number(heads, fold(block->pc - next_pc));
        bytes_put_number(heads, block->instructions);
        bytes_put_number(heads, block->ending);
        if (block->ending != ENDING_PLAIN)
            bytes_put_number(heads, block->stack_access);
        bytes_put(shapes, block->whole->instructions, block->instructions * sizeof *block->whole->instructions);
        for (size_t i = 0; i < block->accesses; i++)
            bytes_put_number(shapes, 2U * block->whole->accesses[i].bytes + block->whole->accesses[i].stores);
        bytes_put(&sections[SECTION_CODE], block->whole->code, block->code_bytes);
        next_number = number + 1;
        next_pc = block->pc + block->code_bytes;
    }
}

static bool load_block(struct block_table *table, struct parser *heads, struct parser *shapes, struct parser *code)
{
    struct access_shape accesses[BLOCK_LIMIT_ACCESSES];
    const struct block *previous = table->count ? &table->blocks[table->count - 1] : NULL;
    size_t number = table->count + parser_number(heads, RECORDING_LIMIT_BLOCKS);
    struct recorded_block whole = {.accesses = accesses};
    whole.pc = (previous ? previous->pc + previous->code_bytes : 0) + unfold(parser_number(heads, UINT64_MAX));
    whole.instruction_count = (uint32_t)parser_number(heads, BLOCK_LIMIT_INSTRUCTIONS);
    whole.instructions = (const void *)parser_take(shapes, whole.instruction_count * sizeof *whole.instructions);
    for (size_t i = 0; whole.instructions && i < whole.instruction_count; i++) {
        whole.code_bytes += whole.instructions[i].length;
        whole.access_count += whole.instructions[i].access_count;
    }
    whole.code = parser_take(code, whole.code_bytes);
    if (number >= RECORDING_LIMIT_BLOCKS || !whole.instructions || !whole.code || !block_is_valid(&whole))
        return false;
    for (size_t i = 0; i < whole.access_count; i++) {
        uint64_t shape = parser_number(shapes, 2 * UINT16_MAX + 1);
        accesses[i] = (struct access_shape){(uint16_t)(shape / 2), shape % 2};
    }
    struct block *block = place(table, number, &whole);
    block->ending = (uint8_t)parser_number(heads, ENDING_RETURN);
    if (block->ending != ENDING_PLAIN)
        block->stack_access = (uint16_t)parser_number(heads, NO_STACK_ACCESS);
    return block->stack_access == NO_STACK_ACCESS || block->stack_access < block->accesses;
}

bool block_table_load(struct block_table *table, const struct bytes sections[BLOCK_SECTIONS])
{
    struct parser heads = parser_of(&sections[SECTION_HEADS]), shapes = parser_of(&sections[SECTION_SHAPES]),
                  code = parser_of(&sections[SECTION_CODE]);
    while (parser_left(&heads))
        if (!load_block(table, &heads, &shapes, &code))
            return false;
    return parser_done(&heads) && parser_done(&shapes) && parser_done(&code);
}

void block_table_release(struct block_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->blocks[i].whole);
    free(table->blocks);
    numbering_release(&table->numbers);
}
