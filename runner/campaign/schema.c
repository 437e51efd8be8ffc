#include "runner/campaign/schema.h"
#include "common/text.h"
#include "runner/campaign/keys.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static json_t *describe_choices(const char *choices)
{
    json_t *list = json_array();
    for (size_t length; *choices; choices += length + (choices[length] != 0)) {
        length = strcspn(choices, "|");
        json_array_append_new(list, json_stringn(choices, length));
    }
    return json_pack("{so}", "enum", list);
}

/* Digits, and then what the unit allows. A schema's patterns cannot ignore case, so each letter is given in both. */
static json_t *describe_spellings(const struct unit_facts *unit)
{
    struct text_stream pattern;
    FILE *out = text_open(&pattern);
    fputs("^\\s*(0[xX][0-9a-fA-F_]+|[0-9][0-9_.eE+]*)\\s*(", out);
    for (const struct unit_suffix *const *list = unit->suffixes; *list; list++) {
        for (const struct unit_suffix *suffix = *list; suffix->spellings; suffix++) {
            for (const unsigned char *at = (const unsigned char *)suffix->spellings; *at; at++)
                if (isalpha(*at))
                    fprintf(out, "[%c%c]", tolower(*at), toupper(*at));
                else
                    fputc(*at, out);
            fputc('|', out);
        }
    }
    fprintf(out, ")\\s*%s$", unit->duration ? "([-:0-9].*)?" : "");
    char *text = text_close(&pattern);
    json_t *value = json_string(text);
    free(text);
    return value;
}

static json_t *describe_count(const struct option_spec *spec)
{
    return json_pack("{s[ss] sI so* so}", "type", "number", "string", "minimum", (json_int_t)spec->least, "maximum",
                     spec->most ? json_integer((json_int_t)spec->most) : NULL, "pattern",
                     describe_spellings(&unit_facts[spec->unit]));
}

static json_t *describe_settings(const struct option_spec *spec)
{
    json_t *value = json_pack("{s[sss]}", "type", "string", "number", "boolean");
    if (!strcmp(spec->name, "set"))
        value = json_pack("{s[O{ss so si}]}", "anyOf", value, "type", "array", "items", value, "minItems", 1);
    return json_pack("{s[ss] so s{ss ss}}", "type", "object", "array", "additionalProperties", value, "items", "type",
                     "string", "pattern", "=");
}

static json_t *describe_option(const struct option_spec *spec)
{
    json_t *schema = spec->type == OPTION_FLAG       ? json_pack("{ss}", "type", "boolean")
                     : spec->type == OPTION_COUNT    ? describe_count(spec)
                     : spec->type == OPTION_CHOICE   ? describe_choices(spec->choices)
                     : spec->type == OPTION_SETTINGS ? describe_settings(spec)
                     : spec->type == OPTION_PATH     ? json_pack("{ss}", "type", "string")
                                                     : json_pack("{s[ss]}", "type", "string", "integer");
    if (campaign_key_is_words(spec))
        schema = json_pack("{ss so}", "type", "array", "items", schema);
    else if (spec->list)
        schema = json_pack("{s[O{ss so}]}", "anyOf", schema, "type", "array", "items", schema);
    char *description = unit_explain(spec->unit, spec->help);
    json_object_set_new(schema, "description", json_string(description));
    free(description);
    return schema;
}

static json_t *describe_object(const char *description)
{
    return json_pack("{ss ss}", "$ref", "#/$defs/options", "description", description);
}

static json_t *describe_top(const struct campaign_top_key *top)
{
    const struct option_spec *spec = top->hoisted ? options_find(campaign_entry_tables, top->name) : NULL;
    if (spec)
        return describe_option(spec);
    if (top->type == JSON_STRING)
        return json_pack("{ss ss}", "type", "string", "description", top->help);
    json_t *object = describe_object(top->help);
    if (top->type == JSON_OBJECT)
        return object;
    json_object_set_new(object, "required", json_pack("[s]", "name"));
    return json_pack("{ss si so}", "type", "array", "minItems", 1, "items", object);
}

json_t *campaign_schema(void)
{
    json_t *options = json_object(), *top = json_object();
    OPTIONS_EACH(spec, campaign_entry_tables) {
        struct option_key key = option_key(spec);
        if (spec->role != OPTION_LOCAL)
            json_object_set_new(options, key.text, describe_option(spec));
    }
    for (const struct campaign_top_key *key = campaign_top_keys; key->name; key++)
        json_object_set_new(top, key->name, describe_top(key));
    json_object_set_new(json_object_get(top, "budget"), "required", json_pack("[ss]", "max_cycles", "timeout_seconds"));
    return json_pack("{ss ss ss s[ssss] so sb s{s{ss so sb}}}", "$schema",
                     "https://json-schema.org/draft/2020-12/schema", "title", "A Microflow campaign", "type", "object",
                     "required", "name", "budget", "benchmarks", "machines", "properties", top, "additionalProperties",
                     false, "$defs", "options", "type", "object", "properties", options, "additionalProperties", false);
}
