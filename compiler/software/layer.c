#include "compiler/software/layer.h"

#include "common/alloc.h"
#include "common/sorted.h"
#include "compiler/mfir/software_file.h"
#include "compiler/software/loops.h"

/* One function's instructions, which run parallel to its sites. */
struct body {
    struct layer *layer;
    const struct code *code;
    const struct code_range *range;
    const struct footprint *footprint;
    int64_t function;
    struct software_site *sites;
    struct insn *insns;
    size_t count, first_block;
    struct flow_edge *edges; /* between instructions, and later between blocks */
    size_t edge_count, edge_capacity;
};

const char *layer_keep(struct layer *layer, char *text)
{
    ARRAY_RESERVE(layer->texts, layer->text_capacity, layer->text_count + 1);
    return layer->texts[layer->text_count++] = text;
}

const char *layer_share(struct layer *layer, char *text)
{
    if (!layer->shared)
        layer->shared = json_object();
    const json_t *known = json_object_get(layer->shared, text);
    if (known) {
        free(text);
        return layer->texts[json_integer_value(known)];
    }
    json_object_set_new_nocheck(layer->shared, text, json_integer((json_int_t)layer->text_count));
    return layer_keep(layer, text);
}

struct software_site *layer_add_site(struct layer *layer, int64_t pc, const char *disassembly)
{
    struct software_tables *tables = &layer->tables;
    ARRAY_RESERVE(tables->sites, layer->site_capacity, tables->site_count + 1);
    tables->sites[tables->site_count] =
        (struct software_site){pc, MFIR_NULL, MFIR_NULL, MFIR_NULL, NULL, MFIR_NULL, disassembly, MFIR_NULL};
    return &tables->sites[tables->site_count++];
}

static bool has_retired(const struct body *body, int64_t pc)
{
    return SORTED_FIND(body->footprint->retired, body->footprint->retired_count, pc);
}

static void add_instruction(struct layer *layer, int64_t function, int64_t pc, const struct insn *insn)
{
    char text[96];
    insn_disassemble(insn, (uint64_t)pc, text, sizeof text);
    layer_add_site(layer, pc, layer_keep(layer, xstrdup(text)))->function = function;
}

static void add_sites(struct body *body)
{
    size_t capacity = 0, first = body->layer->tables.site_count;
    struct insn insn;
    for (int64_t pc = body->range->pc; code_decode(body->code, body->range, pc, &insn); pc += insn.length) {
        /* Data among the code can put the sweep out of step; what really ran puts it right. */
        if (insn.length == 4 && has_retired(body, pc + 2) && !has_retired(body, pc)) {
            insn.length = 2;
            continue;
        }
        add_instruction(body->layer, body->function, pc, &insn);
        ARRAY_RESERVE(body->insns, capacity, body->count + 1);
        body->insns[body->count++] = insn;
    }
    body->sites = body->count ? body->layer->tables.sites + first : NULL;
}

static void add_edge(struct body *body, size_t from, size_t to)
{
    ARRAY_RESERVE(body->edges, body->edge_capacity, body->edge_count + 1);
    body->edges[body->edge_count++] = (struct flow_edge){(int32_t)from, (int32_t)to};
}

/* A target inside the function is an edge, unless it is called. */
static void add_target(struct body *body, size_t from, int64_t target, int64_t count)
{
    const struct software_site *inside = SORTED_FIND(body->sites, body->count, target);
    if (inside && !control_is_call(body->insns[from].control)) {
        add_edge(body, from, (size_t)(inside - body->sites));
        return;
    }
    struct layer *layer = body->layer;
    const struct code_range *callee = code_function_at(body->code, target);
    ARRAY_RESERVE(layer->tables.calls, layer->call_capacity, layer->tables.call_count + 1);
    layer->tables.calls[layer->tables.call_count++] =
        (struct software_call){body->sites[from].pc, body->function, target,
                               callee ? layer_share(layer, code_function_name(callee)) : NULL, count};
}

/* An indirect jump or call has the targets that the trace shows. */
static void add_targets(struct body *body, size_t from)
{
    const struct insn *insn = &body->insns[from];
    const struct footprint *footprint = body->footprint;
    bool direct = !control_has(insn->control, IS_INDIRECT);
    int64_t pc = body->sites[from].pc, count = 0;
    for (size_t i = SORTED_BELOW(footprint->transfers, footprint->transfer_count, pc);
         i < footprint->transfer_count && footprint->transfers[i].from == pc; i++) {
        if (!direct)
            add_target(body, from, footprint->transfers[i].to, footprint->transfers[i].count);
        else if (footprint->transfers[i].to == pc + insn->imm)
            count = footprint->transfers[i].count;
    }
    if (direct)
        add_target(body, from, pc + insn->imm, count);
}

