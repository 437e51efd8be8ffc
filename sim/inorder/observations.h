/* The in-order cores' counts for the measured window. */
#ifndef SIM_INORDER_OBSERVATIONS_H
#define SIM_INORDER_OBSERVATIONS_H

#include "sim/inorder/cycle.h"

/* X(name, what it counts): `insn` has retired and `missed` says whether it was mispredicted. */
#define RETIRED_OBSERVATIONS(X)                \
    X(branches, insn->control != CONTROL_NONE) \
    X(loads, insn->unit == UNIT_LOAD)          \
    X(stores, insn->unit == UNIT_STORE)        \
    X(mispredicts, missed)

/* The same from a `cycle` and its `report`, settled before the edge. */
#define CYCLE_OBSERVATIONS(X)                        \
    X(stall_cycles, report->stall)                   \
    X(flushes, report->flush)                        \
    X(resolved, report->resolve)                     \
    X(resolved_conditional, report->conditional)     \
    X(resolved_taken, report->taken)                 \
    X(predictor_misses, report->mispredict)          \
    X(fetch_wait_cycles, cycle->fetch_wait)          \
    X(data_wait_cycles, cycle->data_wait)            \
    X(if_id_valid_cycles, report->valid[STAGE_ID])   \
    X(id_ex_valid_cycles, report->valid[STAGE_EX])   \
    X(ex_mem_valid_cycles, report->valid[STAGE_MEM]) \
    X(mem_wb_valid_cycles, report->valid[STAGE_WB])

#define OBSERVATION_MEMBER(name, counted) uint64_t name;
#define OBSERVATION_COUNT(name, counted) counts->name += (counted);
#define OBSERVATION_REPORT(name, counted) json_object_set_new(object, #name, json_integer((json_int_t)counts->name));

struct observations {
    RETIRED_OBSERVATIONS(OBSERVATION_MEMBER)
    CYCLE_OBSERVATIONS(OBSERVATION_MEMBER)
};

static inline void observations_count_retired(struct observations *counts, const struct insn *insn, bool missed)
{
    RETIRED_OBSERVATIONS(OBSERVATION_COUNT)
}

static inline void observations_count_cycle(struct observations *counts, const struct cycle *cycle)
{
    const struct cycle_report *report = &cycle->report;
    CYCLE_OBSERVATIONS(OBSERVATION_COUNT)
}

static inline void observations_report(const struct observations *counts, json_t *object)
{
    RETIRED_OBSERVATIONS(OBSERVATION_REPORT)
    CYCLE_OBSERVATIONS(OBSERVATION_REPORT)
}

#endif
