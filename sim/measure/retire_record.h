/* The parameters of the event `retire`: those of struct insn_record from its seq on, and then the access to memory. */
#ifndef SIM_MEASURE_RETIRE_RECORD_H
#define SIM_MEASURE_RETIRE_RECORD_H

#include "sim/measure/core_trace.h"

struct retire_record {
    struct insn_record insn;
    uint64_t data_address, data_bytes;
};

static inline void retire_record_emit(const struct core_trace *trace, uint64_t cycle,
                                      const struct retire_record *record)
{
    core_trace_emit(trace, trace->retire, cycle, (const char *)record + offsetof(struct retire_record, insn.seq));
}

#endif
