#include "compiler/software/layer.h"

#include "common/alloc.h"
#include "common/number.h"
#include "common/sorted.h"
#include "compiler/mfir/software_file.h"
#include "compiler/software/loops.h"

/* One function's instructions, which run parallel to its sites. */
struct body {
    struct layer *layer;
    const struct code *code;
    const struct map_function *range;
    const struct footprint *footprint;
    int64_t function;
    struct software_site *sites;
    struct decoded *insns;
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

/* The first address above `pc` at which an instruction retired. */
static int64_t next_retired(const struct footprint *footprint, int64_t pc)
{
    size_t next = SORTED_BELOW(footprint->retired, footprint->retired_count, pc + 1);
    return next < footprint->retired_count ? footprint->retired[next] : INT64_MAX;
}

static void add_instruction(struct layer *layer, int64_t function, int64_t pc, const char *text)
{
    layer_add_site(layer, pc, layer_keep(layer, xstrdup(text)))->function = function;
}

static int64_t next_piece(const struct code *code, int64_t pc)
{
    size_t next = SORTED_BELOW(code->pieces, code->piece_count, pc + 1);
    return next < code->piece_count ? code->pieces[next].pc : INT64_MAX;
}

/* Data among the code can put the sweep out of step; what really ran puts it right. An x86 program may also jump into
 * an instruction that it runs as well, past a prefix. */
static void add_sites(struct body *body)
{
    const struct footprint *footprint = body->footprint;
    size_t capacity = 0, first = body->layer->tables.site_count;
    for (int64_t pc = body->range->pc, next; pc < body->range->end_pc; pc = next) {
        char text[CODE_TEXT_BYTES];
        struct decoded insn;
        bool known = code_decode(body->code, pc, body->range->end_pc, &insn, text);
        next = min_i64(known ? pc + insn.length : next_piece(body->code, pc), next_retired(footprint, pc));
        bool ran = SORTED_FIND(footprint->retired, footprint->retired_count, pc);
        if (known ? !ran && next < pc + insn.length : !ran || !body->code->map)
            continue;
        add_instruction(body->layer, body->function, pc, known ? text : "(code that changed during the run)");
        ARRAY_RESERVE(body->insns, capacity, body->count + 1);
        /* An unknown instruction has no known successor, as a return has none. */
        body->insns[body->count++] = known ? insn : (struct decoded){.length = 1, .control = CONTROL_RETURN};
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
    const struct map_function *callee = code_function_at(body->code, target);
    ARRAY_RESERVE(layer->tables.calls, layer->call_capacity, layer->tables.call_count + 1);
    layer->tables.calls[layer->tables.call_count++] =
        (struct software_call){body->sites[from].pc, body->function, target,
                               callee ? layer_share(layer, code_function_name(callee)) : NULL, count};
}

/* An indirect jump or call has the targets that the trace shows. */
static void add_targets(struct body *body, size_t from)
{
    const struct decoded *insn = &body->insns[from];
    const struct footprint *footprint = body->footprint;
    bool direct = !control_has(insn->control, IS_INDIRECT);
    int64_t pc = body->sites[from].pc, count = 0;
    for (size_t i = SORTED_BELOW(footprint->transfers, footprint->transfer_count, pc);
         i < footprint->transfer_count && footprint->transfers[i].from == pc; i++) {
        if (!direct)
            add_target(body, from, footprint->transfers[i].to, footprint->transfers[i].count);
        else if (footprint->transfers[i].to == (int64_t)insn->target)
            count = footprint->transfers[i].count;
    }
    if (direct)
        add_target(body, from, (int64_t)insn->target, count);
}

/* Whether no unknown code lies between an instruction and the next. */
static bool is_adjacent(const struct body *body, size_t index)
{
    return !body->code->map || body->sites[index].pc + body->insns[index].length >= body->sites[index + 1].pc;
}

static void add_blocks(struct body *body)
{
    struct software_tables *tables = &body->layer->tables;
    bool *leads = xcalloc(body->count + 1, sizeof *leads);
    for (size_t i = 0; i < body->count; i++) {
        enum control control = body->insns[i].control;
        leads[i + 1] = control != CONTROL_NONE || (i + 1 < body->count && !is_adjacent(body, i));
        if (control != CONTROL_NONE && control != CONTROL_RETURN)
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
            if (i && control_has(body->insns[i - 1].control, FALLS_THROUGH) && is_adjacent(body, i - 1))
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

static int64_t add_function_row(struct layer *layer, const struct map_function *function)
{
    struct software_tables *tables = &layer->tables;
    ARRAY_RESERVE(tables->functions, layer->function_capacity, tables->function_count + 1);
    tables->functions[tables->function_count] =
        (struct software_function){function->pc,
                                   function->end_pc,
                                   layer_share(layer, code_function_name(function)),
                                   function->symbol ? layer_share(layer, xstrdup(function->symbol)) : NULL,
                                   function->runtime,
                                   .module = function->module};
    return (int64_t)tables->function_count++;
}

void layer_add_caller(struct layer *layer, const struct code *code, const struct map_function *function,
                      const struct footprint *footprint)
{
    int64_t row = add_function_row(layer, function);
    struct decoded insn;
    for (int64_t pc = function->pc; pc < function->end_pc; pc += insn.length) {
        char text[CODE_TEXT_BYTES];
        if (!code_decode(code, pc, function->end_pc, &insn, NULL)) {
            pc = code_piece_at(code, pc) ? pc + 1 : next_piece(code, pc);
            insn.length = 0;
        } else if (control_is_call(insn.control) &&
                   SORTED_FIND(footprint->returns, footprint->return_count, pc + insn.length) &&
                   code_decode(code, pc, function->end_pc, &insn, text)) {
            add_instruction(layer, row, pc, text);
        }
    }
}

void layer_add_function(struct layer *layer, const struct code *code, const struct map_function *function,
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
