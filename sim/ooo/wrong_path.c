#include "sim/ooo/wrong_path.h"
#include "common/alloc.h"
#include <stdlib.h>
#include <string.h>

enum { TRUE_ACCESSES = 2048, STORED_WORDS = 256 }; /* entries of direct-mapped tables */

struct history {
    uint64_t last, stride;
    uint64_t guess, guessed_in; /* the address last given out, and in which episode */
    bool steady;                /* the last two strides were equal */
};

/* One path's symbols. A register that it has not written has 0. */
struct values {
    uint64_t position; /* of the next micro-op to number */
    uint32_t registers[UINT8_MAX + 1];
    struct stored_word {
        uint64_t address, episode;
        uint32_t symbol;
    } stored[STORED_WORDS];
};

struct wrong_path {
    struct path *path;
    struct path_op *ops;
    uint64_t mask;
    struct history *histories; /* by a micro-op's number */
    size_t history_capacity;
    uint64_t learned; /* the last position that the histories have seen */

    uint64_t episode, first; /* they count the mispredictions, and give the latest one's first wrong position */
    bool numbering;          /* the values are this episode's; many end before they need an address */
    struct values true_values, wrong_values;
    struct true_access {
        uint64_t key, address;
    } accesses[TRUE_ACCESSES];
};

struct wrong_path *wrong_path_create(struct path *path, struct path_op *ops, uint64_t mask)
{
    struct wrong_path *wrong = xcalloc(1, sizeof *wrong);
    wrong->path = path;
    wrong->ops = ops;
    wrong->mask = mask;
    return wrong;
}

void wrong_path_destroy(struct wrong_path *wrong)
{
    if (wrong)
        free(wrong->histories);
    free(wrong);
}

static struct history *history_of(struct wrong_path *wrong, const struct path_op *op)
{
    size_t number = op->code->first_number + op->index;
    ARRAY_RESERVE(wrong->histories, wrong->history_capacity, number + 1);
    return &wrong->histories[number];
}

void wrong_path_learn(struct wrong_path *wrong, const struct path_op *op, uint64_t position)
{
    if (position <= wrong->learned)
        return;
    wrong->learned = position;
    struct history *history = history_of(wrong, op);
    uint64_t stride = op->address - history->last;
    history->steady = stride == history->stride;
    history->stride = stride;
    history->last = op->address;
}

static uint64_t guess_from_history(struct wrong_path *wrong, const struct path_op *op)
{
    struct history *history = history_of(wrong, op);
    if (!history->steady)
        return history->last;
    history->guess = (history->guessed_in == wrong->episode ? history->guess : history->last) + history->stride;
    history->guessed_in = wrong->episode;
    return history->guess;
}

void wrong_path_begin(struct wrong_path *wrong, uint64_t position)
{
    wrong->episode++;
    wrong->first = position;
    wrong->numbering = false;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* The hash of a micro-op and its operands. With no operand in a register, it may have the pc for one. */
static inline uint64_t key_of(const struct wrong_path *wrong, const struct values *values, const struct path_op *op)
{
    const struct micro_op *micro_op = &op->code->micro_ops[op->index];
    const uint32_t *symbols = values->registers;
    const uint8_t *sources = micro_op->sources;
    uint64_t key = op->code->signature + op->index + (wrong->episode << 8) + (sources[0] ? 0 : op->code->pc << 16);
    key = mix(key, (uint64_t)symbols[sources[0]] << 32 | symbols[sources[1]]);
    return mix(key, (uint64_t)symbols[sources[2]] << 32 | symbols[sources[3]]);
}

/* A load's result also depends on what its path has stored there since the branch. */
static inline void assign(const struct wrong_path *wrong, struct values *values, const struct path_op *op, uint64_t key)
{
    const struct micro_op *micro_op = &op->code->micro_ops[op->index];
    if (op->address != SOURCE_NO_ADDRESS) {
        struct stored_word *word = &values->stored[op->address / 4 % STORED_WORDS];
        if (unit_stores(micro_op->unit))
            *word = (struct stored_word){op->address, wrong->episode, (uint32_t)key};
        else if (word->address == op->address && word->episode == wrong->episode)
            key = mix(key, word->symbol);
    }
#pragma GCC unroll 4
    for (unsigned i = 0; i < MICRO_OP_REGISTERS; i++)
        values->registers[micro_op->destinations[i]] = (uint32_t)key;
    values->registers[0] = 0;
    values->position++;
}

static void number_true_path(struct wrong_path *wrong, uint64_t end)
{
    struct values *values = &wrong->true_values;
    for (const struct path_op *op; values->position < end && (op = path_at(wrong->path, values->position));) {
        uint64_t key = key_of(wrong, values, op);
        if (op->address != SOURCE_NO_ADDRESS)
            wrong->accesses[key % TRUE_ACCESSES] = (struct true_access){key, op->address};
        assign(wrong, values, op, key);
    }
}

static void number_wrong_op(struct wrong_path *wrong, struct path_op *op)
{
    uint64_t key = key_of(wrong, &wrong->wrong_values, op);
    if (op->code->micro_ops[op->index].access != MICRO_OP_NO_ACCESS) {
        const struct true_access *same = &wrong->accesses[key % TRUE_ACCESSES];
        uint64_t guess = guess_from_history(wrong, op);
        op->address = same->key == key ? same->address : guess;
    }
    assign(wrong, &wrong->wrong_values, op, key);
}

static void start_values(struct values *values, uint64_t position)
{
    values->position = position;
    memset(values->registers, 0, sizeof values->registers);
}

uint64_t wrong_path_address(struct wrong_path *wrong, uint64_t position)
{
    if (!wrong->numbering) {
        start_values(&wrong->true_values, wrong->first);
        start_values(&wrong->wrong_values, wrong->first);
        wrong->numbering = true;
    }
    number_true_path(wrong, position + PATH_READ_AHEAD);
    while (wrong->wrong_values.position <= position)
        number_wrong_op(wrong, &wrong->ops[wrong->wrong_values.position & wrong->mask]);
    return wrong->ops[position & wrong->mask].address;
}
