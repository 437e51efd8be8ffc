/* The calling-context tree while it grows. */
#ifndef REDUCE_CONTEXT_TREE_H
#define REDUCE_CONTEXT_TREE_H

#include "common/numbering.h"
#include "reduce/context/context.h"
#include "reduce/context/ownership.h"

/* A callee that is deeper takes its caller's place. One that would need more contexts hangs from the root. */
enum { LIMIT_CONTEXT_DEPTH = 128, LIMIT_CONTEXTS = 1 << 18 };

/* A zeroed tree with its first two members set is ready for context_tree_reset. */
struct context_tree {
    const struct software *software;
    struct ownership *ownership;
    struct context *nodes;
    size_t count, capacity;
    struct numbering addresses, calls, edges; /* a call is two addresses; an edge is a context and a call */
    int64_t *targets;                         /* of each edge */
    size_t target_capacity;
    bool has_signals; /* a signal handler returns in the trace */
};

/* Whether it is the code that a signal handler returns to. False for null. */
bool function_ends_signal(const struct software_function *function);

/* Leaves only the root. */
void context_tree_reset(struct context_tree *tree);
void context_tree_release(struct context_tree *tree);

/* The context that a call from `caller` leads to. The same arguments always give the same one. Without
 * `call_pc`, as on the way back out of a recursion, it is the function's first context below `caller`, if it has one.
 */
int64_t context_tree_enter(struct context_tree *tree, int64_t caller, int64_t call_pc, int64_t function_pc);
/* The innermost context of that function in a chain, or MFIR_NULL. */
int64_t context_tree_find(const struct context_tree *tree, int64_t context, int64_t function_pc);

#endif
