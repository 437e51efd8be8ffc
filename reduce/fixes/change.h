/* A change is words of the form KEY=VALUE, separated by spaces, that `sim --set` and `whatif` take. */
#ifndef REDUCE_FIXES_CHANGE_H
#define REDUCE_FIXES_CHANGE_H

#include "sim/machine/machine.h"

/* The change that turns one machine into the other, less the settings that cannot affect a run of this source. Its
 * keys are in a fixed order, so equal changes are equal text. The caller frees it. */
char *change_between(const struct machine *was, const struct machine *now, const struct source_capabilities *source);
/* An object of strings, as --set makes it. */
json_t *change_settings(const char *change);

#endif
