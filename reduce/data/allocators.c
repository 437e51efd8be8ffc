#include "reduce/data/allocators.h"
#include "common/sorted.h"
#include "reduce/context/tracker.h"
#include <stdlib.h>
#include <string.h>

/* A wrapper has at most WRAPPER_BYTES of code, and lies in the first MOST_CALLERS frames. */
enum { WRAPPER_BYTES = 400, MOST_CALLERS = 12, MOST_RETURNS = 64, ARRAY_BYTES = 4096 };

struct caller {
    const char *function, *file;
    int64_t line, pc;
    bool may_wrap;
};

struct sizes {
    int64_t blocks, least, most;
};

struct stack {
    struct place *place;
    struct sizes sizes;
    struct caller *callers; /* the user's frames, innermost first */
    size_t depth;
};

static void add_sizes(struct sizes *sum, struct sizes part)
{
    if (!part.blocks)
        return;
    sum->least = sum->blocks ? min_i64(sum->least, part.least) : part.least;
    sum->most = max_i64(sum->most, part.most);
    sum->blocks += part.blocks;
}

static bool is_helper_of_a_header(const struct frame *frames, size_t count)
{
    return count > 1 && frames[0].user && frames[1].user && frames[0].file && frames[1].file &&
           strcmp(frames[0].file, frames[1].file) != 0;
}

static bool may_be_wrapper(const struct software *software, const struct software_function *function)
{
    const struct software_tables *tables = software_tables(software);
    if (!function || function->end_pc - function->pc > WRAPPER_BYTES)
        return false;
    size_t loop = SORTED_BELOW(tables->loops, tables->loop_count, function->pc);
    return loop == tables->loop_count || tables->loops[loop].pc >= function->end_pc;
}

/* Where no frame is the user's, all count. */
static struct stack read_stack(struct analysis *analysis, const int64_t *returns, size_t count, bool any_user)
{
    struct caller callers[MOST_CALLERS];
    size_t depth = 0;
    for (size_t i = 0; i < count && depth < MOST_CALLERS; i++) {
        int64_t pc = call_before(analysis->software, returns[i]);
        const struct software_function *function = software_function_at(analysis->software, pc);
        struct frame frames[LIMIT_INLINED_FRAMES];
        size_t inlined = frames_at(analysis->contexts, pc, frames);
        for (size_t at = !i && is_helper_of_a_header(frames, inlined); at < inlined && depth < MOST_CALLERS; at++) {
            bool may_wrap = frames[at].inlined || may_be_wrapper(analysis->software, function);
            if (frames[at].user || !any_user)
                callers[depth++] = (struct caller){frames[at].function, frames[at].file, frames[at].line, pc, may_wrap};
        }
    }
    struct stack stack = {.callers = xcalloc(depth + 1, sizeof *callers), .depth = depth};
    memcpy(stack.callers, callers, depth * sizeof *callers);
    return stack;
}

static int compare_text(const char *a, const char *b)
{
    return a == b ? 0 : a && b ? strcmp(a, b) : !a - !b;
}

/* The copies of an inlined line are one caller. */
static int compare_at(const struct stack *a, const struct stack *b, size_t depth)
{
    if (depth >= a->depth || depth >= b->depth)
        return (depth < a->depth) - (depth < b->depth);
    const struct caller *left = &a->callers[depth], *right = &b->callers[depth];
    int64_t first = left->file ? left->line : left->pc, second = right->file ? right->line : right->pc;
    int order = compare_text(left->file, right->file);
    return order ? order : first != second ? (first < second ? -1 : 1) : compare_text(left->function, right->function);
}

static int by_callers(const void *left, const void *right)
{
    int order = 0;
    for (size_t depth = 0; !order && depth < MOST_CALLERS; depth++)
        order = compare_at(left, right, depth);
    return order;
}

/* How many of the sorted stacks have the first one's caller at that depth. */
static size_t count_alike(const struct stack *stacks, size_t count, size_t depth)
{
    size_t alike = 1;
    while (alike < count && !compare_at(stacks, stacks + alike, depth))
        alike++;
    return alike;
}

