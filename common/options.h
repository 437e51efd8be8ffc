/* Option tables. One declaration serves the command line, campaign files, help, completion and the schema.
 *
 * Values live in a JSON object whose keys are the options' names with `_` for `-`. Read them with json_get_text,
 * json_get_integer and options_flag. */
#ifndef COMMON_OPTIONS_H
#define COMMON_OPTIONS_H

#include "common/json.h"
#include "common/unit.h"

enum option_type {
    OPTION_FLAG,     /* true or false */
    OPTION_COUNT,    /* an integer in `unit`, written in any way that number_parse_in accepts */
    OPTION_TEXT,     /* a string; a campaign file may give an integer, which becomes its digits */
    OPTION_PATH,     /* a string; in a campaign file it is relative to that file */
    OPTION_CHOICE,   /* one of the strings in `choices` */
    OPTION_SETTINGS, /* KEY=VALUE, repeatable: an object of strings */
};

enum option_role {
    OPTION_AFFECTS_RESULTS,
    OPTION_BUDGET,  /* can only end a run early; a resume retries once it is raised */
    OPTION_NEUTRAL, /* leaves simulated results as they are */
    OPTION_LOCAL,   /* belongs to the command line alone, as --output does: a campaign file cannot give it */
};

/* A table is an array of these that ends with `{0}`. */
struct option_spec {
    const char *name; /* "max-cycles" */
    char letter;      /* 'o' for -o, or 0 */
    enum option_type type;
    bool list;                /* repeatable: the value is an array */
    enum number_unit unit;    /* of a count */
    uint64_t least, most;     /* of a count; `most` 0 means no limit */
    const char *choices;      /* "table|csv|json" */
    const char *fallback;     /* the default as a user would write it, or null */
    const char *placeholder;  /* names the value in help; null gives that of the type or unit, or the choices */
    const char *group, *help; /* a null group is that of the option before */
    enum option_role role;
};

/* `tables` is always an array of tables that ends with a null pointer. */
#define OPTION_TABLES(...) ((const struct option_spec *const[]){__VA_ARGS__, NULL})
#define OPTIONS_EACH(spec, tables)                                                                                \
    for (const struct option_spec *const *spec##_table = (tables); spec##_table && *spec##_table; spec##_table++) \
        for (const struct option_spec *spec = *spec##_table; spec->name; spec++)

struct option_key {
    char text[48];
};

struct option_key option_key(const struct option_spec *spec);
/* "" for a flag. */
const char *option_placeholder(const struct option_spec *spec);
const struct option_spec *options_find(const struct option_spec *const *tables, const char *key);
bool options_flag(const json_t *values, const char *key);

/* Parses `--name VALUE`, `--name=VALUE`, `-x VALUE` and `-xN` into `values`; a repeated option keeps its last value.
 * Other words are appended to the array `operands`, and those after `--` to `rest`, which may be the same array. */
bool options_parse(const struct option_spec *const *tables, int count, char *const *words, json_t *values,
                   json_t *operands, json_t *rest, struct error *err);
/* Checks a value from a file, and returns it as options_parse would give it. Relative paths are joined to `directory`
 * unless that is null. The error does not name the option. */
json_t *option_convert(const struct option_spec *spec, const json_t *value, const char *directory, struct error *err);
/* A string, number or boolean as a user would write it. The caller frees it. */
char *option_value_text(const json_t *value, struct error *err);
/* Adds the default of each option that has one and is absent. */
void options_add_defaults(const struct option_spec *const *tables, json_t *values);

#endif
