/* What a call of an allocator does to the heap. Only the outermost call counts: the mmap inside a malloc is the
 * allocator's own business. */
#ifndef SIM_WORKLOAD_ALLOCATOR_H
#define SIM_WORKLOAD_ALLOCATOR_H

#include "sim/isa/hart.h"
#include "sim/workload/allocator_functions.h"
#include "sim/workload/heap.h"

enum { ALLOCATOR_ARGUMENTS = 4 };

/* Nothing but 64-bit words, which is how a checkpoint stores it. */
struct allocator_call {
    uint64_t function; /* below ALLOCATOR_FUNCTIONS */
    uint64_t arguments[ALLOCATOR_ARGUMENTS];
    uint64_t return_address;
    uint64_t stack;     /* as heap_number_calls gave it, if the function allocates */
    uint64_t first_seq; /* or HEAP_NO_SEQ */
};

/* The hart is at the function's first instruction, which has that seq. */
struct allocator_call allocator_enter(struct heap *heap, size_t function, const struct hart *hart,
                                      const struct call_stack *calls, uint64_t seq);
/* The hart has just returned from the call, by the instruction with that seq. */
void allocator_return(struct heap *heap, const struct allocator_call *call, const struct hart *hart, uint64_t seq);

#endif
