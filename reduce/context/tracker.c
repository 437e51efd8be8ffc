#include "reduce/context/tracker.h"

#include "common/demangle.h"
#include "common/number.h"
#include "common/sorted.h"

/* No instruction set has a longer call. */
enum { LONGEST_CALL_BYTES = 15 };

size_t tracker_bytes(const struct tracker *tracker)
{
    return offsetof(struct tracker, calls) + min_u64(tracker->depth, LIMIT_OPEN_CALLS) * sizeof *tracker->calls;
}

int64_t call_before(const struct software *software, int64_t return_address)
{
    const struct software_tables *tables = software_tables(software);
    int64_t inside = (int64_t)((uint64_t)return_address - 1);
    const struct software_site *site = SORTED_FLOOR(tables->sites, tables->site_count, inside);
    return site && (uint64_t)inside - (uint64_t)site->pc < LONGEST_CALL_BYTES ? site->pc : inside;
}

static int64_t function_pc_at(const struct context_tree *tree, int64_t pc)
{
    const struct software_function *function = software_function_at(tree->software, pc);
    return function ? function->pc : MFIR_NULL;
}

static void push(struct tracker *tracker)
{
    if (tracker->depth < LIMIT_OPEN_CALLS)
        tracker->calls[tracker->depth] = (struct open_call){tracker->pc, tracker->context};
    tracker->depth++;
}

void tracker_start(struct tracker *tracker, struct context_tree *tree, const int64_t *return_addresses, size_t count)
{
    *tracker = (struct tracker){.context = CONTEXT_ROOT, .pc = MFIR_NULL, .control = CONTROL_NONE};
    while (count--) {
        int64_t pc = call_before(tree->software, return_addresses[count]);
        tracker->context = context_tree_enter(tree, tracker->context, tracker->pc, function_pc_at(tree, pc));
        tracker->pc = pc;
        push(tracker);
    }
}

/* To the innermost open call of a function, as longjmp and exceptions go. */
static bool unwind(struct tracker *tracker, const struct context_tree *tree, int64_t function_pc)
{
    for (size_t depth = min_u64(tracker->depth, LIMIT_OPEN_CALLS); depth--;) {
        if (tree->nodes[tracker->calls[depth].context].function_pc == function_pc) {
            tracker->context = tracker->calls[depth].context;
            tracker->depth = depth;
            return true;
        }
    }
    return false;
}

/* To the same function further up the chain, whose call was a tail call or is not on the stack. */
static bool resume(struct tracker *tracker, const struct context_tree *tree, int64_t function_pc)
{
    int64_t found = context_tree_find(tree, tracker->context, function_pc);
    if (found != MFIR_NULL)
        tracker->context = found;
    return found != MFIR_NULL;
}

/* A signal came between a return and the instruction that it leads to. */
static enum transition interrupt_return(struct tracker *tracker, struct context_tree *tree, int64_t handler_pc)
{
    struct open_call call =
        tracker->depth ? tracker->calls[--tracker->depth] : (struct open_call){MFIR_NULL, CONTEXT_ROOT};
    tracker->context = context_tree_enter(tree, call.context, call.pc, handler_pc);
    return TRANSITION_CALL;
}

/* Back to the code that a signal interrupted. If that is not in the chain, the signal came between a call or a jump and
 * its target, or before the trace began. */
static enum transition leave_signal(struct tracker *tracker, struct context_tree *tree, int64_t pc, int64_t function_pc)
{
    if (resume(tracker, tree, function_pc))
        return TRANSITION_OTHER;
    bool known = tracker->depth && tracker->depth <= LIMIT_OPEN_CALLS;
    struct open_call call = known ? tracker->calls[tracker->depth - 1] : (struct open_call){MFIR_NULL, CONTEXT_ROOT};
    tracker->context = context_tree_enter(tree, call.context, call.pc, function_pc);
    return pc == function_pc ? TRANSITION_CALL : TRANSITION_OTHER;
}

static enum transition move_back(struct tracker *tracker, struct context_tree *tree, int64_t pc, int64_t function_pc)
{
    if (tracker->depth > LIMIT_OPEN_CALLS) {
        tracker->depth--;
        if (function_pc != MFIR_NULL && !resume(tracker, tree, function_pc))
            tracker->context = context_tree_enter(tree, tracker->context, MFIR_NULL, function_pc);
        return TRANSITION_OTHER;
    }
    const struct open_call *call = tracker->depth ? &tracker->calls[tracker->depth - 1] : NULL;
    if (call && (function_pc == MFIR_NULL || (uint64_t)pc - (uint64_t)call->pc - 1 < LONGEST_CALL_BYTES)) {
        tracker->context = call->context;
        tracker->depth--;
        return TRANSITION_OTHER;
    }
    if (tree->has_signals && pc == function_pc)
        return interrupt_return(tracker, tree, function_pc);
    if (call && (unwind(tracker, tree, function_pc) || resume(tracker, tree, function_pc)))
        return TRANSITION_OTHER;
    tracker->lost |= call != NULL;
    tracker->depth = 0;
    tracker->context = context_tree_enter(tree, CONTEXT_ROOT, MFIR_NULL, function_pc);
    return tracker->lost ? TRANSITION_OTHER : TRANSITION_UNDERFLOW;
}

