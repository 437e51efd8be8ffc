#include "sim/machine/machine.h"
#include "common/alloc.h"
#include "common/embedded.h"
#include "common/file.h"
#include "common/json.h"
#include "common/number.h"
#include "common/suggest.h"
#include "common/text.h"
#include "sim/machine/settings.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MACHINE_FORMAT = 1, KEY_BYTES = 96 };

static const struct setting *find_setting(const char *key, struct error *err)
{
    for (const struct setting *setting = machine_settings; setting->key; setting++)
        if (strcmp(setting->key, key) == 0)
            return setting;
    struct suggestion suggestion = {.word = key};
    for (const struct setting *setting = machine_settings; setting->key; setting++)
        suggestion_offer(&suggestion, setting->key);
    const char *hint = suggestion_hint(&suggestion);
    error_format(err, ERROR_INPUT, 0, "unknown machine setting '%s'%s", key,
                 *hint ? hint : "; `microflow sim --list-settings` lists them");
    return NULL;
}

static char *describe_range(const struct setting *setting)
{
    if (setting->type == SETTING_FLAG || setting->type == SETTING_NAME)
        return xstrdup(setting->type == SETTING_FLAG ? "true or false" : "a name");
    if (setting->type == SETTING_ADDRESS)
        return xstrdup("an address");
    if (setting->type != SETTING_CHOICE) {
        char *range = unit_describe_range(setting->unit, setting->low, setting->high);
        char *text = xformat("%s%s", setting->type == SETTING_COUNT ? "" : "a power of two from ", range);
        free(range);
        return text;
    }
    char *text = xstrdup(setting->choices->names[0]);
    for (size_t i = 1; i < setting->choices->count; i++)
        text_append(&text, "%s%s", i + 1 < setting->choices->count ? ", " : " or ", setting->choices->names[i]);
    return text;
}

/* `number` is what the text of a numeric setting says. False if the value is not in the setting's range. */
static bool store_value(const struct setting *setting, void *member, const char *value, uint64_t number)
{
    switch (setting->type) {
    case SETTING_FLAG:
        if (strcmp(value, "true") != 0 && strcmp(value, "false") != 0)
            return false;
        *(bool *)member = value[0] == 't';
        return true;
    case SETTING_NAME:
        if (!*value || strlen(value) >= MACHINE_NAME_BYTES)
            return false;
        memcpy(memset(member, 0, MACHINE_NAME_BYTES), value, strlen(value) + 1);
        return true;
    case SETTING_ADDRESS:
        *(uint64_t *)member = number;
        return true;
    case SETTING_CHOICE:
        if (vocabulary_find(setting->choices, value) < 0)
            return false;
        number = (uint64_t)vocabulary_find(setting->choices, value);
        break;
    default:
        if (number < setting->low || number > setting->high ||
            (setting->type == SETTING_POWER_OF_TWO && !is_power_of_two(number)))
            return false;
    }
    *(uint32_t *)member = (uint32_t)number;
    return true;
}

static bool set_value(struct machine *machine, const struct setting *setting, const char *value, struct error *err)
{
    uint64_t number = 0;
    bool numeric =
        setting->type == SETTING_COUNT || setting->type == SETTING_POWER_OF_TWO || setting->type == SETTING_ADDRESS;
    if (numeric && !number_parse_in(value, setting->unit, &number, err))
        return error_wrap(err, "%s", setting->key);
    if (store_value(setting, (char *)machine + setting->offset, value, number))
        return true;
    char *range = describe_range(setting);
    error_format(err, ERROR_INPUT, 0, "%s must be %s, not '%s'", setting->key, range, value);
    free(range);
    return false;
}

static char *trimmed(const char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length && strchr(" \t\r\n", text[length - 1]))
        length--;
    return xformat("%.*s", (int)length, text);
}

bool machine_set(struct machine *machine, const char *key, const char *value, struct error *err)
{
    char *clean_key = trimmed(key), *clean_value = trimmed(value);
    const struct setting *setting = find_setting(clean_key, err);
    bool stored = setting && set_value(machine, setting, clean_value, err);
    free(clean_key);
    free(clean_value);
    return stored;
}

/* Keys may be written whole ("l1d.size") or nested ({"l1d": {"size": ...}}). */
static bool apply_under(struct machine *machine, const char *prefix, const json_t *settings, struct error *err)
{
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)settings, name, value) {
        char key[KEY_BYTES];
        snprintf(key, sizeof key, "%s%s%s", prefix, *prefix ? "." : "", name);
        char *text = json_is_string(value) ? xstrdup(json_string_value(value))
                     : json_is_real(value) ? xformat("%.15g", json_real_value(value))
                                           : json_dumps(value, JSON_ENCODE_ANY);
        bool applied = json_is_object(value) ? apply_under(machine, key, value, err)
                                             : machine_set(machine, key, text ? text : "", err);
        free(text);
        if (!applied)
            return false;
    }
    return true;
}

