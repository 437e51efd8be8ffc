/* Every machine setting, declared once with its range and meaning. */
#ifndef SIM_MACHINE_SETTINGS_H
#define SIM_MACHINE_SETTINGS_H

#include "common/unit.h"
#include "common/vocabulary.h"

enum setting_type { SETTING_COUNT, SETTING_POWER_OF_TWO, SETTING_FLAG, SETTING_NAME, SETTING_CHOICE, SETTING_ADDRESS };

struct setting {
    const char *key;
    size_t offset; /* in struct machine */
    enum setting_type type;
    enum number_unit unit;
    uint32_t low, high;
    const struct vocabulary *choices;
    const char *meaning;
};

/* The last entry has a null key. */
extern const struct setting machine_settings[];

#endif
