/* Keeps Valgrind out of the program's sight: it gets the environment and the first argument that it would get
 * natively, and no preloaded library. The recorder is also its own launcher, so it needs no file of Valgrind's. */
#ifndef RECORDER_DISGUISE_H
#define RECORDER_DISGUISE_H

#include "recorder/core.h"

/* The program's first stack, before it runs. */
struct first_stack {
    HChar **arguments;
    Addr entry;
};

/* `first_argument` is what the program was given to exec with, or null. */
struct first_stack disguise_first_stack(const HChar *first_argument);

#endif
