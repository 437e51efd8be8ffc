/* Records a static RISC-V Linux program, which the oracle runs in place of the host. */
#ifndef RUNNER_RECORD_RISCV_H
#define RUNNER_RECORD_RISCV_H

#include "runner/record/record.h"

/* Whether a file starts as a RISC-V ELF file does. */
bool record_is_riscv(const char *path);
/* As record_program, for the executable at `path`, which stands for the command's first word. */
bool record_riscv(const struct record_request *request, const char *path, struct record_summary *summary,
                  struct error *err);

#endif
