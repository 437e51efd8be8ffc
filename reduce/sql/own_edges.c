#include "reduce/sql/own_edges.h"
#include "reduce/sql/edge_arm.h"

static struct event own_event(const struct spot *spot)
{
    return (struct event){spot->arm->relation, spot->arm->required, spot->row};
}

static struct event neighbour(const struct spot *spot, int end, bool after)
{
    struct event event = own_event(spot);
    return event_nearest(spot->graph, cell_value(spot_cell(spot, end)), event_cycle(spot->graph, event),
                         event_id(event), after);
}

static struct cell event_before(const struct spot *spot)
{
    return cell_stored(event_id(neighbour(spot, EDGES_SRC, false)));
}

static struct cell event_after(const struct spot *spot)
{
    return cell_stored(event_id(neighbour(spot, EDGES_DST, true)));
}

static struct cell cycle_after(const struct spot *spot)
{
    return cell_stored(event_cycle(spot->graph, neighbour(spot, EDGES_DST, true)));
}

static bool follows_an_event(const struct spot *spot)
{
    return event_before(spot).type != CELL_NULL;
}

static bool precedes_a_stage(const struct spot *spot)
{
    struct event next = neighbour(spot, EDGES_DST, true);
    return next.row != MFIR_NULL && next.relation < MFIR_FIXED_RELATIONS;
}

/* Both the event that spawns a flow and the one that ends it name its parent. */
static bool is_first_to_name_parent(const struct spot *spot)
{
    struct run_graph *graph = spot->graph;
    int64_t flow = cell_value(spot_cell(spot, EDGES_DST));
    for (struct event at = neighbour(spot, EDGES_DST, false); at.row != MFIR_NULL;
         at = event_nearest(graph, flow, event_cycle(graph, at), event_id(at), false)) {
        int parent = mfir_column_find(mfir_relation(graph->mfir, at.relation), "parent");
        if (parent >= 0 && mfir_value(graph->mfir, at.relation, at.row, parent) != MFIR_NULL)
            return false;
    }
    return spot_cell(spot, EDGES_SRC).type != CELL_NULL;
}

static struct cell first_own_event(const struct spot *spot)
{
    return cell_stored(
        event_id(event_nearest(spot->graph, cell_value(spot_cell(spot, EDGES_DST)), 0, MFIR_NULL, true)));
}

static struct cell first_own_cycle(const struct spot *spot)
{
    return cell_stored(event_cycle(spot->graph, event_with_id(spot->graph, cell_value(first_own_event(spot)))));
}

static struct cell parent_event(const struct spot *spot)
{
    int64_t start = event_flow_start(spot, cell_value(spot_cell(spot, EDGES_DST)));
    return cell_stored(
        event_id(event_nearest(spot->graph, cell_value(spot_cell(spot, EDGES_SRC)), start, MFIR_NULL, false)));
}

void own_edges_add(struct view *view, int relation)
{
    const struct mfir_relation *schema = mfir_relation(view->graph->mfir, relation);
    int flow = mfir_column_find(schema, "flow"), parent = mfir_column_find(schema, "parent");
    int cycle = event_own_column(schema);
    if (flow < 0 || cycle < 0)
        return;
    struct arm *arm = edge_arm_add_within(view, relation, flow, cycle, schema->name);
    arm->guard = follows_an_event;
    arm_set(arm, EDGES_SRC_EVENT, term_computed(event_before));

    arm = edge_arm_add_within(view, relation, flow, cycle, schema->name);
    arm->guard = precedes_a_stage;
    arm_set(arm, EDGES_CYCLE, term_computed(cycle_after));
    arm_set(arm, EDGES_SRC_EVENT, (struct term){TERM_EVENT, .column = cycle});
    arm_set(arm, EDGES_DST_EVENT, (struct term){TERM_COMPUTED, .compute = event_after, .narrow = edge_rows_of_dst});
    if (parent < 0)
        return;
    arm = edge_arm_add_within(view, relation, flow, cycle, "parent");
    arm->guard = is_first_to_name_parent;
    arm_set(arm, EDGES_KIND, term_constant(cell_text(vocabulary_name(&edge_words, EDGE_SPAWN))));
    arm_set(arm, EDGES_SRC, term_stored(parent));
    arm_set(arm, EDGES_CYCLE, term_computed(first_own_cycle));
    arm_set(arm, EDGES_SRC_EVENT, term_computed(parent_event));
    arm_set(arm, EDGES_DST_EVENT, (struct term){TERM_COMPUTED, .compute = first_own_event, .narrow = edge_rows_of_dst});
}
