#include "compiler/software/debug_names.h"

#include "common/alloc.h"
#include "common/demangle.h"
#include "common/text.h"
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { LIMIT_LINKS = 8, LIMIT_SCOPES = 32, LIMIT_DEPTH = 256 };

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

static void index_scopes(struct debug_scopes *scopes, Dwarf_Die *parent, Dwarf_Die *outer, int nesting)
{
    Dwarf_Die die;
    for (bool more = nesting < LIMIT_DEPTH && !dwarf_child(parent, &die); more; more = !dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (outer && debug_is_scope(tag)) {
            size_t number = numbering_add(&scopes->inner, (intptr_t)die.addr);
            ARRAY_RESERVE(scopes->outer, scopes->capacity, number + 1);
            scopes->outer[number] = *outer;
        }
        if (tag != DW_TAG_inlined_subroutine)
            index_scopes(scopes, &die, debug_is_scope(tag) ? &die : outer, nesting + 1);
    }
}

/* The innermost scope around `die`. DWARF has no links to parents, so each unit is indexed when it is first needed. */
static bool find_scope(struct debug_scopes *scopes, Dwarf_Die *die, Dwarf_Die *scope)
{
    Dwarf_Die unit;
    if (!dwarf_diecu(die, &unit, NULL, NULL) || dwarf_srclang(&unit) == DW_LANG_C11 ||
        dwarf_srclang(&unit) == DW_LANG_C99)
        return false;
    size_t known = scopes->units.count;
    if (numbering_add(&scopes->units, (intptr_t)unit.addr) == known)
        index_scopes(scopes, &unit, NULL, 0);
    size_t number = numbering_find(&scopes->inner, (intptr_t)die->addr);
    if (number != NUMBERING_NONE)
        *scope = scopes->outer[number];
    return number != NUMBERING_NONE;
}

void debug_scopes_release(struct debug_scopes *scopes)
{
    numbering_release(&scopes->units);
    numbering_release(&scopes->inner);
    free(scopes->outer);
}

/* A lambda is the call operator of a class without a name. */
static char *scoped_name(struct debug_scopes *scopes, Dwarf_Die *die, int depth)
{
    Dwarf_Attribute attribute;
    const char *symbol = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    if (symbol && symbol_is_mangled(symbol) && dwarf_tag(die) == DW_TAG_subprogram)
        return demangle_short(symbol);
    Dwarf_Die declaration = declaration_of(*die), scope;
    bool scoped = depth < LIMIT_SCOPES && find_scope(scopes, &declaration, &scope);
    char *name = scoped ? scoped_name(scopes, &scope, depth + 1) : xstrdup("");
    const char *own = dwarf_diename(die), *outer = scoped ? dwarf_diename(&scope) : NULL;
    if (own && !strncmp(own, "operator()", strlen("operator()")) && (!outer || *outer == '<'))
        own = "lambda";
    if (own && *own != '<')
        text_append(&name, "%s%s", *name ? "::" : "", own);
    return name;
}

char *debug_short_name(struct debug_scopes *scopes, Dwarf_Die *function)
{
    char *scoped = scoped_name(scopes, function, 0), *name = name_shorten(*scoped ? scoped : "unnamed");
    free(scoped);
    return name;
}
