/* Appends the micro-ops of one x86 instruction, and hands its recorded accesses out to them. */
#ifndef SIM_CRACK_X86_EMIT_H
#define SIM_CRACK_X86_EMIT_H

#include "sim/crack/x86_operands.h"

struct emitter {
    struct cracked *cracked;
    const struct access_shape *accesses;
    size_t access_count;
    size_t next_access[2]; /* for loads, and for stores */
    unsigned temporaries;
};

#define NO_REGISTERS ((struct register_list){0})

/* A register that nothing of this instruction still needs. */
unsigned emit_temporary(struct emitter *emitter, bool vector);
/* Lists that are too long for one micro-op take more of them, before and after. */
struct micro_op *emit_operation(struct emitter *emitter, enum unit unit, struct register_list sources,
                                struct register_list destinations);
/* A load, store or atomic. It takes the next recorded access in its direction; `data` is what it reads besides its
 * address. */
void emit_access(struct emitter *emitter, enum unit unit, const struct memory_operand *memory,
                 struct register_list data, struct register_list destinations);

#endif
