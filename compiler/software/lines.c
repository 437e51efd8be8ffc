#include "common/alloc.h"
#include "common/sorted.h"
#include "compiler/software/layer.h"
#include <elfutils/libdw.h>
#include <errno.h>
#include <string.h>

/* A unit's line table is only parsed if one of its ranges holds a site. */
static void add_unit(struct layer *layer, Dwarf_Die *unit, uint64_t bias)
{
    struct software_tables *tables = &layer->tables;
    const char *kept = NULL;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t offset = 0; (offset = dwarf_ranges(unit, offset, &base, &start, &end)) > 0;) {
        for (size_t i = SORTED_BELOW(tables->sites, tables->site_count, (int64_t)(start + bias));
             i < tables->site_count && (uint64_t)tables->sites[i].pc < end + bias; i++) {
            Dwarf_Line *line = dwarf_getsrc_die(unit, (uint64_t)tables->sites[i].pc - bias);
            const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
            int number;
            if (!file || dwarf_lineno(line, &number) || number <= 0)
                continue;
            if (!kept || strcmp(kept, file) != 0)
                kept = layer_keep(layer, xstrdup(file));
            tables->sites[i].file = kept;
            tables->sites[i].line = number;
        }
    }
}

__attribute__((noreturn)) static void end_without_memory(void)
{
    alloc_fail();
}

/* libdw's failures look like missing information, and the layer would be stored without those lines. */
void layer_add_lines(struct layer *layer, const struct code *code)
{
    errno = 0;
    Dwarf *dwarf = code->elf ? dwarf_begin_elf(code->elf, DWARF_C_READ, NULL) : NULL;
    if (dwarf)
        dwarf_new_oom_handler(dwarf, end_without_memory);
    Dwarf_Die unit;
    for (Dwarf_CU *next = NULL; dwarf && !dwarf_get_units(dwarf, next, &next, NULL, NULL, &unit, NULL);)
        if (unit.addr)
            add_unit(layer, &unit, code->image.load_bias);
    alloc_check_errno();
    dwarf_end(dwarf);
}
