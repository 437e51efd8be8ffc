#include "sim/machine/choice.h"
#include <stdio.h>
#include <string.h>

const void *choice_find(const char *const *const *choices, size_t count, const char *name, struct error *err)
{
    char names[512] = "";
    for (size_t i = 0; i < count; i++) {
        if (strcmp(*choices[i], name) == 0)
            return choices[i];
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", *choices[i]);
    }
    error_format(err, ERROR_INPUT, 0, "'%s' is not one of %s", name, names);
    return NULL;
}
