/* The JSON Schema of campaign files, from the option tables. */
#ifndef RUNNER_CAMPAIGN_SCHEMA_H
#define RUNNER_CAMPAIGN_SCHEMA_H

#include "common/json.h"

json_t *campaign_schema(void);

#endif
