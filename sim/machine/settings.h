/* Every machine setting, declared once with its unit, range and meaning, and with what leaves it unused. */
#ifndef SIM_MACHINE_SETTINGS_H
#define SIM_MACHINE_SETTINGS_H

#include "common/unit.h"
#include "common/vocabulary.h"
#include "sim/machine/machine.h"

enum setting_type { SETTING_COUNT, SETTING_POWER_OF_TWO, SETTING_FLAG, SETTING_NAME, SETTING_CHOICE, SETTING_ADDRESS };

/* The conditions under which a setting has no effect. unused.c has the test and the sentence of each. */
enum unused_condition {
    IF_NO_OPERATIONS = 1 << 0,
    IF_NO_WRONG_PATH = 1 << 1,
    IF_ADDRESSES_GIVEN = 1 << 2,
    IF_IDEAL_BRANCH = 1 << 3,
    IF_IDEAL_L1I = 1 << 4,
    IF_IDEAL_L1D = 1 << 5,
    IF_IDEAL_L1S = 1 << 6,
    IF_IDEAL_FRONTEND = 1 << 7,
    IF_NO_SQUASH = 1 << 8,
    IF_NOTHING_IDEAL = 1 << 9,
    IF_NOT_BIMODAL = 1 << 10,
    IF_DIRECT_MAPPED = 1 << 11, /* only of a cache's `replacement` */
    IF_L1I_STRIDE = 1 << 12,
    IF_NO_REFRESH = 1 << 13,
    IF_NO_WRITE_BACKS = 1 << 14,
    IF_NO_VECTOR_UNITS = 1 << 15,
};

struct setting {
    const char *key;
    size_t offset; /* in struct machine */
    enum setting_type type;
    enum number_unit unit;
    uint32_t low, high;
    const struct vocabulary *choices;
    const char *meaning;
    unsigned unused; /* enum unused_condition: any one of them is enough */
    /* The value, as a user would write it, with which the model behaves as it did before this setting existed. A run
     * that was stored without the setting is read with it. Null for those of the first release, which every run has. */
    const char *before_it_existed;
};

/* The last entry has a null key. */
extern const struct setting machine_settings[];

/* Spaces around a key or a value are ignored. */
const struct setting *setting_find(const char *key, struct error *err);
bool setting_write(const struct setting *setting, struct machine *machine, const char *value, struct error *err);
bool setting_write_json(const struct setting *setting, struct machine *machine, const json_t *value, struct error *err);
json_t *setting_read(const struct setting *setting, const struct machine *machine);
/* "1 to 64", "true or false"; the caller frees it. */
char *setting_describe_range(const struct setting *setting);

/* machine_read_stored, for a release whose settings are `table`. */
bool settings_read_stored(const struct setting *table, struct machine *machine, const json_t *stored,
                          struct error *err);

#endif
