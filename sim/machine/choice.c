#include "sim/machine/choice.h"
#include "common/alloc.h"
#include "common/text.h"
#include <stdlib.h>
#include <string.h>

const void *choice_find(const char *const *const *choices, size_t count, const char *name, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(*choices[i], name) == 0)
            return choices[i];
    char *names = xstrdup(*choices[0]);
    for (size_t i = 1; i < count; i++)
        text_append(&names, ", %s", *choices[i]);
    error_format(err, ERROR_INPUT, 0, "'%s' is not one of %s", name, names);
    free(names);
    return NULL;
}
