#include "reduce/analysis/top_causes.h"

static bool is_subject(const int64_t *key, const int64_t *values, const int64_t *only_pc)
{
    return only_pc ? key[PATH_PC] == *only_pc : values[PATH_ACCEPTED];
}

/* The larger wins, and then the lower address; a null address comes last. */
static bool outweighs(int64_t cycles, int64_t pc, int64_t best_cycles, int64_t best_pc)
{
    return cycles > best_cycles || (cycles == best_cycles && (uint64_t)pc < (uint64_t)best_pc);
}

static void find_functions(const struct tally *path, const int64_t *only_pc, struct top_cause *by_cause)
{
    struct tally *functions = tally_create(2, 1);
    for (size_t i = 0; i < path->count; i++) {
        const int64_t *key = tally_key(path, i), *values = tally_values(path, i);
        if (!is_subject(key, values, only_pc))
            continue;
        struct top_cause *top = &by_cause[key[PATH_CAUSE]];
        int64_t so_far = *TALLY(functions, values[PATH_FUNCTION], key[PATH_CAUSE]) += values[PATH_CYCLES];
        top->cycles += values[PATH_CYCLES];
        top->region = (size_t)values[PATH_CAUSE_REGION];
        top->instructions++;
        if (outweighs(so_far, values[PATH_FUNCTION], top->function_cycles, top->function_pc)) {
            top->function_cycles = so_far;
            top->function_pc = values[PATH_FUNCTION];
        }
    }
    tally_destroy(functions);
}

static void find_instructions(const struct tally *path, const int64_t *only_pc, struct top_cause *by_cause)
{
    for (size_t i = 0; i < path->count; i++) {
        const int64_t *key = tally_key(path, i), *values = tally_values(path, i);
        struct top_cause *top = &by_cause[key[PATH_CAUSE]];
        if (outweighs(values[PATH_CYCLES], key[PATH_PC], top->pc_cycles, top->pc) && is_subject(key, values, only_pc) &&
            values[PATH_FUNCTION] == top->function_pc) {
            top->pc_cycles = values[PATH_CYCLES];
            top->pc = key[PATH_PC];
            top->pc_region = (size_t)values[PATH_REGION];
        }
    }
}

bool top_causes_collect(struct run_view *view, const int64_t *only_pc, struct top_causes *causes, struct error *err)
{
    const struct tally *path = critical_path_weighted(view, err);
    if (!path)
        return false;
    struct top_cause by_cause[CAUSE_COUNT];
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        by_cause[cause] = (struct top_cause){.cause = (enum cause)cause, .function_pc = MFIR_NULL, .pc = MFIR_NULL};
    find_functions(path, only_pc, by_cause);
    find_instructions(path, only_pc, by_cause);
    *causes = (struct top_causes){.count = 0};
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        if (!by_cause[cause].cycles)
            continue;
        size_t place = causes->count++;
        for (; place && causes->at[place - 1].cycles < by_cause[cause].cycles; place--)
            causes->at[place] = causes->at[place - 1];
        causes->at[place] = by_cause[cause];
    }
    return true;
}
