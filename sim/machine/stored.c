/* The machine of a stored run. Presets may change and settings may be added, and neither may change how it is read. */
#include "common/options.h"
#include "sim/machine/settings.h"
#include <stdlib.h>
#include <string.h>

static bool has_key(const struct setting *table, const char *key)
{
    while (table->key && strcmp(table->key, key) != 0)
        table++;
    return table->key != NULL;
}

static bool read_setting(const struct setting *setting, struct machine *machine, const json_t *value, struct error *err)
{
    if (value)
        return setting_write_json(setting, machine, value, err);
    if (setting->before_it_existed)
        return setting_write(setting, machine, setting->before_it_existed, err);
    return error_set(err, "%s is missing", setting->key);
}

bool settings_read_stored(const struct setting *table, struct machine *machine, const json_t *stored, struct error *err)
{
    if (!json_is_object(stored))
        return error_damaged(err, "the run does not record its machine");
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)stored, key, value) {
        if (!has_key(table, key))
            return error_set(err,
                             "the run's machine has the setting '%s', which this release does not know; "
                             "use the release that made the run, or a later one",
                             key);
    }
    memset(machine, 0, sizeof *machine);
    for (const struct setting *setting = table; setting->key; setting++) {
        if (!read_setting(setting, machine, json_object_get(stored, setting->key), err)) {
            err->kind = ERROR_DAMAGED;
            return error_wrap(err, "the run's machine");
        }
    }
    return true;
}

bool machine_read_stored(struct machine *machine, const json_t *stored, struct error *err)
{
    return settings_read_stored(machine_settings, machine, stored, err);
}

bool machine_pin_stored(const json_t *stored, const char *preset_or_path, json_t *changes, struct error *err)
{
    struct machine then, now;
    if (!machine_read_stored(&then, stored, err) || !machine_load(&now, preset_or_path, err) ||
        !machine_apply(&now, changes, err))
        return false;
    for (const struct setting *setting = machine_settings; setting->key; setting++) {
        json_t *wanted = setting_read(setting, &then), *found = setting_read(setting, &now);
        if (!json_equal(wanted, found)) {
            char *text = option_value_text(wanted, err);
            json_object_set_new(changes, setting->key, json_string(text));
            free(text);
        }
        json_decref(wanted);
        json_decref(found);
    }
    return true;
}
