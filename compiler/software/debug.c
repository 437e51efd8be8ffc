/* Lines and inlined calls, from DWARF. */
#include "common/alloc.h"
#include "common/elf_debug.h"
#include "common/file.h"
#include "common/numbering.h"
#include "common/sorted.h"
#include "compiler/software/debug_names.h"
#include "compiler/software/layer.h"
#include <dwarf.h>
#include <errno.h>
#include <string.h>

struct reading {
    struct layer *layer;
    uint64_t bias;
    /* libdw's texts and entries are known by their addresses, and each has one text of the layer. */
    struct numbering sources;
    const char **texts;
    size_t text_capacity;
    struct debug_scopes scopes;
};

static const char **text_of(struct reading *reading, const void *source)
{
    size_t number = numbering_add(&reading->sources, (intptr_t)source);
    ARRAY_RESERVE(reading->texts, reading->text_capacity, number + 1);
    return &reading->texts[number];
}

/* From the root, if the unit says where it was compiled. */
static const char *whole_path(struct reading *reading, Dwarf_Die *within, const char *file)
{
    const char **kept = file ? text_of(reading, file) : NULL;
    if (kept && !*kept) {
        Dwarf_Die unit;
        Dwarf_Attribute attribute;
        const char *directory =
            dwarf_formstring(dwarf_attr(dwarf_diecu(within, &unit, NULL, NULL), DW_AT_comp_dir, &attribute));
        *kept =
            layer_share(reading->layer, directory && *directory == '/' ? path_join(directory, file) : xstrdup(file));
    }
    return kept ? *kept : NULL;
}

/* The sites in an entry's ranges. */
struct site_cursor {
    Dwarf_Die *die;
    ptrdiff_t offset;
    Dwarf_Addr base, end;
    size_t next;
};

static struct software_site *next_site(const struct reading *reading, struct site_cursor *cursor)
{
    const struct software_tables *tables = &reading->layer->tables;
    while (cursor->next >= tables->site_count || (uint64_t)tables->sites[cursor->next].pc >= cursor->end) {
        Dwarf_Addr start;
        if ((cursor->offset = dwarf_ranges(cursor->die, cursor->offset, &cursor->base, &start, &cursor->end)) <= 0)
            return NULL;
        /* The linker moves the ranges of code that it drops to address 0. */
        bool dropped = !start && (reading->bias || (tables->site_count && tables->sites[0].pc));
        cursor->end = dropped ? 0 : cursor->end + reading->bias;
        cursor->next = SORTED_BELOW(tables->sites, tables->site_count, (int64_t)(start + reading->bias));
    }
    return &tables->sites[cursor->next++];
}

static bool has_sites(const struct reading *reading, Dwarf_Die *die)
{
    return next_site(reading, &(struct site_cursor){.die = die});
}

static void add_lines(struct reading *reading, Dwarf_Die *unit)
{
    struct site_cursor cursor = {.die = unit};
    for (struct software_site *site; (site = next_site(reading, &cursor));) {
        Dwarf_Line *line = dwarf_getsrc_die(unit, (uint64_t)site->pc - reading->bias);
        const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
        int number;
        if (file && !dwarf_lineno(line, &number) && number > 0) {
            site->file = whole_path(reading, unit, file);
            site->line = number;
        }
    }
}

static const char *file_attribute(struct reading *reading, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL))
        return NULL;
    return whole_path(reading, &unit, dwarf_filesrc(files, index, NULL, NULL));
}

static const char *callee_name(struct reading *reading, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Die callee;
    if (!dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &attribute), &callee))
        callee = *call;
    const char **kept = text_of(reading, callee.addr);
    if (!*kept)
        *kept = layer_share(reading->layer, debug_short_name(&reading->scopes, &callee));
    return *kept;
}

static int64_t add_inline(struct reading *reading, Dwarf_Die *call, int64_t parent)
{
    Dwarf_Attribute attribute;
    Dwarf_Word line;
    bool placed = !dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) && line && line < INT32_MAX;
    struct software_tables *tables = &reading->layer->tables;
    ARRAY_RESERVE(tables->inlines, reading->layer->inline_capacity, tables->inline_count + 1);
    tables->inlines[tables->inline_count] = (struct software_inline){
        parent, callee_name(reading, call), placed ? file_attribute(reading, call, DW_AT_call_file) : NULL,
        placed ? (int64_t)line : MFIR_NULL, .callee_file = file_attribute(reading, call, DW_AT_decl_file)};
    struct site_cursor cursor = {.die = call};
    for (struct software_site *site; (site = next_site(reading, &cursor));)
        site->inlined = (int64_t)tables->inline_count;
    return (int64_t)tables->inline_count++;
}

/* A function's code may be described inside a namespace, a class or another function, as a lambda's is. */
static void add_inlines(struct reading *reading, Dwarf_Die *scope, int64_t parent, int nesting)
{
    Dwarf_Die die;
    for (bool more = nesting < LIMIT_NESTING && !dwarf_child(scope, &die); more; more = !dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine && has_sites(reading, &die))
            add_inlines(reading, &die, add_inline(reading, &die, parent), nesting + 1);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
            add_inlines(reading, &die, parent, nesting + 1);
        else if (debug_is_scope(tag) && !(tag == DW_TAG_subprogram && dwarf_hasattr(&die, DW_AT_declaration)))
            add_inlines(reading, &die, MFIR_NULL, nesting + 1);
    }
}

__attribute__((noreturn)) static void end_without_memory(void)
{
    alloc_fail();
}

static Dwarf *begin_dwarf(Elf *elf)
{
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (dwarf)
        dwarf_new_oom_handler(dwarf, end_without_memory);
    return dwarf;
}

/* libdw's failures look like missing information, and the layer would be stored without those lines. */
void layer_add_debug_information(struct layer *layer, const struct program_file *file)
{
    errno = 0;
    Elf *elf = program_file_debug_elf(file);
    Dwarf *dwarf = begin_dwarf(elf), *shared = begin_dwarf(file->shared_debug_elf);
    if (dwarf && shared)
        dwarf_setalt(dwarf, shared);
    /* Without the right shared file, libdw would take names from any that has its path. */
    GElf_Shdr header;
    bool has_names = shared || !elf_section_named(elf, ".gnu_debugaltlink", &header);
    struct reading reading = {layer, .bias = file->image.load_bias};
    Dwarf_Die unit;
    for (Dwarf_CU *next = NULL; dwarf && !dwarf_get_units(dwarf, next, &next, NULL, NULL, &unit, NULL);) {
        if (unit.addr && has_sites(&reading, &unit)) {
            add_lines(&reading, &unit);
            if (has_names)
                add_inlines(&reading, &unit, MFIR_NULL, 0);
        }
    }
    alloc_check_errno();
    dwarf_end(dwarf);
    dwarf_end(shared);
    numbering_release(&reading.sources);
    debug_scopes_release(&reading.scopes);
    free(reading.texts);
}
