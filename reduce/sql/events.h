/* The view `events`. An event is a cycle in a stored row: a stage of an instruction, a drain or a request, or one of
 * the single events, which are all the others. */
#ifndef REDUCE_SQL_EVENTS_H
#define REDUCE_SQL_EVENTS_H

#include "reduce/sql/view.h"

/* The relations whose rows are a flow's stages, and the columns of those. */
struct staged {
    int relation, flow, first, last;
    const char *const *names;
};

enum { STAGED_RELATIONS = 5 };
extern const struct staged staged_relations[STAGED_RELATIONS];

void events_build(struct view *view);

/* NO_EVENT if the run has none with this id. */
struct event event_with_id(struct run_graph *graph, int64_t id);
int64_t event_cycle(struct run_graph *graph, struct event event);
int64_t event_flow(struct run_graph *graph, struct event event);
/* The column that dates the events of one of the run's own relations, or -1. */
int event_own_column(const struct mfir_relation *relation);

/* This stage or, where it is null or after `cycle`, the last one before it in the row that is neither. */
struct event event_stage_by(struct run_graph *graph, struct event stage, int64_t cycle);
/* Among a flow's stages and own events, in the order of cycle and id: the nearest before or after that place. */
struct event event_nearest(struct run_graph *graph, int64_t flow, int64_t cycle, int64_t id, bool after);
/* When the flow of an own event began. Its first event may have been kept, and left only its cycle in this row. */
int64_t event_flow_start(const struct tuple *tuple, int64_t flow);

#endif
