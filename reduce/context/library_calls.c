/* Which library call answers for each context. A call's own instructions are those that it runs outside the user's
 * callbacks. One with hardly any, as of std::function or pthread_once, only passes control on: it does not answer for
 * the callback, nor for the libraries that the callback calls. */
#include "common/alloc.h"
#include "reduce/context/contexts_state.h"
#include "reduce/context/place.h"
#include <stdlib.h>

enum { LEAST_OWN_PERCENT = 10 };

struct evidence {
    int64_t own_instructions;
    bool from_user; /* the call that leads to it is the user's, if only in a callback that a library has inlined */
};

static bool is_called_by_user(const struct contexts *contexts, const struct context *node)
{
    if (!contexts->tree.nodes[node->parent].library)
        return true;
    struct frame frames[LIMIT_INLINED_FRAMES];
    size_t count = node->call_pc == MFIR_NULL ? 0 : frames_at(contexts, node->call_pc, frames);
    for (size_t i = 0; i < count; i++)
        if (frames[i].inlined && frames[i].user)
            return true;
    return false;
}

void contexts_find_library_calls(struct contexts *contexts)
{
    struct context *nodes = contexts->tree.nodes;
    struct evidence *facts = xcalloc(contexts->tree.count, sizeof *facts);
    for (size_t i = contexts->tree.count - 1; i > CONTEXT_ROOT; i--) {
        facts[i].from_user = is_called_by_user(contexts, &nodes[i]);
        facts[i].own_instructions += nodes[i].self_instructions;
        if (nodes[i].library && !facts[i].from_user)
            facts[nodes[i].parent].own_instructions += facts[i].own_instructions;
    }
    for (size_t i = CONTEXT_ROOT + 1; i < contexts->tree.count; i++) {
        int64_t call = nodes[nodes[i].parent].library_call;
        bool in_callback = !nodes[i].library || facts[i].from_user;
        if (call != MFIR_NULL && in_callback &&
            100 * facts[call].own_instructions < LEAST_OWN_PERCENT * nodes[call].total_instructions)
            call = MFIR_NULL;
        nodes[i].library_call = call == MFIR_NULL && nodes[i].library && facts[i].from_user ? (int64_t)i : call;
    }
    free(facts);
}
