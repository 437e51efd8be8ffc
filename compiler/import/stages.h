/* From the free stage names of a Kanata log to our stages. */
#ifndef COMPILER_IMPORT_STAGES_H
#define COMPILER_IMPORT_STAGES_H

#include "common/error.h"
#include <jansson.h>

enum { STAGE_NAME_BYTES = 32, STAGE_NAME_LIMIT = 256 };

/* Where several names stand for one stage, the one with the highest rank that an instruction passes gives its cycle. */
struct stage_name {
    char name[STAGE_NAME_BYTES];
    int column; /* from INSN_FETCH to INSN_COMMIT, or -1 */
    int rank;
};

struct stage_map {
    const json_t *overrides;
    struct stage_name seen[STAGE_NAME_LIMIT];
    int count;
};

/* `overrides` maps names to stages or "none", and may be null. */
bool stage_map_init(struct stage_map *map, const json_t *overrides, struct error *err);
/* Null once the log has used STAGE_NAME_LIMIT names. */
const struct stage_name *stage_map_find(struct stage_map *map, const char *name);
bool stage_map_has(const struct stage_map *map, int column);
/* Refuses an override for a name that was never found. */
bool stage_map_check_used(const struct stage_map *map, struct error *err);
/* "F=fetch X=issue Mt=none". The caller frees it. */
char *stage_map_describe(const struct stage_map *map);

#endif