bool machine_apply(struct machine *machine, const json_t *settings, struct error *err)
{
    if (!json_is_object(settings))
        return error_set(err, "machine settings must be a JSON object");
    return apply_under(machine, "", settings, err);
}

static const struct embedded_file *find_preset(const char *name)
{
    char *path = xformat(MACHINE_PRESET_FOLDER "%s.json", name);
    const struct embedded_file *file = embedded_find(path);
    free(path);
    return file;
}

bool machine_is_preset(const char *name)
{
    return find_preset(name) != NULL;
}

static bool unknown_preset(const char *name, const char *complaint, struct error *err)
{
    char known[256] = "";
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        size_t folder = strlen(MACHINE_PRESET_FOLDER), used = strlen(known);
        if (strncmp(file->path, MACHINE_PRESET_FOLDER, folder) == 0)
            snprintf(known + used, sizeof known - used, "%s%.*s", used ? ", " : "",
                     (int)(strlen(file->path) - folder - strlen(".json")), file->path + folder);
    }
    return error_set(err, "machine '%s' %s; the presets are %s", name, complaint, known);
}

static bool load_document(struct machine *machine, json_t *document, bool is_default, struct error *err)
{
    if (!json_is_object(document))
        return error_set(err, "a machine file must be a JSON object of settings");
    const json_t *format = json_object_get(document, "format"), *named = json_object_get(document, "base");
    if (format && json_integer_value(format) != MACHINE_FORMAT)
        return error_set(err, "\"format\" must be %d", MACHINE_FORMAT);
    const char *base = named ? json_get_text(document, "base", "") : MACHINE_DEFAULT_PRESET;
    if (!machine_is_preset(base))
        return unknown_preset(base, "in \"base\" is not a preset", err);
    if (!is_default && !machine_load(machine, base, err))
        return false;
    json_object_del(document, "format");
    json_object_del(document, "base");
    json_object_del(document, "description");
    return machine_apply(machine, document, err);
}

bool machine_load(struct machine *machine, const char *preset_or_path, struct error *err)
{
    const struct embedded_file *preset = find_preset(preset_or_path);
    if (!preset && !path_exists(preset_or_path))
        return unknown_preset(preset_or_path, "is neither a preset nor a file", err);
    json_t *document =
        preset ? json_parse_text(preset->text, preset->bytes, preset->path, err) : json_read_file(preset_or_path, err);
    if (!document)
        return false;
    memset(machine, 0, sizeof *machine);
    bool loaded = load_document(machine, document, strcmp(preset_or_path, MACHINE_DEFAULT_PRESET) == 0, err);
    json_decref(document);
    return loaded || error_wrap(err, "%s", preset_or_path);
}

static bool validate_cache(const char *name, const struct cache_settings *cache, struct error *err)
{
    uint32_t set_bytes = cache->ways * LINE_BYTES;
    if (cache->size % set_bytes == 0)
        return true;
    return error_set(err, "%s.size (%u) must be a multiple of %s.ways (%u) x %d-byte lines", name, cache->size, name,
                     cache->ways, LINE_BYTES);
}

bool machine_validate(const struct machine *machine, struct error *err)
{
    if (machine->dram.trfc_ps > machine->dram.trefi_ps / 2)
        return error_set(err, "dram.trfc_ps must be at most half of dram.trefi_ps");
    if (machine->ideal.from_pc && machine->ideal.to_pc <= machine->ideal.from_pc)
        return error_set(err, "ideal.to_pc must be above ideal.from_pc");
    return validate_cache("l1i", &machine->l1i, err) && validate_cache("l1d", &machine->l1d, err) &&
           validate_cache("l2", &machine->l2, err) && validate_cache("llc", &machine->llc, err);
}

static json_t *value_to_json(const struct machine *machine, const struct setting *setting)
{
    const void *member = (const char *)machine + setting->offset;
    switch (setting->type) {
    case SETTING_FLAG:
        return json_boolean(*(const bool *)member);
    case SETTING_NAME:
        return json_text(member);
    case SETTING_ADDRESS:
        return json_integer((json_int_t) * (const uint64_t *)member);
    case SETTING_CHOICE:
        return json_string(vocabulary_name(setting->choices, *(const uint32_t *)member));
    default:
        return json_integer(*(const uint32_t *)member);
    }
}

json_t *machine_to_json(const struct machine *machine)
{
    json_t *object = json_object();
    for (const struct setting *setting = machine_settings; setting->key; setting++)
        json_object_set_new(object, setting->key, value_to_json(machine, setting));
    return object;
}

json_t *machine_describe(const struct machine *machine)
{
    json_t *rows = json_array();
    for (const struct setting *setting = machine_settings; setting->key; setting++) {
        char *range = describe_range(setting);
        json_array_append_new(rows,
                              json_pack("{ss so ss ss}", "key", setting->key, "value", value_to_json(machine, setting),
                                        "range", range, "description", setting->meaning));
        free(range);
    }
    return rows;
}
