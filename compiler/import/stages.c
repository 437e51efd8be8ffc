#include "compiler/import/stages.h"

#include "common/alloc.h"
#include "common/text.h"
#include "compiler/mfir/schema.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIASES = 10, OVERRIDE_RANK = ALIASES + 1 };

/* Ours first, then others by falling rank. Our issue is the start of execution. A commit is normally the R command. */
static const struct {
    int column;
    const char *names[ALIASES];
} defaults[] = {
    {INSN_FETCH, {"fetch", "F", "IF", "F1", "F0", "Fe"}},
    {INSN_DECODE, {"decode", "Dc", "ID", "De", "Dec"}},
    {INSN_RENAME, {"rename", "Rn", "Ren"}},
    {INSN_DISPATCH, {"dispatch", "Ds", "Dp", "Dis", "D"}},
    {INSN_READY, {"ready", "Rdy"}},
    {INSN_ISSUE, {"issue", "X", "EX", "Exe", "execute", "E", "Is", "I", "Iss"}},
    {INSN_WRITEBACK, {"writeback", "Wb", "Rw", "W", "complete"}},
    {INSN_COMMIT, {"commit"}},
};

static int column_of_stage(const char *stage)
{
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (!strcmp(stage, defaults[i].names[0]))
            return defaults[i].column;
    return -1;
}

bool stage_map_init(struct stage_map *map, const json_t *overrides, struct error *err)
{
    map->overrides = overrides;
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)overrides, name, value) {
        const char *stage = json_string_value(value);
        if (column_of_stage(stage) < 0 && strcmp(stage, "none") != 0)
            return error_set(err,
                             "--stage %s=%s: after the log's name comes fetch, decode, rename, dispatch, ready, issue, "
                             "writeback, commit or none",
                             name, stage);
    }
    return true;
}

static void choose_stage(const struct stage_map *map, struct stage_name *found)
{
    const char *stage = json_string_value(json_object_get(map->overrides, found->name));
    found->column = stage ? column_of_stage(stage) : -1;
    found->rank = OVERRIDE_RANK;
    for (size_t i = 0; !stage && i < COUNT_OF(defaults); i++) {
        for (int alias = 0; alias < ALIASES && defaults[i].names[alias]; alias++) {
            if (!strcasecmp(found->name, defaults[i].names[alias])) {
                found->column = defaults[i].column;
                found->rank = ALIASES - alias;
            }
        }
    }
}

static int find_seen(const struct stage_map *map, const char *name)
{
    int i = 0;
    while (i < map->count && strncmp(map->seen[i].name, name, STAGE_NAME_BYTES - 1) != 0)
        i++;
    return i;
}

const struct stage_name *stage_map_find(struct stage_map *map, const char *name)
{
    int i = find_seen(map, name);
    if (i == STAGE_NAME_LIMIT)
        return NULL;
    if (i == map->count) {
        snprintf(map->seen[map->count++].name, STAGE_NAME_BYTES, "%s", name);
        choose_stage(map, &map->seen[i]);
    }
    return &map->seen[i];
}

bool stage_map_has(const struct stage_map *map, int column)
{
    for (int i = 0; i < map->count; i++)
        if (map->seen[i].column == column)
            return true;
    return false;
}

bool stage_map_check_used(const struct stage_map *map, struct error *err)
{
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)map->overrides, name, value) {
        if (find_seen(map, name) < map->count)
            continue;
        char *known = stage_map_describe(map);
        error_format(err, ERROR_INPUT, 0, "--stage %s: the log has no such stage; it has %s", name, known);
        free(known);
        return false;
    }
    return true;
}

char *stage_map_describe(const struct stage_map *map)
{
    char *text = xstrdup("");
    for (int i = 0; i < map->count; i++) {
        const char *stage = "none";
        for (size_t j = 0; j < COUNT_OF(defaults); j++)
            if (defaults[j].column == map->seen[i].column)
                stage = defaults[j].names[0];
        text_append(&text, "%s%s=%s", i ? " " : "", map->seen[i].name, stage);
    }
    return text;
}
