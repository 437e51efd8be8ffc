/* The extents of functions, from the table that a file keeps for unwinding the stack. Stripping leaves it in. */
#ifndef COMPILER_MAP_UNWIND_TABLE_H
#define COMPILER_MAP_UNWIND_TABLE_H

#include <libelf.h>
#include <stdint.h>

/* Visits each entry of .eh_frame that can be read, in the file's order. */
void unwind_table_visit(Elf *elf, void (*visit)(void *context, uint64_t address, uint64_t bytes), void *context);

#endif
