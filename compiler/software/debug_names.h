/* The names of functions in DWARF. */
#ifndef COMPILER_SOFTWARE_DEBUG_NAMES_H
#define COMPILER_SOFTWARE_DEBUG_NAMES_H

#include "common/numbering.h"
#include <elfutils/libdw.h>

/* Which scope lies in which, for the units that have been asked about. A zeroed struct is empty. */
struct debug_scopes {
    struct numbering units, inner; /* entries, by their addresses */
    Dwarf_Die *outer;              /* by the inner one's number */
    size_t capacity;
};

void debug_scopes_release(struct debug_scopes *scopes);

/* Whether an entry with this tag gives its name to those inside it. */
bool debug_is_scope(int tag);
/* What demangle_short would give for the function's symbol, also if it has none. The caller frees it. */
char *debug_short_name(struct debug_scopes *scopes, Dwarf_Die *function);

#endif
