/* The files beside a Python script that it imports, so that they can count in a run's id. */
#ifndef RUNNER_CAMPAIGN_PYTHON_IMPORTS_H
#define RUNNER_CAMPAIGN_PYTHON_IMPORTS_H

#include "common/json.h"

/* An array of paths: each NAME.py in the script's folder whose NAME is on a line of import in the script, or in such a
 * file. It may have too many. Packages, and modules in other folders, are not found. */
json_t *python_imports(const char *script, struct error *err);

#endif
