#include "common/demangle.h"
#include <libiberty/demangle.h>

char *demangle(const char *symbol, bool with_parameters)
{
    return cplus_demangle_v3(symbol, with_parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_ANSI);
}
