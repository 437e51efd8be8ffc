#include "sim/source/unrun_code.h"
#include "common/alloc.h"
#include "common/number.h"
#include "common/sorted.h"

void unrun_code_init(struct unrun_code *unrun, struct program_map *map)
{
    *unrun = (struct unrun_code){map, xcalloc(map->piece_count + 1, sizeof *unrun->offsets)};
    for (size_t i = 0; i < map->piece_count; i++)
        unrun->offsets[i + 1] = unrun->offsets[i] + (size_t)(map->pieces[i].end_pc - map->pieces[i].pc);
}

void unrun_code_release(struct unrun_code *unrun)
{
    if (unrun->map)
        program_map_destroy(unrun->map);
    free(unrun->offsets);
}

const struct source_code *unrun_code_add(const struct unrun_code *unrun, struct code_cache *cache, uint64_t from,
                                         uint64_t pc)
{
    const struct program_map *map = unrun->map;
    if (!map)
        return NULL;
    const struct map_function *function = SORTED_FLOOR(map->functions, map->function_count, (int64_t)pc);
    const struct map_piece *piece = SORTED_FLOOR(map->pieces, map->piece_count, (int64_t)pc);
    if (!function || !piece || (int64_t)from < function->pc || (int64_t)from >= function->end_pc)
        return NULL;
    int64_t left = min_i64(function->end_pc, piece->end_pc) - (int64_t)pc;
    if (left <= 0)
        return NULL;
    const uint8_t *bytes = map->code + unrun->offsets[piece - map->pieces] + (pc - (uint64_t)piece->pc);
    return code_cache_add_unrun(cache, pc, bytes, (size_t)min_i64(left, INSTRUCTION_LIMIT_BYTES));
}
