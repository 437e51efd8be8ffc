#include "compiler/software/debug_names.h"

#include "common/alloc.h"
#include "common/demangle.h"
#include "common/text.h"
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { LIMIT_LINKS = 8, LIMIT_SCOPES = 32 };

bool debug_is_scope(int tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_structure_type ||
           tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* Only the declaration lies inside the function's scopes. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute link;
    Dwarf_Die next;
    for (int i = 0; i < LIMIT_LINKS; i++) {
        if (!(dwarf_attr(&die, DW_AT_abstract_origin, &link) || dwarf_attr(&die, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &next))
            break;
        die = next;
    }
    return die;
}

/* The innermost scope around `die`. An entry lies between its parent and the parent's next sibling, so this passes over
 * whole subtrees, where dwarf_getscopes_die visits all of the unit. */
static bool find_scope(Dwarf_Die *die, Dwarf_Die *scope)
{
    Dwarf_Die at, next;
    bool found = false;
    if (!dwarf_diecu(die, &at, NULL, NULL) || dwarf_srclang(&at) == DW_LANG_C11 || dwarf_srclang(&at) == DW_LANG_C99)
        return false;
    while (!dwarf_child(&at, &at)) {
        while (!dwarf_siblingof(&at, &next) && dwarf_dieoffset(&next) <= dwarf_dieoffset(die))
            at = next;
        if (dwarf_dieoffset(&at) >= dwarf_dieoffset(die))
            break;
        if (debug_is_scope(dwarf_tag(&at))) {
            *scope = at;
            found = true;
        }
    }
    return found;
}

/* A lambda is the call operator of a class without a name. */
static char *scoped_name(Dwarf_Die *die, int depth)
{
    Dwarf_Attribute attribute;
    const char *symbol = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    if (symbol && !strncmp(symbol, "_Z", 2) && dwarf_tag(die) == DW_TAG_subprogram)
        return demangle_short(symbol);
    Dwarf_Die declaration = declaration_of(*die), scope;
    bool scoped = depth < LIMIT_SCOPES && find_scope(&declaration, &scope);
    char *name = scoped ? scoped_name(&scope, depth + 1) : xstrdup("");
    const char *own = dwarf_diename(die), *outer = scoped ? dwarf_diename(&scope) : NULL;
    if (own && !strncmp(own, "operator()", strlen("operator()")) && (!outer || *outer == '<'))
        own = "lambda";
    if (own && *own != '<')
        text_append(&name, "%s%s", *name ? "::" : "", own);
    return name;
}

char *debug_short_name(Dwarf_Die *function)
{
    char *scoped = scoped_name(function, 0), *name = name_shorten(*scoped ? scoped : "unnamed");
    free(scoped);
    return name;
}