static void add_blocks(struct body *body)
{
    struct software_tables *tables = &body->layer->tables;
    bool *leads = xcalloc(body->count + 1, sizeof *leads);
    for (size_t i = 0; i < body->count; i++) {
        leads[i + 1] = body->insns[i].control != CONTROL_NONE;
        if (leads[i + 1] && body->insns[i].control != CONTROL_RETURN)
            add_targets(body, i);
    }
    for (size_t i = 0; i < body->edge_count; i++)
        leads[body->edges[i].to] = true;
    body->first_block = tables->block_count;
    for (size_t i = 0; i < body->count; i++) {
        if (!i || leads[i]) {
            ARRAY_RESERVE(tables->blocks, body->layer->block_capacity, tables->block_count + 1);
            tables->blocks[tables->block_count++] =
                (struct software_block){body->sites[i].pc, 0, body->function, MFIR_NULL};
            if (i && control_has(body->insns[i - 1].control, FALLS_THROUGH))
                add_edge(body, i - 1, i);
        }
        body->sites[i].block = (int64_t)tables->block_count - 1;
        tables->blocks[tables->block_count - 1].end_pc = body->sites[i].pc + body->insns[i].length;
    }
    for (struct flow_edge *edge = body->edges; edge && edge < body->edges + body->edge_count; edge++) {
        edge->from = (int32_t)((size_t)body->sites[edge->from].block - body->first_block);
        edge->to = (int32_t)((size_t)body->sites[edge->to].block - body->first_block);
    }
    free(leads);
}

static void add_loops(struct body *body)
{
    struct software_tables *tables = &body->layer->tables;
    struct software_block *blocks = tables->blocks + body->first_block;
    int32_t count = (int32_t)(tables->block_count - body->first_block);
    struct loop_membership *members = loops_find(count, body->edges, body->edge_count);
    for (int32_t i = 0; i < count; i++) {
        if (members[i].loop != i)
            continue;
        blocks[i].loop = (int64_t)tables->loop_count;
        ARRAY_RESERVE(tables->loops, body->layer->loop_capacity, tables->loop_count + 1);
        tables->loops[tables->loop_count++] = (struct software_loop){blocks[i].pc, body->function, MFIR_NULL, 1, 0};
    }
    for (int32_t i = 0; i < count; i++) {
        if (members[i].loop >= 0)
            blocks[i].loop = blocks[members[i].loop].loop;
        if (members[i].parent >= 0)
            tables->loops[blocks[i].loop].parent = blocks[members[i].parent].loop;
        for (int32_t outer = members[i].parent; outer >= 0; outer = members[outer].parent)
            tables->loops[blocks[i].loop].depth++;
    }
    for (size_t i = 0; i < body->count; i++) {
        body->sites[i].loop = tables->blocks[body->sites[i].block].loop;
        for (int64_t loop = body->sites[i].loop; loop != MFIR_NULL; loop = tables->loops[loop].parent)
            tables->loops[loop].instructions++;
    }
    free(members);
}

static int64_t add_function_row(struct layer *layer, const struct code_range *function)
{
    struct software_tables *tables = &layer->tables;
    ARRAY_RESERVE(tables->functions, layer->function_capacity, tables->function_count + 1);
    tables->functions[tables->function_count] = (struct software_function){
        function->pc, function->end_pc, layer_share(layer, code_function_name(function)),
        function->symbol ? layer_share(layer, xstrdup(function->symbol)) : NULL, .runtime = MFIR_NULL};
    return (int64_t)tables->function_count++;
}

void layer_add_caller(struct layer *layer, const struct code *code, const struct code_range *function,
                      const struct footprint *footprint)
{
    int64_t row = add_function_row(layer, function), end = function->pc;
    for (size_t i = SORTED_BELOW(footprint->returns, footprint->return_count, function->pc + 1);
         i < footprint->return_count && footprint->returns[i] <= function->end_pc; i++) {
        struct insn insn;
        for (int64_t length = 4; length && footprint->returns[i] > end; length -= 2) {
            int64_t pc = footprint->returns[i] - length;
            if (pc >= end && code_decode(code, function, pc, &insn) && insn.length == length &&
                control_is_call(insn.control)) {
                add_instruction(layer, row, pc, &insn);
                end = footprint->returns[i];
            }
        }
    }
}

void layer_add_function(struct layer *layer, const struct code *code, const struct code_range *function,
                        const struct footprint *footprint)
{
    struct body body = {layer, code, function, footprint, .function = add_function_row(layer, function)};
    add_sites(&body);
    if (body.count) {
        add_blocks(&body);
        add_loops(&body);
    }
    free(body.insns);
    free(body.edges);
}

void layer_release(struct layer *layer)
{
    for (size_t i = 0; i < layer->text_count; i++)
        free(layer->texts[i]);
    free(layer->texts);
    json_decref(layer->shared);
    software_tables_release(&layer->tables);
}
