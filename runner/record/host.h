/* Records an x86-64 program of this host. */
#ifndef RUNNER_RECORD_HOST_H
#define RUNNER_RECORD_HOST_H

#include "runner/record/plan.h"
#include "runner/record/record.h"

/* `path` is the command's file. Of the summary, it leaves out the bytes. */
bool record_on_host(const struct record_request *request, const struct record_plan *plan, const char *path,
                    struct record_summary *summary, struct error *err);

#endif
