/* The copies of --files in a run's working directory. They last as long as the run, unless it changes them. */
#ifndef SIM_DRIVER_STAGING_H
#define SIM_DRIVER_STAGING_H

#include "common/json.h"

struct staging;

/* Makes the directory `work`, and fills it from the paths in the array `files`, which may be null. */
struct staging *staging_create(const json_t *files, const char *work, struct error *err);
/* Removes the copies that are as they were made, and the copied folders that this leaves empty. Accepts null. */
void staging_destroy(struct staging *staging);

#endif
