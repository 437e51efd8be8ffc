/* The views with a row for each flow, resource or stored row. */
#ifndef REDUCE_SQL_RELATIONS_H
#define REDUCE_SQL_RELATIONS_H

#include "reduce/sql/view.h"

void lifecycles_build(struct view *view);
void edge_lifecycles_build(struct view *view);
void flows_build(struct view *view);
void resources_build(struct view *view);
void stored_build(struct view *view, int relation);

#endif
