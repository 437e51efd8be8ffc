/* What the files that make the arms of `edges` share. */
#ifndef REDUCE_SQL_EDGE_ARM_H
#define REDUCE_SQL_EDGE_ARM_H

#include "reduce/sql/edges.h"
#include "reduce/sql/events.h"

/* An edge between two stored identifiers, which ends at the row's event in the column `cycle`. It starts at the
 * source's stage `src_stage`, a column of an instruction; a request's is its reply, and -1 is the source's latest
 * event. */
struct edge_shape {
    enum edge_kind kind;
    const char *via;
    int src, dst, cycle, src_stage;
};

/* `src` may be -1, for the caller to compute. The shape must outlive the view. */
struct arm *edge_arm_add(struct view *view, int relation, const struct edge_shape *shape);
/* The event of the edge's source, at a given stage or the last one before it that is not after the edge's end. */
struct cell edge_source_event(const struct spot *spot, int src_stage);

/* The arms that end at a stage of an instruction, other than those within its flow. */
void edges_add_instruction(struct view *view, int relation);
/* Whether the instruction's own earlier stage was the last input of the stage in this column. */
bool edge_within_binds(const struct spot *spot, int column);

#endif
