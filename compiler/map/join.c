/* The map's functions and their bytes. A trace knows code only by its address, so where an address held different code
 * at different times, the map says so and chooses none: functions that overlap become one, which is named after all of
 * them, and bytes that changed are left out. */
#include "common/alloc.h"
#include "common/demangle.h"
#include "common/number.h"
#include "common/sorted.h"
#include "common/text.h"
#include "compiler/map/builder_state.h"

enum { LISTED_NAMES = 3 };

static void add_piece(struct map_builder *builder, int64_t pc, int64_t end_pc, const uint8_t *bytes)
{
    struct program_map *map = &builder->map;
    size_t count = (size_t)(end_pc - pc);
    ARRAY_RESERVE(map->pieces, builder->piece_capacity, map->piece_count + 1);
    map->pieces[map->piece_count++] = (struct map_piece){pc, end_pc};
    ARRAY_RESERVE(builder->code, builder->code_capacity, map->code_bytes + count);
    memcpy(builder->code + map->code_bytes, bytes, count);
    map->code_bytes += count;
}

/* `runs` overlap each other in a chain, and reach to `end_pc`. They give one piece if they agree, and else none. */
static void add_if_agreed(struct map_builder *builder, const struct run *runs, size_t count, int64_t end_pc)
{
    uint8_t *bytes = xmalloc((size_t)(end_pc - runs->pc));
    for (const struct run *run = runs; run < runs + count; run++)
        memcpy(bytes + (run->pc - runs->pc), run->bytes, (size_t)(run->end_pc - run->pc));
    bool agreed = true;
    for (const struct run *run = runs; run < runs + count; run++)
        agreed &= !memcmp(bytes + (run->pc - runs->pc), run->bytes, (size_t)(run->end_pc - run->pc));
    if (agreed)
        add_piece(builder, runs->pc, end_pc, bytes);
    free(bytes);
}

static void add_runs(struct map_builder *builder, const struct map_function *function, const struct run *runs,
                     size_t count)
{
    for (size_t first = SORTED_BELOW(runs, count, function->pc), end;
         first < count && runs[first].pc < function->end_pc; first = end) {
        int64_t end_pc = runs[first].end_pc;
        for (end = first + 1; end < count && runs[end].pc < end_pc; end++)
            end_pc = max_i64(end_pc, runs[end].end_pc);
        add_if_agreed(builder, runs + first, end - first, end_pc);
    }
}

/* "a or b", with each text once. Takes the texts. */
static const char *list_alternatives(struct layer *layer, char **texts, size_t count)
{
    qsort(texts, count, sizeof *texts, sorted_compare_text);
    char *list = xstrdup(texts[0]);
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        if (strcmp(texts[i], texts[i - 1]) != 0 && ++distinct <= LISTED_NAMES)
            text_append(&list, " or %s", texts[i]);
    if (distinct > LISTED_NAMES)
        text_append(&list, " or %zu more", distinct - LISTED_NAMES);
    for (size_t i = 0; i < count; i++)
        free(texts[i]);
    return layer_share(layer, list);
}

static struct map_function join(struct layer *layer, const struct candidate *candidates, size_t count, int64_t end_pc)
{
    struct map_function joined = {candidates->function.pc, end_pc, .runtime = 1};
    char **names = xcalloc(count, sizeof *names), **modules = xcalloc(count, sizeof *modules);
    for (size_t i = 0; i < count; i++) {
        const struct map_function *function = &candidates[i].function;
        names[i] = function->symbol ? demangle_short(function->symbol) : xstrdup(function->name);
        modules[i] = xstrdup(function->module);
        joined.runtime &= function->runtime;
    }
    joined.name = list_alternatives(layer, names, count);
    joined.module = list_alternatives(layer, modules, count);
    free(names);
    free(modules);
    return joined;
}

void builder_join_functions(struct map_builder *builder, const struct run *runs, size_t count)
{
    struct program_map *map = &builder->map;
    struct candidate *candidates = builder->candidates;
    SORT_BY_KEY(candidates, builder->candidate_count);
    size_t kept = 0;
    for (size_t first = 0, end; first < builder->candidate_count; first = end) {
        struct map_function function = candidates[first].function;
        int64_t end_pc = function.end_pc;
        for (end = first + 1; end < builder->candidate_count && candidates[end].function.pc < end_pc; end++)
            end_pc = max_i64(end_pc, candidates[end].function.end_pc);
        if (end - first > 1) {
            function = join(&builder->layer, candidates + first, end - first, end_pc);
        } else if (candidates[first].module) {
            add_piece(builder, function.pc, end_pc, module_bytes(candidates[first].module, function.pc));
            candidates[kept++] = candidates[first];
        } else {
            add_runs(builder, &function, runs, count);
        }
        ARRAY_RESERVE(map->functions, builder->function_capacity, map->function_count + 1);
        map->functions[map->function_count++] = function;
    }
    builder->candidate_count = kept;
}
