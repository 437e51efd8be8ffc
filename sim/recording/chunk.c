#include "sim/recording/chunk.h"

void chunk_model_reset(struct chunk_model *model)
{
    model->block_count = model->site_count = 0;
    memset(model->neighbours, 0, sizeof model->neighbours);
}

uint32_t chunk_model_add(struct chunk_model *model, const struct block_table *table, uint32_t number, uint64_t address)
{
    const struct block *block = &table->blocks[number];
    uint32_t accesses = block->accesses;
    ARRAY_RESERVE(model->blocks, model->block_capacity, model->block_count + 1);
    ARRAY_RESERVE(model->sites, model->site_capacity, model->site_count + accesses + 1);
    model->blocks[model->block_count] =
        (struct chunk_block){block->pc, number, (uint32_t)model->site_count, block->instructions, accesses, {0, 0}};
    for (size_t i = 0; i < accesses; i++)
        model->sites[model->site_count++] = (struct site){.last = address, .area = chunk_area(address)};
    return (uint32_t)model->block_count++;
}

void chunk_model_release(struct chunk_model *model)
{
    free(model->blocks);
    free(model->sites);
}

/* For the first step, and one that neither successor foretells. */
static __attribute__((noinline)) uint32_t encode_surprise(struct chunk_encoder *encoder,
                                                          const struct block_table *table, uint32_t number,
                                                          uint64_t latest_address, uint8_t *code)
{
    struct chunk_model *model = &encoder->model;
    uint32_t *local = &encoder->local_numbers[number];
    *code = *local ? STEP_LISTED : STEP_NEW;
    if (*local) {
        bytes_put_number(&encoder->sections[CHUNK_LISTED_BLOCKS], *local - 1);
    } else {
        uint64_t previous = model->block_count ? model->blocks[model->block_count - 1].number : 0;
        bytes_put_number(&encoder->sections[CHUNK_BLOCKS], fold(number - previous));
        *local = chunk_model_add(model, table, number, latest_address) + 1;
    }
    return *local - 1;
}

/* Without branches, which would be mispredicted whenever the address is. */
static inline uint8_t encode_address(struct chunk_model *model, struct site *site, uint64_t address,
                                     uint8_t **differences)
{
    uint64_t neighbour = model->neighbours[site->area], folded = fold(address - site->last);
    unsigned bytes = (unsigned)(71 - __builtin_clzll(folded | 1)) / 8 - !folded;
    unsigned off_stride = -(unsigned)(address != site->last + site->stride);
    unsigned off_neighbour = -(unsigned)(address != neighbour + site->offset);
    chunk_model_learn(model, site, neighbour, address);
    memcpy(*differences, &folded, sizeof folded);
    *differences += bytes & off_stride & off_neighbour;
    return (uint8_t)((ADDRESS_NEIGHBOUR + ((1 + bytes) & off_neighbour)) & off_stride);
}

void chunk_encode(struct chunk_encoder *encoder, const struct block_table *table, const struct bytes *steps,
                  const struct bytes *addresses)
{
    struct chunk_model *model = &encoder->model;
    struct bytes *sections = encoder->sections;
    const uint32_t *numbers = (const void *)steps->data;
    const uint64_t *address = (const void *)addresses->data;
    size_t step_count = steps->count / sizeof *numbers, address_count = addresses->count / sizeof *address;
    uint8_t *step_codes = bytes_room(&sections[CHUNK_STEP_CODES], step_count);
    uint8_t *address_codes = bytes_room(&sections[CHUNK_ADDRESS_CODES], address_count);
    uint8_t *differences = bytes_room(&sections[CHUNK_DIFFERENCES], addresses->count);
    ARRAY_RESERVE(encoder->local_numbers, encoder->local_capacity, table->count);
    chunk_model_reset(model);
    const uint32_t *local_numbers = encoder->local_numbers;
    const struct chunk_block *block = &(struct chunk_block){0}; /* before the first step, which is new */
    for (size_t i = 0; i < step_count; i++) {
        uint32_t local = local_numbers[numbers[i]] - 1;
        uint8_t code = local != block->successors[STEP_LATER_SUCCESSOR];
        bool is_foretold = local == block->successors[code];
        step_codes[i] = code;
        if (__builtin_expect(!is_foretold, 0)) {
            size_t previous = i ? (size_t)(block - model->blocks) : 0;
            uint64_t latest = address == (const void *)addresses->data ? 0 : address[-1];
            local = encode_surprise(encoder, table, numbers[i], latest, &step_codes[i]);
            chunk_block_learn(&model->blocks[previous], local);
        }
        block = &model->blocks[local];
        struct site *site = model->sites + block->first_site;
        for (struct site *end = site + block->accesses; site < end; site++)
            *address_codes++ = encode_address(model, site, *address++, &differences);
    }
    sections[CHUNK_STEP_CODES].count = step_count;
    sections[CHUNK_ADDRESS_CODES].count = address_count;
    sections[CHUNK_DIFFERENCES].count = (size_t)(differences - sections[CHUNK_DIFFERENCES].data);
    for (size_t i = 0; i < model->block_count; i++)
        encoder->local_numbers[model->blocks[i].number] = 0;
}

void chunk_encoder_release(struct chunk_encoder *encoder)
{
    chunk_model_release(&encoder->model);
    free(encoder->local_numbers);
    bytes_release(encoder->sections, CHUNK_SECTIONS);
}
