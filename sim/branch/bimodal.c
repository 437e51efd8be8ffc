/* A two-bit counter for each branch address. */
#include "common/alloc.h"
#include "sim/branch/predictor.h"

struct bimodal {
    uint32_t entries;
    int8_t counters[]; /* of "not taken", so that a branch never seen falls through */
};

static void *create(const struct machine *machine)
{
    struct bimodal *bimodal = xcalloc(1, sizeof *bimodal + machine->branch.bimodal_entries);
    bimodal->entries = machine->branch.bimodal_entries;
    return bimodal;
}

static struct direction predict(void *state, void *record, uint64_t pc, const struct history *history)
{
    (void)history;
    const struct bimodal *bimodal = state;
    uint32_t *index = record;
    *index = (uint32_t)(pc >> 1) % bimodal->entries;
    return (struct direction){bimodal->counters[*index] < 0, counter_is_weak(bimodal->counters[*index])};
}

static void train(void *state, const void *record, bool taken)
{
    struct bimodal *bimodal = state;
    int8_t *counter = &bimodal->counters[*(const uint32_t *)record];
    *counter = counter_step(*counter, !taken, 2);
}

const struct predictor_ops bimodal_ops = {
    .name = "bimodal", .record_bytes = sizeof(uint32_t), .create = create, .predict = predict, .train = train};
