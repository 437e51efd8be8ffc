/* The edges that end at an instruction. Which of them bind is decided as the critical path decides it. */
#ifndef REDUCE_SQL_INSTRUCTION_EDGES_H
#define REDUCE_SQL_INSTRUCTION_EDGES_H

#include "reduce/sql/view.h"

/* The subqueries that end at a stage of an instruction, other than those within its flow. */
void instruction_edges_add(struct view *view, int relation);
/* Whether the instruction's own earlier stage was the last input of the stage in this column. */
bool instruction_edge_within_binds(const struct tuple *tuple, int column);

#endif
