/* Reports the outermost calls of the channel's watched functions, which run as they are. A call is over at the first
 * return that takes the stack pointer above where it was on entry. */
#ifndef RECORDER_ALLOCATOR_H
#define RECORDER_ALLOCATOR_H

#include "recorder/core.h"

/* A thread's open call. */
struct watched_call {
    Addr stack_pointer; /* ALLOCATOR_NO_CALL if there is none */
    Addr return_address;
    Addr result_address; /* 0 if the result is returned */
};

#define ALLOCATOR_NO_CALL (~(Addr)0)

/* That of the running thread. */
extern struct watched_call allocator_call;

/* For the start of a translation, and for the end of one that returns. */
void allocator_instrument_entry(IRSB *out, Addr pc);
void allocator_instrument_return(IRSB *out);

#endif
