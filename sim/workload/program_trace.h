/* The program's side of a trace: the calls that are open when it begins, and the heap's blocks. Each function does
 * nothing without a guest, or for one without a tracker. */
#ifndef SIM_WORKLOAD_PROGRAM_TRACE_H
#define SIM_WORKLOAD_PROGRAM_TRACE_H

#include "sim/workload/guest.h"
#include "tracer/microtracer.h"

/* Of a deeper call stack, the trace has the innermost frames. */
enum { TRACE_LIMIT_CALLS = 1 << 14 };

/* The oracle is about to do the first instruction that retires in the trace. */
void program_trace_begin(struct guest *guest, struct mt_tracer *tracer);
/* It is about to do the traced instruction with that seq. */
void program_trace_attempt(struct guest *guest, uint64_t seq);
/* It has done the last one. A trace that has begun must end before its tracer is closed; a second call does nothing. */
void program_trace_end(struct guest *guest);

#endif
