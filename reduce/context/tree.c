#include "reduce/context/tree.h"

#include "common/alloc.h"
#include "common/demangle.h"
#include <stdlib.h>
#include <string.h>

void context_tree_release(struct context_tree *tree)
{
    numbering_release(&tree->addresses);
    numbering_release(&tree->calls);
    numbering_release(&tree->edges);
    free(tree->nodes);
    free(tree->targets);
}

bool function_ends_signal(const struct software_function *function)
{
    return function && function->symbol && !strcmp(function->symbol, SIGNAL_RETURN_SYMBOL);
}

static int64_t add_node(struct context_tree *tree, struct context node)
{
    ARRAY_RESERVE(tree->nodes, tree->capacity, tree->count + 1);
    tree->nodes[tree->count] = node;
    return (int64_t)tree->count++;
}

void context_tree_reset(struct context_tree *tree)
{
    struct context_tree former = *tree;
    *tree = (struct context_tree){.software = former.software, .ownership = former.ownership};
    const struct software_tables *tables = software_tables(tree->software);
    for (size_t i = 0; i < tables->function_count; i++)
        tree->has_signals |= function_ends_signal(&tables->functions[i]);
    context_tree_release(&former);
    add_node(tree, (struct context){MFIR_NULL, MFIR_NULL, MFIR_NULL, .library = true, .library_call = MFIR_NULL});
}

int64_t context_tree_find(const struct context_tree *tree, int64_t context, int64_t function_pc)
{
    while (context != CONTEXT_ROOT && tree->nodes[context].function_pc != function_pc)
        context = tree->nodes[context].parent;
    return context == CONTEXT_ROOT ? MFIR_NULL : context;
}

static int64_t find_below(const struct context_tree *tree, int64_t context, int64_t function_pc)
{
    for (int64_t found = context + 1; found < (int64_t)tree->count; found++) {
        int64_t above = tree->nodes[found].function_pc == function_pc ? found : CONTEXT_ROOT;
        while (above > context)
            above = tree->nodes[above].parent;
        if (above == context)
            return found;
    }
    return MFIR_NULL;
}

/* A library's function is not folded across a user's, which would move its cost to another of the user's lines. */
static int64_t add_callee(struct context_tree *tree, int64_t caller, int64_t call_pc, int64_t function_pc)
{
    bool library = !ownership_has_function(tree->ownership, software_function_at(tree->software, function_pc));
    bool below_user = false;
    int depth = 0;
    for (int64_t above = caller; above != CONTEXT_ROOT; above = tree->nodes[above].parent, depth++) {
        if (tree->nodes[above].function_pc == function_pc && !(library && below_user))
            return above;
        below_user |= !tree->nodes[above].library;
    }
    int64_t below = call_pc == MFIR_NULL && caller != CONTEXT_ROOT ? find_below(tree, caller, function_pc) : MFIR_NULL;
    if (below != MFIR_NULL)
        return below;
    const struct context *parent = &tree->nodes[caller];
    if (depth >= LIMIT_CONTEXT_DEPTH)
        return context_tree_enter(tree, parent->parent, parent->call_pc, function_pc);
    if (tree->count >= LIMIT_CONTEXTS && caller != CONTEXT_ROOT)
        return context_tree_enter(tree, CONTEXT_ROOT, MFIR_NULL, function_pc);
    return add_node(tree, (struct context){caller, call_pc, function_pc, library, .library_call = MFIR_NULL});
}

int64_t context_tree_enter(struct context_tree *tree, int64_t caller, int64_t call_pc, int64_t function_pc)
{
    size_t from = numbering_add(&tree->addresses, call_pc), to = numbering_add(&tree->addresses, function_pc);
    int64_t key = caller << 32 | (int64_t)numbering_add(&tree->calls, (int64_t)(from << 32 | to));
    size_t edge = numbering_find(&tree->edges, key);
    if (edge == NUMBERING_NONE) {
        int64_t target = add_callee(tree, caller, call_pc, function_pc);
        edge = numbering_add(&tree->edges, key);
        ARRAY_RESERVE(tree->targets, tree->target_capacity, edge + 1);
        tree->targets[edge] = target;
    }
    return tree->targets[edge];
}
