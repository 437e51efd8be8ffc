/* Records a static RISC-V Linux program, which the oracle runs in place of the host. */
#ifndef RUNNER_RECORD_RISCV_H
#define RUNNER_RECORD_RISCV_H

#include "runner/record/plan.h"
#include "runner/record/record.h"

/* As record_on_host. The program sees only the files below its directory, and only the request's environment. */
bool record_riscv(const struct record_request *request, const struct record_plan *plan, const char *path,
                  struct record_summary *summary, struct error *err);

#endif
