/* Finding a stored run's input files again after the folder that held them has been moved. */
#ifndef RUNNER_CAMPAIGN_RELOCATE_H
#define RUNNER_CAMPAIGN_RELOCATE_H

#include "sim/driver/driver.h"

/* A copy of a run's stored `sim` options, in which each path that is gone leads to the file's new place. It is sought
 * under each ending of the old path, below the folder from which the run's campaign was last launched, below the run
 * itself, and below the folders above those. A file is taken only if it has the hash in `inputs`, or gives the settings
 * in `machine`, both as the run's result has them; otherwise the old path stays. The checkpoints are those of the
 * campaign where it is now, or none. */
json_t *relocate_options(const char *run_directory, const json_t *options, const json_t *inputs, const json_t *machine,
                         struct input_cache *cache);

#endif
