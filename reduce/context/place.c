#include "reduce/context/place.h"

#include "reduce/context/contexts_state.h"

size_t frames_at(const struct contexts *contexts, int64_t pc, struct frame frames[LIMIT_INLINED_FRAMES])
{
    const struct software *software = contexts->tree.software;
    struct ownership *ownership = contexts->tree.ownership;
    const struct software_function *function = software_function_at(software, pc);
    const struct software_site *site = software_site(software, pc);
    const char *file = site ? site->file : NULL;
    int64_t line = file ? site->line : MFIR_NULL;
    const char *module = function ? function->module : NULL;
    size_t count = 0;
    for (int64_t row = site ? site->inlined : MFIR_NULL; row != MFIR_NULL;) {
        const struct software_inline *call = &software_tables(software)->inlines[row];
        bool user = ownership_is_users(ownership, function, call->callee_file ? call->callee_file : file);
        if (count < LIMIT_INLINED_FRAMES - 1)
            frames[count++] = (struct frame){call->name, file, line, true, user, module};
        file = call->file;
        line = file ? call->line : MFIR_NULL;
        row = call->parent;
    }
    bool user = ownership_has_function(ownership, function);
    frames[count++] = (struct frame){function ? function->short_name : NULL, file, line, false, user, module};
    return count;
}

/* A search through an instruction's frames, from the innermost outwards. */
struct search {
    struct place place;
    bool started;
    bool outermost;  /* it goes on past a callback */
    bool in_library; /* the last frame was a library's */
    const char *via;
};

/* False once the place is settled. */
static bool search_address(struct search *search, const struct contexts *contexts, int64_t context, int64_t pc)
{
    struct frame frames[LIMIT_INLINED_FRAMES];
    size_t count = frames_at(contexts, pc, frames);
    const struct software_function *function = software_function_at(contexts->tree.software, pc);
    for (const struct frame *frame = frames; frame < frames + count; frame++) {
        if (!search->started || (frame->user && (search->in_library || !search->place.user)))
            search->place = (struct place){frame->function, frame->file, frame->line,  search->via, pc,
                                           context,         frame->user, frame->module};
        search->started = true;
        search->in_library = !frame->user;
        if (frame->user && !search->outermost)
            return false;
        /* A stub through which a static program calls a library may have no symbol. */
        if (!frame->user && (!search->via || (function && function->symbol)))
            search->via = function && function->stub_for ? function->stub_for : frame->function;
    }
    return true;
}

/* It goes on past callbacks until it has left `call`, which may be MFIR_NULL. */
static struct place search_context(struct contexts *contexts, int64_t context, int64_t pc, int64_t call)
{
    struct search search = {.outermost = call != MFIR_NULL};
    while (search_address(&search, contexts, context, pc) && context != CONTEXT_ROOT) {
        const struct context *node = contexts_get(contexts, context);
        if (node->call_pc == MFIR_NULL)
            break;
        search.outermost &= context != call;
        pc = node->call_pc;
        context = node->parent;
    }
    return search.place;
}

struct place place_of(struct contexts *contexts, int64_t context, int64_t pc)
{
    return search_context(contexts, context, pc, MFIR_NULL);
}

struct place place_of_library_call(struct contexts *contexts, int64_t context, int64_t pc)
{
    return search_context(contexts, context, pc, contexts_get(contexts, context)->library_call);
}

struct place place_of_returns(struct contexts *contexts, const int64_t *return_addresses, size_t count)
{
    struct search search = {.place = {.line = MFIR_NULL, .pc = MFIR_NULL, .context = MFIR_NULL}};
    for (size_t i = 0; i < count; i++)
        if (!search_address(&search, contexts, MFIR_NULL, call_before(contexts->tree.software, return_addresses[i])))
            break;
    return search.place;
}
