#include "runner/record/blocks.h"
#include "common/alloc.h"
#include <stdlib.h>
#include <string.h>

static const uint16_t *accesses_of(const struct message_block *definition)
{
    return (const uint16_t *)(definition + 1);
}

static const struct recorded_instruction *instructions_of(const struct message_block *definition)
{
    return (const struct recorded_instruction *)(accesses_of(definition) + definition->access_count);
}

static const uint8_t *code_of(const struct message_block *definition)
{
    return (const uint8_t *)(instructions_of(definition) + definition->instruction_count);
}

void sent_blocks_release(struct sent_blocks *blocks)
{
    for (size_t i = 0; i < blocks->count; i++)
        free(blocks->definitions[i]);
    free(blocks->definitions);
    free(blocks->runs);
    *blocks = (struct sent_blocks){0};
}

static bool is_sound(const struct message_block *definition, size_t bytes)
{
    if (bytes < sizeof *definition || definition->instruction_count > BLOCK_LIMIT_INSTRUCTIONS ||
        definition->access_count > BLOCK_LIMIT_ACCESSES ||
        bytes < sizeof *definition + definition->access_count * sizeof(uint16_t) +
                    definition->instruction_count * sizeof(struct recorded_instruction) + definition->code_bytes)
        return false;
    uint32_t code_bytes = 0, access_count = 0;
    for (size_t i = 0; i < definition->instruction_count; i++) {
        struct recorded_instruction instruction = instructions_of(definition)[i];
        if (!instruction.length || instruction.length > INSTRUCTION_LIMIT_BYTES ||
            instruction.access_count > CRACK_LIMIT_ACCESSES)
            return false;
        code_bytes += instruction.length;
        access_count += instruction.access_count;
    }
    return code_bytes == definition->code_bytes && access_count == definition->access_count;
}

bool sent_blocks_define(struct sent_blocks *blocks, uint64_t header, const uint64_t *payload)
{
    size_t bytes = MESSAGE_WORDS(header) * sizeof *payload;
    if (MESSAGE_NUMBER(header) != blocks->count || !is_sound((const struct message_block *)payload, bytes))
        return false;
    ARRAY_RESERVE(blocks->runs, blocks->runs_capacity, blocks->count + 1);
    ARRAY_RESERVE(blocks->definitions, blocks->definitions_capacity, blocks->count + 1);
    /* No header that names this block has that number. */
    uint64_t unlike = MESSAGE_NUMBER(header + 1);
    blocks->runs[blocks->count] = (struct block_runs){.headers = {unlike, unlike}};
    blocks->definitions[blocks->count++] = memcpy(xmalloc(bytes), payload, bytes);
    return true;
}

static const struct message_block *definition_of(const struct sent_blocks *blocks, uint64_t header)
{
    return MESSAGE_NUMBER(header) < blocks->count ? blocks->definitions[MESSAGE_NUMBER(header)] : NULL;
}

bool sent_blocks_learn(struct sent_blocks *blocks, struct recording_writer *writer, uint64_t header)
{
    const struct message_block *definition = definition_of(blocks, header);
    uint32_t count = MESSAGE_INSTRUCTIONS(header), wanted_accesses = MESSAGE_WORDS(header);
    if (!definition || !count || count > definition->instruction_count)
        return false;
    struct recorded_instruction instructions[BLOCK_LIMIT_INSTRUCTIONS];
    struct access_shape accesses[BLOCK_LIMIT_ACCESSES];
    struct recorded_block block = {definition->pc, code_of(definition), instructions, accesses,
                                   .instruction_count = count};
    for (uint32_t i = 0; i < count; i++) {
        instructions[i] = instructions_of(definition)[i];
        if (instructions[i].access_count > wanted_accesses - block.access_count)
            instructions[i].access_count = (uint8_t)(wanted_accesses - block.access_count);
        block.code_bytes += instructions[i].length;
        block.access_count += instructions[i].access_count;
    }
    if (block.access_count != wanted_accesses)
        return false;
    for (uint32_t i = 0; i < block.access_count; i++) {
        uint16_t access = accesses_of(definition)[i];
        accesses[i] = (struct access_shape){access & (MESSAGE_ACCESS_STORES - 1), access & MESSAGE_ACCESS_STORES};
    }
    struct block_runs *runs = &blocks->runs[MESSAGE_NUMBER(header)];
    *runs = (struct block_runs){{header, runs->headers[0]}, {recording_writer_block(writer, &block), runs->numbers[0]}};
    return true;
}

bool sent_blocks_before_fault(const struct sent_blocks *blocks, uint64_t header, const uint64_t *payload,
                              uint64_t *run_header)
{
    const struct message_block *definition = definition_of(blocks, header);
    if (!definition || MESSAGE_WORDS(header) != definition->access_count + 1U)
        return false;
    uint64_t pc = definition->pc, fault_pc = payload[definition->access_count];
    uint32_t count = 0, access_count = 0;
    for (; count < definition->instruction_count && pc != fault_pc; count++) {
        pc += instructions_of(definition)[count].length;
        access_count += instructions_of(definition)[count].access_count;
    }
    bool ran = count && count < definition->instruction_count;
    *run_header = ran ? MESSAGE_HEADER(MESSAGE_RUN, count, access_count, MESSAGE_NUMBER(header)) : 0;
    return true;
}
