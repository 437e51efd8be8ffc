/* The view `edges`. An edge joins two flows, resources or sites, and within them two events. */
#ifndef REDUCE_SQL_EDGES_H
#define REDUCE_SQL_EDGES_H

#include "reduce/sql/view.h"

void edges_build(struct view *view);

#endif
