/* C++ names, through libiberty. Its header stays in here, since it declares an xmalloc of its own. */
#ifndef COMMON_DEMANGLE_H
#define COMMON_DEMANGLE_H

#include <stdbool.h>

/* Null if the symbol is not mangled. The caller frees the name. */
char *demangle(const char *symbol, bool with_parameters);

#endif
