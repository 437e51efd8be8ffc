#include "compiler/software/build.h"

#include "common/sorted.h"
#include "compiler/mfir/software_file.h"
#include "compiler/software/layer.h"

static bool can_take(const struct insn *insn, const struct transfer *transfer)
{
    if (control_has(insn->control, IS_INDIRECT))
        return true;
    return insn->control != CONTROL_NONE && transfer->to == transfer->from + insn->imm;
}

/* A log may also hold traps, gaps and other programs' code, so only a majority speaks against the program. */
static bool fits_footprint(const struct code *code, const struct footprint *footprint)
{
    int64_t inside = 0, jumps = 0, others = 0;
    for (size_t i = 0; i < footprint->retired_count; i++)
        inside += code_function_at(code, footprint->retired[i]) != NULL;
    for (size_t i = 0; i < footprint->transfer_count; i++) {
        const struct transfer *transfer = &footprint->transfers[i];
        const struct code_range *function = code_function_at(code, transfer->from);
        struct insn insn;
        if (!function || transfer->to == transfer->from)
            continue;
        if (code_decode(code, function, transfer->from, &insn) && can_take(&insn, transfer))
            jumps += transfer->count;
        else
            others += transfer->count;
    }
    return inside && others <= jumps + 1;
}

static bool has_between(const int64_t *addresses, size_t count, int64_t from, int64_t to)
{
    size_t first = SORTED_BELOW(addresses, count, from);
    return first < count && addresses[first] < to;
}

static void add_code(struct layer *layer, const struct code *code, const struct footprint *footprint)
{
    for (size_t i = 0; i < code->function_count; i++) {
        const struct code_range *function = &code->functions[i];
        if (has_between(footprint->fetched, footprint->fetched_count, function->pc, function->end_pc))
            layer_add_function(layer, code, function, footprint);
        else if (has_between(footprint->returns, footprint->return_count, function->pc + 1, function->end_pc + 1))
            layer_add_caller(layer, code, function, footprint);
    }
    layer_add_debug_information(layer, code);
    layer_mark_runtime(layer, code);
    layer_add_objects(layer, &code->image);
}

static bool add_program(struct layer *layer, struct mfir *mfir, const char *elf_path, bool from_log, struct error *err)
{
    struct footprint footprint;
    struct code code;
    footprint_read(&footprint, mfir);
    bool ok = mfir_status(mfir, err) && code_load(&code, elf_path, &footprint, err);
    if (ok) {
        ok =
            !from_log || fits_footprint(&code, &footprint) ||
            error_set(err, "%s is not the program of this log: its code is not where the log runs and jumps", elf_path);
        if (ok)
            add_code(layer, &code, &footprint);
        code_release(&code);
    }
    footprint_release(&footprint);
    return ok;
}

/* The log's text stands, since it shows what its simulator saw. */
static void add_texts(struct layer *layer, const struct software_texts *texts)
{
    struct software_tables *tables = &layer->tables;
    size_t decoded = tables->site_count;
    for (size_t i = 0; i < texts->addresses.count; i++) {
        struct software_site *site = SORTED_FIND(tables->sites, decoded, texts->addresses.keys[i]);
        if (site)
            site->disassembly = texts->texts[i];
        else
            layer_add_site(layer, texts->addresses.keys[i], texts->texts[i]);
    }
    SORT_BY_KEY(tables->sites, tables->site_count);
}

bool software_build(struct mfir *mfir, const char *elf_path, const struct software_texts *texts, struct error *err)
{
    struct layer layer = {0};
    bool ok = !elf_path || add_program(&layer, mfir, elf_path, texts != NULL, err);
    if (ok && texts)
        add_texts(&layer, texts);
    ok = ok && software_file_write(&layer.tables, mfir, err);
    layer_release(&layer);
    return ok;
}
