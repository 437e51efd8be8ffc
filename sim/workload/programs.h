/* The fixed programs: small bare-metal fixtures that need no stack. */
#ifndef SIM_WORKLOAD_PROGRAMS_H
#define SIM_WORKLOAD_PROGRAMS_H

#include "sim/isa/hart.h"

enum { FIXED_PROGRAM_COUNT = 22 };

struct fixed_program {
    const char *name;
    enum trap ending;   /* its terminal attempt */
    const char *source; /* for assemble() */
};

/* `number` is from 1 to FIXED_PROGRAM_COUNT. */
const struct fixed_program *fixed_program(unsigned number);

#endif
