#include "reduce/fixes/change.h"
#include "common/alloc.h"
#include "common/text.h"
#include "sim/machine/settings.h"
#include <stdlib.h>
#include <string.h>

static void append_value(char **change, const struct setting *setting, const json_t *value)
{
    long long number = json_integer_value(value);
    if (json_is_string(value))
        text_append(change, "%s", json_string_value(value));
    else if (setting->unit == IN_BYTES && number % (1 << 20) == 0)
        text_append(change, "%lldMiB", number >> 20);
    else if (setting->unit == IN_BYTES && number >= 1 << 10)
        text_append(change, "%.12gKiB", (double)number / (1 << 10)); /* exact for whole lines */
    else
        text_append(change, "%lld", number);
}

static bool has_effect(const struct machine *machine, const char *key, const struct source_capabilities *source)
{
    json_t *keys = json_pack("{sn}", key);
    char *reason = machine_describe_unused(machine, keys, source);
    bool used = !reason;
    free(reason);
    json_decref(keys);
    return used;
}

char *change_between(const struct machine *was, const struct machine *now, const struct source_capabilities *source)
{
    char *change = xstrdup("");
    for (const struct setting *setting = machine_settings; setting->key; setting++) {
        json_t *before = setting_read(setting, was), *after = setting_read(setting, now);
        if (!json_equal(before, after) && has_effect(now, setting->key, source)) {
            text_append(&change, "%s%s=", *change ? " " : "", setting->key);
            append_value(&change, setting, after);
        }
        json_decref(before);
        json_decref(after);
    }
    return change;
}

json_t *change_settings(const char *change)
{
    json_t *settings = json_object();
    char *words = xstrdup(change), *rest = words;
    for (char *value; (value = strtok_r(NULL, " ", &rest));) {
        const char *key = strsep(&value, "=");
        json_object_set_new(settings, key, json_string(value ? value : ""));
    }
    free(words);
    return settings;
}
