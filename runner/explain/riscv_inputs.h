/* A RISC-V program sees no file of the host, and runs several times. So all that it reads is copied first. */
#ifndef RUNNER_EXPLAIN_RISCV_INPUTS_H
#define RUNNER_EXPLAIN_RISCV_INPUTS_H

#include "runner/explain/subject.h"

/* Sets the benchmark's "elf", "args", "env" and "files", and its "stdin" if that is a file. A file that an argument
 * names is copied under the same name; where that would lie outside the program's directory, the argument changes. */
bool riscv_inputs_gather(const struct subject_request *request, struct subject *subject, struct error *err);
/* Reads this process's standard input to its end, and makes that the benchmark's "stdin". */
bool riscv_inputs_save_stdin(const struct subject_request *request, struct subject *subject, struct error *err);

#endif
