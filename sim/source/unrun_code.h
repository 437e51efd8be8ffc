/* Code that never ran, for the wrong path, from the bytes that a recording's program map has of each function. */
#ifndef SIM_SOURCE_UNRUN_CODE_H
#define SIM_SOURCE_UNRUN_CODE_H

#include "common/program_map.h"
#include "sim/source/code_cache.h"

/* Zero-initialised, it has none. */
struct unrun_code {
    struct program_map *map;
    size_t *offsets; /* of each piece in the map's code */
};

/* Takes the map. */
void unrun_code_init(struct unrun_code *unrun, struct program_map *map);
void unrun_code_release(struct unrun_code *unrun);
/* Adds the instruction at `pc` to the cache, or gives null. It must be in the same function as `from`: which other
 * functions a map has depends on how the recording was cut. */
const struct source_code *unrun_code_add(const struct unrun_code *unrun, struct code_cache *cache, uint64_t from,
                                         uint64_t pc);

#endif
