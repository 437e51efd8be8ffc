#include "sim/machine/machine.h"
#include "common/alloc.h"
#include "common/embedded.h"
#include "common/file.h"
#include "common/json.h"
#include "sim/machine/settings.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MACHINE_FORMAT = 1, KEY_BYTES = 96 };

bool machine_set(struct machine *machine, const char *key, const char *value, struct error *err)
{
    const struct setting *setting = setting_find(key, err);
    return setting && setting_write(setting, machine, value, err);
}

static bool apply_one(struct machine *machine, const char *key, const json_t *value, struct error *err)
{
    const struct setting *setting = setting_find(key, err);
    return setting && setting_write_json(setting, machine, value, err);
}

/* Keys may be written whole ("l1d.size") or nested ({"l1d": {"size": ...}}). */
static bool apply_under(struct machine *machine, const char *prefix, const json_t *settings, struct error *err)
{
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)settings, name, value) {
        char key[KEY_BYTES];
        snprintf(key, sizeof key, "%s%s%s", prefix, *prefix ? "." : "", name);
        if (json_is_object(value) ? !apply_under(machine, key, value, err) : !apply_one(machine, key, value, err))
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

json_t *machine_to_json(const struct machine *machine)
{
    json_t *object = json_object();
    for (const struct setting *setting = machine_settings; setting->key; setting++)
        json_object_set_new(object, setting->key, setting_read(setting, machine));
    return object;
}

json_t *machine_describe(const struct machine *machine)
{
    json_t *rows = json_array();
    for (const struct setting *setting = machine_settings; setting->key; setting++) {
        char *range = setting_describe_range(setting);
        json_array_append_new(rows,
                              json_pack("{ss so ss ss}", "key", setting->key, "value", setting_read(setting, machine),
                                        "range", range, "description", setting->meaning));
        free(range);
    }
    return rows;
}
