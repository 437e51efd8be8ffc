/* The names of functions in DWARF. */
#ifndef COMPILER_SOFTWARE_DEBUG_NAMES_H
#define COMPILER_SOFTWARE_DEBUG_NAMES_H

#include <elfutils/libdw.h>

/* Whether an entry with this tag gives its name to those inside it. */
bool debug_is_scope(int tag);
/* What demangle_short would give for the function's symbol, also if it has none. The caller frees it. */
char *debug_short_name(Dwarf_Die *function);

#endif
