/* Settings that name one entry of a registry: a predictor, a prefetcher, a replacement policy. */
#ifndef SIM_MACHINE_CHOICE_H
#define SIM_MACHINE_CHOICE_H

#include "common/error.h"
#include <stddef.h>

/* An entry is a structure whose first member is `name`. */
#define CHOICE(entry) &entry.name,

/* The entry with that name; else null, and a message that lists them all. */
const void *choice_find(const char *const *const *choices, size_t count, const char *name, struct error *err);

#endif
