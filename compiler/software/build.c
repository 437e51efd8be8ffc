#include "compiler/software/build.h"

#include "common/sorted.h"
#include "compiler/mfir/software_file.h"
#include "compiler/software/layer.h"

static bool can_take(const struct decoded *insn, const struct transfer *transfer)
{
    if (control_has(insn->control, IS_INDIRECT))
        return true;
    return insn->control != CONTROL_NONE && transfer->to == (int64_t)insn->target;
}

/* A log may also hold traps, gaps and other programs' code, so only a majority speaks against the program. */
static bool fits_footprint(const struct code *code, const struct footprint *footprint)
{
    int64_t inside = 0, jumps = 0, others = 0;
    for (size_t i = 0; i < footprint->retired_count; i++)
        inside += code_function_at(code, footprint->retired[i]) != NULL;
    for (size_t i = 0; i < footprint->transfer_count; i++) {
        const struct transfer *transfer = &footprint->transfers[i];
        const struct map_function *function = code_function_at(code, transfer->from);
        struct decoded insn;
        if (!function || transfer->to == transfer->from)
            continue;
        bool decoded = code_decode(code, transfer->from, function->end_pc, &insn, NULL);
        if (decoded && can_take(&insn, transfer))
            jumps += transfer->count;
        else if (!decoded || transfer->to != transfer->from + insn.length)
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
        const struct map_function *function = &code->functions[i];
        if (has_between(footprint->fetched, footprint->fetched_count, function->pc, function->end_pc))
            layer_add_function(layer, code, function, footprint);
        else if (has_between(footprint->returns, footprint->return_count, function->pc + 1, function->end_pc + 1))
            layer_add_caller(layer, code, function, footprint);
    }
    if (code->map) {
        layer_add_mapped(layer, code->map);
        return;
    }
    layer_add_debug_information(layer, &code->file);
    layer_mark_runtime(layer, &code->file);
    layer_add_objects(layer, &code->file.image);
}

/* Microflow's own cores have run the stored program themselves. Another simulator may have put one that is
 * position-independent at any address: where it was linked is the only other that can be tried. */
static bool locate(struct code *code, const struct footprint *footprint, const struct mfir_info *info, const char *path,
                   bool *fits, struct error *err)
{
    code_divide(code, footprint);
    if (!code->file.image.load_bias || info->replayable || info->in_order || fits_footprint(code, footprint))
        return true;
    code_release(code);
    if (!code_load(code, path, true, err))
        return false;
    if (code->architecture)
        code_divide(code, footprint);
    *fits = code->architecture && fits_footprint(code, footprint);
    return true;
}

/* A trace whose program cannot be used is still worth its analysis, by addresses. */
static bool add_program(struct layer *layer, struct code *code, struct mfir *mfir, const char *path, bool from_log,
                        struct error *err)
{
    if (!code->map && !code->architecture)
        return true;
    struct footprint footprint;
    footprint_read(&footprint, mfir, code->map ? TRANSFERS_BY_CONTROL : code->architecture->transfers);
    bool fits = true;
    bool ok = mfir_status(mfir, err) && (code->map || locate(code, &footprint, mfir_info(mfir), path, &fits, err));
    if (ok && from_log && !(fits && fits_footprint(code, &footprint)))
        ok = error_set(err, "%s is not the program of this log: its code is not where the log runs and jumps", path);
    if (ok && fits)
        add_code(layer, code, &footprint);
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

bool software_build(struct mfir *mfir, const char *path, const struct software_texts *texts, struct error *err)
{
    struct layer layer = {0};
    struct code code = {0};
    bool ok =
        !path || (code_load(&code, path, false, err) && add_program(&layer, &code, mfir, path, texts != NULL, err));
    if (ok && texts)
        add_texts(&layer, texts);
    ok = ok && software_file_write(&layer.tables, mfir, err);
    layer_release(&layer);
    code_release(&code);
    return ok;
}
