#include "runner/campaign/schema.h"
#include "runner/cli/print.h"

static bool run_schema(struct invocation *call, struct error *err)
{
    (void)call, (void)err;
    json_t *schema = campaign_schema();
    cli_print_json(schema);
    json_decref(schema);
    return true;
}

const struct command schema_command = {
    .name = "schema",
    .summary = "print the JSON Schema of campaign files",
    .details = "An editor completes and checks a campaign whose \"$schema\" key names this file.",
    .example = "microflow schema > campaign.schema.json",
    .run = run_schema,
};
