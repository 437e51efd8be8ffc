#include "reduce/sql/edge_arm.h"

struct cell edge_source_event(const struct spot *spot, int src_stage)
{
    struct run_graph *graph = spot->graph;
    int64_t src = cell_value(spot_cell(spot, EDGES_SRC)), cycle = cell_value(spot_cell(spot, EDGES_CYCLE));
    struct instruction instruction = instruction_find(graph->mfir, src >> MFIR_KIND_SHIFT ? MFIR_NULL : src);
    struct event stage = {instruction.relation, src_stage, instruction.row};
    if (src >> MFIR_KIND_SHIFT)
        stage = (struct event){MFIR_REQUESTS, REQUESTS_END, mfir_find(graph->mfir, MFIR_REQUESTS, REQUESTS_FLOW, src)};
    bool staged = stage.row != MFIR_NULL && src_stage >= 0;
    return cell_stored(
        event_id(staged ? event_stage_by(graph, stage, cycle) : event_nearest(graph, src, cycle, MFIR_NULL, false)));
}

static struct cell source_event(const struct spot *spot)
{
    return edge_source_event(spot, ((const struct edge_shape *)spot->arm->detail)->src_stage);
}

static bool has_both_ends(const struct spot *spot)
{
    const struct edge_shape *shape = spot->arm->detail;
    return spot_stored(spot, shape->dst) != MFIR_NULL;
}

struct arm *edge_arm_add(struct view *view, int relation, const struct edge_shape *shape)
{
    struct arm *arm = view_add_arm(view, relation, shape->src < 0 ? shape->cycle : shape->src);
    arm->detail = shape;
    arm->guard = has_both_ends;
    arm_set(arm, EDGES_SRC, term_stored(shape->src));
    arm_set(arm, EDGES_DST, term_stored(shape->dst));
    arm_set(arm, EDGES_KIND, term_constant(cell_text(vocabulary_name(&edge_words, shape->kind))));
    arm_set(arm, EDGES_INFERRED, term_constant(cell_integer(0)));
    arm_set(arm, EDGES_VIA, term_constant(cell_text(shape->via)));
    arm_set(arm, EDGES_CYCLE, term_stored(shape->cycle));
    arm_set(arm, EDGES_SRC_EVENT, term_computed(source_event));
    arm_set(arm, EDGES_DST_EVENT, (struct term){TERM_EVENT, .column = shape->cycle});
    return arm;
}

struct arm *edge_arm_add_within(struct view *view, int relation, int flow, int cycle, const char *via)
{
    struct arm *arm = edge_arm_add(view, relation, &(struct edge_shape){EDGE_FLOW, via, flow, flow, cycle, -1});
    arm->detail = NULL;
    arm->required = cycle;
    return arm;
}

struct mfir_filter edge_rows_of_dst(struct run_graph *graph, const struct arm *arm, int64_t id)
{
    int64_t flow = event_flow(graph, event_with_id(graph, id));
    return (struct mfir_filter){arm_term(arm, EDGES_DST)->column, flow, flow};
}
