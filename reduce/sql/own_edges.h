/* The edges of a domain's own events. Each takes its place in its flow, between whichever events are nearest. */
#ifndef REDUCE_SQL_OWN_EDGES_H
#define REDUCE_SQL_OWN_EDGES_H

#include "reduce/sql/view.h"

void own_edges_add(struct view *view, int relation);

#endif
