/* What a run's page takes from its result.json. */
#ifndef REDUCE_REPORT_OUTCOME_H
#define REDUCE_REPORT_OUTCOME_H

#include "common/fields.h"
#include "common/status.h"

struct outcome {
    enum status status;
    const char *reason, *replay;
    int64_t cycles, retired_instructions, regions;
    json_t *tma;
};

bool outcome_read(struct outcome *outcome, const char *run_directory, struct error *err);
void outcome_release(struct outcome *outcome);

#endif
