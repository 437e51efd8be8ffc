/* The view `edges`. An edge joins two flows, resources or sites, and within them two events. */
#ifndef REDUCE_SQL_EDGES_H
#define REDUCE_SQL_EDGES_H

#include "reduce/sql/view.h"

enum {
    EDGES_SRC,
    EDGES_DST,
    EDGES_KIND,
    EDGES_BINDING,
    EDGES_INFERRED,
    EDGES_VIA,
    EDGES_CYCLE,
    EDGES_SRC_EVENT,
    EDGES_DST_EVENT
};

void edges_build(struct view *view);

/* Whether a path of edges leads from one event to another. Fails if it would have to visit too many events. */
bool edges_lead(struct run_graph *graph, int64_t from, int64_t to, bool *leads, struct error *err);

#endif
