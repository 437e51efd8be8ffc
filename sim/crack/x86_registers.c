#include "sim/crack/x86_registers.h"
#include "sim/crack/crackers.h"
#include <assert.h>
#include <string.h>

enum register_role x86_register_role(unsigned name)
{
    if (name >= X86_VECTOR_TEMPORARY || (name >= X86_INTEGER_TEMPORARY && name < X86_VECTOR))
        return ROLE_TEMPORARY;
    if (name == X86_CARRY || name == X86_FLAGS)
        return ROLE_FLAGS;
    return name == X86_RSP ? ROLE_STACK_POINTER : ROLE_ORDINARY;
}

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
