#include "reduce/analysis/findings.h"

static bool is_subject(const int64_t *key, const int64_t *values, const int64_t *only_pc)
{
    return only_pc ? key[PATH_PC] == *only_pc : values[PATH_ACCEPTED];
}

/* The larger wins, and then the lower address; a null address comes last. */
static bool outweighs(int64_t cycles, int64_t pc, int64_t best_cycles, int64_t best_pc)
{
    return cycles > best_cycles || (cycles == best_cycles && (uint64_t)pc < (uint64_t)best_pc);
}

static void find_functions(const struct tally *path, const int64_t *only_pc, struct finding *by_cause)
{
    struct tally *functions = tally_create(2, 1);
    for (size_t i = 0; i < path->count; i++) {
        const int64_t *key = tally_key(path, i), *values = tally_values(path, i);
        if (!is_subject(key, values, only_pc))
            continue;
        struct finding *finding = &by_cause[key[PATH_CAUSE]];
        int64_t so_far = *TALLY(functions, values[PATH_FUNCTION], key[PATH_CAUSE]) += values[PATH_CYCLES];
        finding->cycles += values[PATH_CYCLES];
        finding->region = (size_t)values[PATH_CAUSE_REGION];
        finding->instructions++;
        if (outweighs(so_far, values[PATH_FUNCTION], finding->function_cycles, finding->function_pc)) {
            finding->function_cycles = so_far;
            finding->function_pc = values[PATH_FUNCTION];
        }
    }
    tally_destroy(functions);
}

static void find_instructions(const struct tally *path, const int64_t *only_pc, struct finding *by_cause)
{
    for (size_t i = 0; i < path->count; i++) {
        const int64_t *key = tally_key(path, i), *values = tally_values(path, i);
        struct finding *finding = &by_cause[key[PATH_CAUSE]];
        if (outweighs(values[PATH_CYCLES], key[PATH_PC], finding->pc_cycles, finding->pc) &&
            is_subject(key, values, only_pc) && values[PATH_FUNCTION] == finding->function_pc) {
            finding->pc_cycles = values[PATH_CYCLES];
            finding->pc = key[PATH_PC];
            finding->pc_region = (size_t)values[PATH_REGION];
        }
    }
}

bool findings_collect(struct run_view *view, const int64_t *only_pc, struct findings *findings, struct error *err)
{
    const struct tally *path = critical_path_weighted(view, err);
    if (!path)
        return false;
    struct finding by_cause[CAUSE_COUNT];
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        by_cause[cause] = (struct finding){.cause = (enum cause)cause, .function_pc = MFIR_NULL, .pc = MFIR_NULL};
    find_functions(path, only_pc, by_cause);
    find_instructions(path, only_pc, by_cause);
    *findings = (struct findings){.count = 0};
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        if (!by_cause[cause].cycles)
            continue;
        size_t place = findings->count++;
        for (; place && findings->at[place - 1].cycles < by_cause[cause].cycles; place--)
            findings->at[place] = findings->at[place - 1];
        findings->at[place] = by_cause[cause];
    }
    return true;
}
