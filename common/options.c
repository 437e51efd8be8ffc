#include "common/options.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/number.h"
#include "common/suggest.h"
#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct option_key option_key(const struct option_spec *spec)
{
    struct option_key key = {{0}};
    assert(strlen(spec->name) < sizeof key.text);
    for (size_t i = 0; spec->name[i]; i++)
        key.text[i] = spec->name[i] == '-' ? '_' : spec->name[i];
    return key;
}

const char *option_placeholder(const struct option_spec *spec)
{
    static const char *const by_type[] = {
        [OPTION_FLAG] = "", [OPTION_TEXT] = "TEXT", [OPTION_PATH] = "PATH", [OPTION_SETTINGS] = "KEY=VALUE"};
    if (spec->placeholder)
        return spec->placeholder;
    if (spec->type == OPTION_COUNT)
        return unit_facts[spec->unit].placeholder;
    return spec->type == OPTION_CHOICE ? spec->choices : by_type[spec->type];
}

const struct option_spec *options_find(const struct option_spec *const *tables, const char *key)
{
    OPTIONS_EACH(spec, tables) {
        struct option_key own = option_key(spec);
        if (!strcmp(own.text, key))
            return spec;
    }
    return NULL;
}

bool options_flag(const json_t *values, const char *key)
{
    return json_is_true(json_object_get(values, key));
}

static bool check_choice(const struct option_spec *spec, const char *text, struct error *err)
{
    char *choices = xstrdup(spec->choices), *rest = choices;
    struct suggestion suggestion = {.word = text};
    bool found = false;
    for (const char *choice; !found && (choice = strsep(&rest, "|"));) {
        found = !strcmp(choice, text);
        suggestion_offer(&suggestion, choice);
    }
    bool ok = found || error_set(err, "'%s' is not one of %s%s", text, spec->choices, suggestion_hint(&suggestion));
    free(choices);
    return ok;
}

static json_t *count_from_text(const struct option_spec *spec, const char *text, struct error *err)
{
    uint64_t count;
    if (!number_parse_in(text, spec->unit, &count, err))
        return NULL;
    if (count >= spec->least && (!spec->most || count <= spec->most))
        return json_integer((json_int_t)count);
    char *range = unit_describe_range(spec->unit, spec->least, spec->most);
    if (spec->most)
        error_format(err, ERROR_INPUT, 0, "%s is not from %s", text, range);
    else
        error_format(err, ERROR_INPUT, 0, "%s is less than %" PRIu64, text, spec->least);
    free(range);
    return NULL;
}

static bool add_setting(json_t *settings, const char *text, struct error *err)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return error_set(err, "'%s' is not of the form KEY=VALUE", text);
    json_object_setn_new_nocheck(settings, text, (size_t)(equals - text), json_string_nocheck(equals + 1));
    return true;
}

/* Adds one written value to `*value`, which starts as null. File names need not be UTF-8, hence `nocheck`. */
static bool add_text(const struct option_spec *spec, const char *text, const char *directory, json_t **value,
                     struct error *err)
{
    if (spec->type == OPTION_SETTINGS)
        return add_setting(*value = *value ? *value : json_object(), text, err);
    if (spec->type == OPTION_CHOICE && !check_choice(spec, text, err))
        return false;
    if (spec->type == OPTION_PATH && !*text)
        return error_set(err, "the path is empty");
    char *joined = spec->type == OPTION_PATH && directory ? path_join(directory, text) : NULL;
    json_t *item =
        spec->type == OPTION_COUNT ? count_from_text(spec, text, err) : json_string_nocheck(joined ? joined : text);
    free(joined);
    if (!item)
        return false;
    if (spec->list) {
        json_array_append_new(*value = *value ? *value : json_array(), item);
    } else {
        json_decref(*value);
        *value = item;
    }
    return true;
}

