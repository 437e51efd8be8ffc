#include "sim/branch/return_stack.h"
#include "common/alloc.h"
#include <stdlib.h>
#include <string.h>

enum { FIRST_GUESS_BYTES = 4, LONGEST_CALL_BYTES = 10 };

void return_stack_init(struct return_stack *stack, uint32_t size, enum ras_repair repair)
{
    *stack = (struct return_stack){.sites = xcalloc(size, sizeof *stack->sites), .size = size, .repair = repair};
    memset(stack->lengths, FIRST_GUESS_BYTES, sizeof stack->lengths);
}

void return_stack_free(struct return_stack *stack)
{
    free(stack->sites);
}

static uint32_t above(const struct return_stack *stack, uint32_t slot)
{
    return slot + 1 < stack->size ? slot + 1 : 0;
}

void return_stack_push(struct return_stack *stack, struct return_record *record, struct call_site site)
{
    uint32_t slot = above(stack, stack->top);
    *record = (struct return_record){stack->sites[slot], stack->top};
    stack->sites[slot] = site;
    stack->top = slot;
}

uint64_t return_stack_pop(struct return_stack *stack, struct return_record *record)
{
    struct call_site site = stack->sites[stack->top];
    *record = (struct return_record){site, stack->top};
    stack->top = (stack->top ? stack->top : stack->size) - 1;
    if (!site.pc)
        return 0;
    return site.pc + (site.length ? site.length : stack->lengths[site.pc % RETURN_STACK_LENGTHS]);
}

void return_stack_undo(struct return_stack *stack, const struct return_record *record, bool pushed)
{
    if (stack->repair == RAS_REPAIR_FULL && pushed)
        stack->sites[above(stack, record->top)] = record->site;
    if (stack->repair != RAS_REPAIR_NONE)
        stack->top = record->top;
}

void return_stack_learn(struct return_stack *stack, const struct return_record *record, uint64_t target)
{
    uint64_t length = target - record->site.pc;
    if (!record->site.length && length && length <= LONGEST_CALL_BYTES)
        stack->lengths[record->site.pc % RETURN_STACK_LENGTHS] = (uint8_t)length;
}
