/* What the libFuzzer targets share. Any input may be refused with an error; none may crash, hang or leak. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

/* Empties the scratch directory, and makes it the working directory. */
void fuzz_begin(void);
void fuzz_write(const char *path, const void *data, size_t bytes);
/* Runs the main modules on a run, if it has MFIR. */
void fuzz_analyse(const char *run_directory);

#endif