char *option_value_text(const json_t *value, struct error *err)
{
    if (json_is_string(value))
        return xstrdup(json_string_value(value));
    if (json_is_integer(value))
        return xformat("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return xformat("%.15g", json_real_value(value));
    if (json_is_boolean(value))
        return xstrdup(json_is_true(value) ? "true" : "false");
    error_format(err, ERROR_INPUT, 0, "expected one value, not %s",
                 json_is_array(value)    ? "a list"
                 : json_is_object(value) ? "an object"
                                         : "null");
    return NULL;
}

static bool add_scalar(const struct option_spec *spec, const json_t *scalar, const char *directory, json_t **value,
                       struct error *err)
{
    if (json_is_boolean(scalar))
        return error_set(err, "expected %s, not true or false", option_placeholder(spec));
    char *text = json_is_real(scalar) && json_real_value(scalar) >= 1e15 ? xformat("%.0f", json_real_value(scalar))
                                                                         : option_value_text(scalar, err);
    bool ok = text && add_text(spec, text, directory, value, err);
    free(text);
    return ok;
}

static bool convert_into(const struct option_spec *spec, const json_t *given, const char *directory, json_t **value,
                         struct error *err)
{
    bool settings = spec->type == OPTION_SETTINGS;
    if (spec->type == OPTION_FLAG) {
        *value = json_boolean(json_is_true(given));
        return json_is_boolean(given) || error_set(err, "expected true or false");
    }
    if (settings || spec->list)
        *value = settings ? json_object() : json_array();
    if (settings && json_is_object(given)) {
        const char *key;
        json_t *member;
        json_object_foreach((json_t *)given, key, member) {
            if (!*key || strchr(key, '='))
                return error_set(err, "'%s' cannot be a key", key);
            char *text = option_value_text(member, err);
            if (!text)
                return error_wrap(err, "%s", key);
            json_object_set_new(*value, key, json_string_nocheck(text));
            free(text);
        }
        return true;
    }
    if (!*value || !json_is_array(given))
        return add_scalar(spec, given, directory, value, err);
    for (size_t i = 0; i < json_array_size(given); i++)
        if (!add_scalar(spec, json_array_get(given, i), directory, value, err))
            return false;
    return true;
}

json_t *option_convert(const struct option_spec *spec, const json_t *value, const char *directory, struct error *err)
{
    json_t *converted = NULL;
    if (convert_into(spec, value, directory, &converted, err))
        return converted;
    json_decref(converted);
    return NULL;
}

static bool set_text(const struct option_spec *spec, const char *text, json_t *values, struct error *err)
{
    struct option_key key = option_key(spec);
    json_t *value = json_incref(json_object_get(values, key.text));
    bool ok = add_text(spec, text, NULL, &value, err);
    if (ok)
        json_object_set(values, key.text, value);
    json_decref(value);
    return ok || error_wrap(err, "--%s", spec->name);
}

static const struct option_spec *find_word(const struct option_spec *const *tables, const char *word, struct error *err)
{
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    bool is_long = name[1] == '-';
    struct suggestion suggestion = {.word = name + (is_long ? 2 : 1)};
    OPTIONS_EACH(spec, tables) {
        if (is_long ? !strcmp(name + 2, spec->name)
                    : spec->letter == name[1] && (!name[2] || isdigit((unsigned char)name[2])))
            return spec;
        suggestion_offer(&suggestion, spec->name);
    }
    if (*suggestion_hint(&suggestion))
        error_format(err, ERROR_INPUT, 0, "unknown option %s; did you mean '--%s'?", name, suggestion.best);
    else
        error_format(err, ERROR_INPUT, 0, "unknown option %s", name);
    return NULL;
}

/* Of --name=VALUE, -x=VALUE or -j4; else null. Only digits may follow a letter, since -output is a misspelling. */
static const char *attached_value(const char *word)
{
    if (word[1] != '-' && isdigit((unsigned char)word[2]))
        return word + 2;
    const char *equals = strchr(word, '=');
    return equals ? equals + 1 : NULL;
}

bool options_parse(const struct option_spec *const *tables, int count, char *const *words, json_t *values,
                   json_t *operands, json_t *rest, struct error *err)
{
    bool ended = false;
    for (int i = 0; i < count; i++) {
        const char *word = words[i];
        /* No option has white space in its name, but SQL that opens with a comment does. */
        if (ended || word[0] != '-' || !word[1] || strcspn(word, " \n") < strcspn(word, "=")) {
            json_array_append_new(ended ? rest : operands, json_string_nocheck(word));
            continue;
        }
        if (!strcmp(word, "--")) {
            ended = true;
            continue;
        }
        const struct option_spec *spec = find_word(tables, word, err);
        if (!spec)
            return false;
        const char *attached = attached_value(word);
        if (spec->type == OPTION_FLAG) {
            if (attached)
                return error_set(err, "--%s takes no value", spec->name);
            struct option_key key = option_key(spec);
            json_object_set_new(values, key.text, json_true());
        } else if (!attached && i + 1 == count) {
            return error_set(err, "--%s needs a value: %s", spec->name, option_placeholder(spec));
        } else if (!set_text(spec, attached ? attached : words[++i], values, err)) {
            return false;
        }
    }
    return true;
}

void options_add_defaults(const struct option_spec *const *tables, json_t *values)
{
    OPTIONS_EACH(spec, tables) {
        struct option_key key = option_key(spec);
        struct error err;
        bool valid =
            !spec->fallback || json_object_get(values, key.text) || set_text(spec, spec->fallback, values, &err);
        assert(valid);
    }
}
