/* What the files that make the subqueries of `edges` share. */
#ifndef REDUCE_SQL_EDGE_SUBQUERY_H
#define REDUCE_SQL_EDGE_SUBQUERY_H

#include "reduce/sql/events.h"

/* The view's columns. */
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

/* An edge between two stored identifiers, which ends at the row's event in the column `cycle`. It starts at the
 * source's stage `src_stage`, a column of an instruction; a request's is its reply, and -1 is the source's latest
 * event. */
struct edge_spec {
    enum edge_kind kind;
    const char *via;
    int src, dst, cycle, src_stage;
};

/* `src` may be -1, for the caller to compute. The spec must outlive the view. */
struct subquery *edge_subquery_add(struct view *view, int relation, const struct edge_spec *spec);
/* An edge within the flow in the column `flow`. It has no spec, so the caller must set the predicate and the source's
 * event. */
struct subquery *edge_subquery_add_within(struct view *view, int relation, int flow, int cycle, const char *via);
/* Narrows a search by `dst_event`, for an edge that ends at some event of the flow `dst`. */
struct mfir_filter edge_rows_of_dst(struct run_graph *graph, const struct subquery *subquery, int64_t id);
/* The event of the edge's source, at a given stage or the last one before it that is not after the edge's end. */
struct cell edge_source_event(const struct tuple *tuple, int src_stage);

#endif
