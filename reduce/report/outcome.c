#include "reduce/report/outcome.h"
#include "common/checked_json.h"
#include "common/file.h"
#include "common/run_files.h"
#include <stdlib.h>

static const struct field fields[] = {
    WORD_FIELD(struct outcome, status, status_words),
    FIELD(struct outcome, reason),
    FIELD(struct outcome, replay),
    FIELD(struct outcome, cycles),
    FIELD(struct outcome, retired_instructions),
    FIELD_AT(struct outcome, NULL, "region_count", regions),
    FIELD(struct outcome, tma),
    {0},
};

bool outcome_read(struct outcome *outcome, const char *run_directory, struct error *err)
{
    char *path = path_join(run_directory, RESULT_FILE);
    json_t *result = checked_json_read(path, err);
    free(path);
    if (!result)
        return false;
    fields_read(fields, result, outcome);
    json_decref(result);
    return true;
}

void outcome_release(struct outcome *outcome)
{
    fields_release(fields, outcome);
}
