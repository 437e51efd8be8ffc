/* The stubs of an x86-64 or AArch64 file's procedure linkage tables, through which it calls other modules, or the
 * version of a function that suits the processor. */
#ifndef COMPILER_SOFTWARE_STUBS_H
#define COMPILER_SOFTWARE_STUBS_H

#include "compiler/software/program_file.h"

/* `address` is as linked. `callee` is the symbol that a stub leads to, which lasts as long as the file; or null if the
 * file does not say. */
void stubs_visit(const struct program_file *file,
                 void (*visit)(void *context, uint64_t address, uint64_t bytes, const char *callee), void *context);

#endif