static bool callers_choose_size(const struct stack *stacks, size_t count, size_t depth)
{
    struct sizes all = {0};
    bool differ = false;
    int64_t callers = 0;
    for (size_t first = 0, alike; first < count; first += alike) {
        alike = count_alike(stacks + first, count - first, depth);
        struct sizes own = {0};
        for (size_t i = 0; i < alike && depth < stacks[first].depth; i++)
            add_sizes(&own, stacks[first + i].sizes);
        differ |= all.blocks && own.blocks && (own.least != all.least || own.most != all.most);
        callers += own.blocks > 0;
        add_sizes(&all, own);
    }
    return callers > 1 && (differ || all.least >= ARRAY_BYTES || all.blocks == callers);
}

static bool recurs(const struct stack *stacks, size_t count, size_t depth)
{
    for (const struct stack *stack = stacks; stack < stacks + count; stack++)
        for (size_t outer = depth + 1; outer < stack->depth; outer++)
            if (!compare_text(stack->callers[outer].function, stack->callers[depth].function))
                return true;
    return false;
}

/* The stacks have the same callers up to `depth`. Returns the depth at which their callers differ if all the functions
 * before that are wrappers, and otherwise 0. */
static size_t find_end_of_wrappers(const struct stack *stacks, size_t count, size_t depth)
{
    for (; depth < stacks->depth && stacks->callers[depth].may_wrap && !recurs(stacks, count, depth); depth++)
        if (count_alike(stacks, count, depth + 1) < count)
            return callers_choose_size(stacks, count, depth + 1) ? depth + 1 : 0;
    return 0;
}

static void name_stacks(const struct stack *stacks, size_t count, size_t depth)
{
    for (size_t first = 0, alike; first < count; first += alike) {
        alike = count_alike(stacks + first, count - first, depth);
        size_t further = find_end_of_wrappers(stacks + first, alike, depth);
        for (const struct stack *stack = stacks + first; stack < stacks + first + alike; stack++) {
            if (depth >= stack->depth)
                continue;
            stack->place->function = stack->callers[depth].function;
            stack->place->file = stack->callers[depth].file;
            stack->place->line = stack->callers[depth].line;
            stack->place->pc = stack->callers[depth].pc;
        }
        if (further)
            name_stacks(stacks + first, alike, further);
    }
}

static void measure_stacks(struct mfir *mfir, struct stack *stacks, size_t count)
{
    struct mfir_scan scan;
    mfir_scan_begin(&scan, mfir, MFIR_ALLOCATIONS, MFIR_COLUMN(ALLOCATIONS_BYTES) | MFIR_COLUMN(ALLOCATIONS_STACK));
    while (mfir_scan_next(&scan)) {
        for (size_t i = 0; i < scan.rows; i++) {
            int64_t bytes = scan.column[ALLOCATIONS_BYTES][i];
            if ((uint64_t)scan.column[ALLOCATIONS_STACK][i] < count)
                add_sizes(&stacks[scan.column[ALLOCATIONS_STACK][i]].sizes, (struct sizes){1, bytes, bytes});
        }
    }
    mfir_scan_end(&scan);
}

struct place *allocators_find(struct analysis *analysis, size_t *count)
{
    struct mfir *mfir = analysis->mfir;
    struct place *places = NULL;
    struct stack *stacks = NULL;
    int64_t returns[MOST_RETURNS];
    size_t depth = 0, found = 0, place_capacity = 0, stack_capacity = 0;
    for (int64_t row = 0; row < mfir_rows(mfir, MFIR_ALLOCATION_STACKS); row++) {
        if (depth < MOST_RETURNS)
            returns[depth++] = mfir_value(mfir, MFIR_ALLOCATION_STACKS, row, ALLOCATION_STACKS_RETURN);
        if (mfir_value(mfir, MFIR_ALLOCATION_STACKS, row + 1, ALLOCATION_STACKS_STACK) ==
            mfir_value(mfir, MFIR_ALLOCATION_STACKS, row, ALLOCATION_STACKS_STACK))
            continue;
        ARRAY_RESERVE(places, place_capacity, found + 1);
        ARRAY_RESERVE(stacks, stack_capacity, found + 1);
        places[found] = place_of_returns(analysis->contexts, returns, depth);
        stacks[found] = read_stack(analysis, returns, depth, places[found].user);
        found++;
        depth = 0;
    }
    for (size_t i = 0; i < found; i++)
        stacks[i].place = &places[i];
    if (found) {
        measure_stacks(mfir, stacks, found);
        qsort(stacks, found, sizeof *stacks, by_callers);
        name_stacks(stacks, found, 0);
    }
    for (size_t i = 0; i < found; i++)
        free(stacks[i].callers);
    free(stacks);
    *count = found;
    return places;
}
