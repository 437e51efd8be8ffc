#include "sim/crack/x86_registers.h"
#include <assert.h>
#include <string.h>

void register_list_add(struct register_list *list, unsigned name)
{
    if (!name || memchr(list->at, (int)name, list->count))
        return;
    assert(list->count < sizeof list->at);
    list->at[list->count++] = (uint8_t)name;
}

void register_list_join(struct register_list *list, const struct register_list *more)
{
    for (unsigned i = 0; i < more->count; i++)
        register_list_add(list, more->at[i]);
}