static const struct software_function *function_of(const struct context_tree *tree, int64_t context)
{
    return software_function_at(tree->software, tree->nodes[context].function_pc);
}

static bool is_stub(const struct software_function *function)
{
    return function && function->stub_for;
}

static bool is_lazy_binding(const struct software_function *function)
{
    return is_stub(function) && !strcmp(function->stub_for, LAZY_BINDING_SYMBOL);
}

/* The context of the stub whose work this jump completes, or MFIR_NULL. Its first call goes by way of the table's head
 * and the dynamic linker, which then jumps to the function. */
static int64_t stub_left(const struct tracker *tracker, const struct context_tree *tree)
{
    int64_t from = tracker->context, head = tree->nodes[from].parent;
    if (from == CONTEXT_ROOT || !control_has(tracker->control, IS_INDIRECT))
        return MFIR_NULL;
    if (is_stub(function_of(tree, from)))
        return is_lazy_binding(function_of(tree, from)) ? MFIR_NULL : from;
    bool binds = is_lazy_binding(function_of(tree, head)) && is_stub(function_of(tree, tree->nodes[head].parent));
    return binds ? tree->nodes[head].parent : MFIR_NULL;
}

/* A function of the language's libraries stays below its stub, which has the name that the user wrote, and so does one
 * without a name. Any other hangs from the caller, as it would in a static program. */
static void leave_stub(struct tracker *tracker, struct context_tree *tree, int64_t context, int64_t function_pc)
{
    struct context stub = tree->nodes[context];
    const struct software_function *callee = software_function_at(tree->software, function_pc);
    if (callee->runtime != 1 && callee->symbol)
        tracker->context = context_tree_enter(tree, stub.parent, stub.call_pc, function_pc);
    else
        tracker->context = context_tree_enter(tree, context, stub.function_pc, function_pc);
}

/* A compiler moves a function's unlikely code to a symbol of its own, which is entered and left by jumps. */
static bool is_cold_part(const struct software_function *part, const struct software_function *whole)
{
    return whole && whole->symbol && part->symbol && strstr(part->symbol, ".cold") &&
           symbol_stands_for(whole->symbol, part->symbol);
}

/* Into another function, by neither a call nor a return. */
static enum transition move_across(struct tracker *tracker, struct context_tree *tree, int64_t pc, int64_t function_pc)
{
    bool entry = pc == function_pc;
    if (function_pc == MFIR_NULL || function_pc == tree->nodes[tracker->context].function_pc)
        return TRANSITION_OTHER;
    const struct software_function *function = software_function_at(tree->software, pc);
    if (is_cold_part(function, function_of(tree, tracker->context)))
        return TRANSITION_OTHER;
    int64_t stub = stub_left(tracker, tree);
    if (stub != MFIR_NULL && !is_lazy_binding(function)) {
        leave_stub(tracker, tree, stub, function_pc);
        return TRANSITION_CALL;
    }
    if (!entry && control_has(tracker->control, IS_INDIRECT) && unwind(tracker, tree, function_pc))
        return TRANSITION_OTHER;
    if (!entry && resume(tracker, tree, function_pc))
        return TRANSITION_OTHER;
    /* An interpreter's handlers jump to each other in every order. They become siblings, not a tree of all orders. */
    const struct context *from = &tree->nodes[tracker->context];
    bool jumped_to = tracker->depth && tracker->depth <= LIMIT_OPEN_CALLS && from->parent != CONTEXT_ROOT &&
                     tree->nodes[from->parent].parent == tracker->calls[tracker->depth - 1].context;
    if (jumped_to && !from->library && control_has(tracker->control, IS_INDIRECT))
        tracker->context = context_tree_enter(tree, from->parent, from->call_pc, function_pc);
    else
        tracker->context = context_tree_enter(tree, tracker->context, tracker->pc, function_pc);
    return entry ? TRANSITION_CALL : TRANSITION_OTHER;
}

enum transition tracker_move(struct tracker *tracker, struct context_tree *tree, int64_t pc)
{
    const struct software_function *function = software_function_at(tree->software, pc);
    int64_t function_pc = function ? function->pc : MFIR_NULL;
    bool anywhere = !software_tables(tree->software)->function_count;
    tracker->first_pc = function ? (uint64_t)function->pc : 0;
    tracker->bytes = function ? (uint64_t)(function->end_pc - function->pc) : anywhere ? UINT64_MAX : 0;
    bool ended_signal = tracker->ends_signal;
    tracker->ends_signal = tree->has_signals && function_ends_signal(function);
    if (!tracker->started) {
        tracker->started = true;
        tracker->context = context_tree_enter(tree, tracker->context, tracker->pc, function_pc);
        return pc == function_pc ? TRANSITION_CALL : TRANSITION_OTHER;
    }
    if (tracker->ends_signal && !ended_signal) {
        tracker->context = context_tree_enter(tree, tracker->context, tracker->pc, function_pc);
        return TRANSITION_CALL;
    }
    if (ended_signal)
        return leave_signal(tracker, tree, pc, function_pc);
    if (tracker->control == CONTROL_RETURN)
        return move_back(tracker, tree, pc, function_pc);
    if (!control_is_call(tracker->control))
        return move_across(tracker, tree, pc, function_pc);
    push(tracker);
    tracker->context = context_tree_enter(tree, tracker->context, tracker->pc, function ? function_pc : pc);
    return TRANSITION_CALL;
}
