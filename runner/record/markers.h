/* Refuses a function's name that cannot be found, before the program runs. */
#ifndef RUNNER_RECORD_MARKERS_H
#define RUNNER_RECORD_MARKERS_H

#include "runner/record/plan.h"
#include "runner/record/record.h"

/* For the x86-64 program at `path`. True also where the name may lie in code that is known only later: that of a
 * script's interpreter, a chosen process, a library that is opened, or a program that this one becomes. */
bool record_check_markers(const struct record_request *request, const struct record_plan *plan, const char *path,
                          struct error *err);

#endif
