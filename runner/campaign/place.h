/* Where a value stands in the text of a JSON file, which the parser does not remember. */
#ifndef RUNNER_CAMPAIGN_PLACE_H
#define RUNNER_CAMPAIGN_PLACE_H

#include "common/error.h"
#include <stddef.h>

/* A member of an object, or with a null key an element of an array. The whole file is the null place. */
struct place {
    const struct place *parent;
    const char *key;
    size_t index;
};

/* In `text`, which has been parsed. A place that is not there gives that of what would hold it. */
size_t place_offset(const char *text, const struct place *place);
int place_line(const char *text, const struct place *place);
/* Puts "FILE:LINE: benchmarks[0].elf: " in front of the error, and returns false. */
bool place_blame(const char *path, const char *text, const struct place *place, struct error *err);

#endif
