#include "common/numbering.h"
#include "reduce/sql/cursor.h"
#include "reduce/sql/edge_arm.h"
#include <stdlib.h>

enum { LIMIT_VISITED = 1 << 22 };

static const struct view_column columns[] = {
    {"src", CELL_INTEGER, SEARCH_KEY, "the flow, resource or site that comes first"},
    {"dst", CELL_INTEGER, SEARCH_KEY, "the one that depends on it"},
    {"kind", CELL_TEXT, SEARCH_PLAIN, "the type of dependence"},
    {"binding", CELL_INTEGER, SEARCH_PLAIN, "1 if it arrived last; null where that has no meaning"},
    {"inferred", CELL_INTEGER, SEARCH_PLAIN, "1 if import had to infer it"},
    {"via", CELL_TEXT, SEARCH_PLAIN, "the stored column or the rule that it comes from"},
    {"cycle", CELL_INTEGER, SEARCH_CYCLE, "when it ends"},
    {"src_event", CELL_INTEGER, SEARCH_PLAIN, "the event at its start, if the trace holds it"},
    {"dst_event", CELL_INTEGER, SEARCH_KEY, "the event at its end"},
};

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

/* The edge's end, for an arm in which that is the event of the row. */
static struct event own_end(const struct spot *spot)
{
    return (struct event){spot->arm->relation, arm_term(spot->arm, EDGES_CYCLE)->column, spot->row};
}

/* A drain goes on from its store's commit. */
static struct cell earlier_stage(const struct spot *spot)
{
    struct event stage = own_end(spot);
    int64_t cycle = event_cycle(spot->graph, stage);
    stage.column--;
    stage = event_stage_by(spot->graph, stage, cycle);
    if (stage.row == MFIR_NULL && spot->arm->relation == MFIR_DRAINS)
        return edge_source_event(spot, INSN_COMMIT);
    return cell_stored(event_id(stage));
}

static bool has_earlier_stage(const struct spot *spot)
{
    return spot->arm->relation == MFIR_DRAINS || earlier_stage(spot).type != CELL_NULL;
}

static struct cell stage_binds(const struct spot *spot)
{
    return cell_integer(spot->arm->relation > MFIR_DISCARDED || edge_within_binds(spot, own_end(spot).column));
}

/* The shape is not kept, so the caller replaces the guard and the source's event. */
static struct arm *add_flow_arm(struct view *view, int relation, int flow, int cycle, const char *via)
{
    struct arm *arm = edge_arm_add(view, relation, &(struct edge_shape){EDGE_FLOW, via, flow, flow, cycle, -1});
    arm->detail = NULL;
    arm->required = cycle;
    return arm;
}

static void add_stage_edges(struct view *view, const struct staged *staged)
{
    for (int stage = staged->first + (staged->relation != MFIR_DRAINS); stage <= staged->last; stage++) {
        struct arm *arm =
            add_flow_arm(view, staged->relation, staged->flow, stage, staged->names[stage - staged->first]);
        arm->guard = has_earlier_stage;
        arm_set(arm, EDGES_SRC_EVENT, term_computed(earlier_stage));
        arm_set(arm, EDGES_BINDING, term_computed(stage_binds));
    }
}

static const struct {
    int relation;
    struct edge_shape shape;
} stored_edges[] = {
    {MFIR_DRAINS, {EDGE_MEMORY, "request", DRAINS_REQUEST, DRAINS_SEQ, DRAINS_DONE, INSN_ISSUE}},
    {MFIR_REQUESTS, {EDGE_SPAWN, "parent", REQUESTS_PARENT, REQUESTS_FLOW, REQUESTS_START, -1}},
    {MFIR_REQUESTS, {EDGE_MEMORY, "child", REQUESTS_CHILD, REQUESTS_FLOW, REQUESTS_END, INSN_ISSUE}},
    {MFIR_REQUESTS, {EDGE_EVICT, "evictor", REQUESTS_EVICTOR, REQUESTS_FLOW, REQUESTS_START, INSN_ISSUE}},
    {MFIR_SQUASHES, {EDGE_FLOW, "flush", SQUASHES_SEQ, SQUASHES_SEQ, SQUASHES_CYCLE, INSN_ISSUE}},
    {MFIR_REPLACEMENTS, {EDGE_EVICT, "victim", REPLACEMENTS_EVICTOR, REPLACEMENTS_VICTIM, REPLACEMENTS_CYCLE, -1}},
    {MFIR_TENANCIES, {EDGE_RESOURCE, "occupy", TENANCIES_FLOW, TENANCIES_RESOURCE, TENANCIES_START, -1}},
};

/* A cache's request waits for an MSHR; one to DRAM waits for its bank or the bus. */
static bool is_blocked_here(const struct spot *spot)
{
    return (spot_stored(spot, REQUESTS_SERVICE) != MFIR_NULL) == (own_end(spot).column == REQUESTS_SERVICE);
}

static struct cell own_occupation(const struct spot *spot)
{
    return cell_integer(event_id((struct event){MFIR_TENANCIES, TENANCIES_START, spot->row}));
}

static bool has_joined(const struct spot *spot)
{
    return spot_stored(spot, TENANCIES_POSITION) > 0;
}

static bool is_released(const struct spot *spot)
{
    return spot_stored(spot, TENANCIES_END) != MFIR_NULL;
}

/* A resource's tenancies are written together, in joining order. */
static struct cell first_occupation(const struct spot *spot)
{
    struct spot first = {spot->graph, spot->arm, spot->row - spot_stored(spot, TENANCIES_POSITION)};
    return cell_if(spot_stored(&first, TENANCIES_RESOURCE) == spot_stored(spot, TENANCIES_RESOURCE),
                   own_occupation(&first));
}

static void add_resource_edges(struct view *view)
{
    static const struct edge_shape blockers[] = {
        {EDGE_RESOURCE, "blocker", REQUESTS_BLOCKER, REQUESTS_FLOW, REQUESTS_ACQUIRE, INSN_ISSUE},
        {EDGE_RESOURCE, "blocker", REQUESTS_BLOCKER, REQUESTS_FLOW, REQUESTS_SERVICE, INSN_ISSUE}};
    static const struct edge_shape join = {EDGE_RESOURCE,  "join",          TENANCIES_RESOURCE,
                                           TENANCIES_FLOW, TENANCIES_START, -1};
    static const struct edge_shape release = {EDGE_RESOURCE,  "release",     TENANCIES_RESOURCE,
                                              TENANCIES_FLOW, TENANCIES_END, -1};
    for (size_t i = 0; i < COUNT_OF(blockers); i++) {
        struct arm *arm = edge_arm_add(view, MFIR_REQUESTS, &blockers[i]);
        arm->guard = is_blocked_here;
        arm_set(arm, EDGES_BINDING, term_constant(cell_integer(1)));
    }
    struct arm *arm = edge_arm_add(view, MFIR_TENANCIES, &join);
    arm->guard = has_joined;
    arm_set(arm, EDGES_SRC_EVENT, term_computed(first_occupation));
    arm = edge_arm_add(view, MFIR_TENANCIES, &release);
    arm->guard = is_released;
    arm_set(arm, EDGES_SRC_EVENT, term_computed(own_occupation));
}

/* For an edge that ends at some event of the flow `dst`. */
static struct mfir_filter rows_of_dst(struct run_graph *graph, const struct arm *arm, int64_t id)
{
    int64_t flow = event_flow(graph, event_with_id(graph, id));
    return (struct mfir_filter){arm_term(arm, EDGES_DST)->column, flow, flow};
}

static struct cell dependent_event(const struct spot *spot)
{
    return cell_stored(event_id(event_nearest(spot->graph, spot_stored(spot, DEPENDENCES_DST),
                                              spot_stored(spot, DEPENDENCES_CYCLE), MFIR_NULL, true)));
}

static void add_dependences(struct view *view)
{
    static const struct edge_shape shape = {EDGE_ORDER,      "dependences",     DEPENDENCES_SRC,
                                            DEPENDENCES_DST, DEPENDENCES_CYCLE, -1};
    struct arm *arm = edge_arm_add(view, MFIR_DEPENDENCES, &shape);
    arm_set(arm, EDGES_KIND, term_stored(DEPENDENCES_KIND));
    arm_set(arm, EDGES_BINDING, term_stored(DEPENDENCES_BINDING));
    arm_set(arm, EDGES_DST_EVENT, (struct term){TERM_COMPUTED, .compute = dependent_event, .narrow = rows_of_dst});
}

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

/* An own event takes its place in its flow, between whichever events are nearest. */
static void add_own_edges(struct view *view, int relation)
{
    const struct mfir_relation *schema = mfir_relation(view->graph->mfir, relation);
    int flow = mfir_column_find(schema, "flow"), parent = mfir_column_find(schema, "parent");
    int cycle = event_own_column(schema);
    if (flow < 0 || cycle < 0)
        return;
    struct arm *arm = add_flow_arm(view, relation, flow, cycle, schema->name);
    arm->guard = follows_an_event;
    arm_set(arm, EDGES_SRC_EVENT, term_computed(event_before));

    arm = add_flow_arm(view, relation, flow, cycle, schema->name);
    arm->guard = precedes_a_stage;
    arm_set(arm, EDGES_CYCLE, term_computed(cycle_after));
    arm_set(arm, EDGES_SRC_EVENT, (struct term){TERM_EVENT, .column = cycle});
    arm_set(arm, EDGES_DST_EVENT, (struct term){TERM_COMPUTED, .compute = event_after, .narrow = rows_of_dst});
    if (parent < 0)
        return;
    arm = add_flow_arm(view, relation, flow, cycle, "parent");
    arm->guard = is_first_to_name_parent;
    arm_set(arm, EDGES_KIND, term_constant(cell_text(vocabulary_name(&edge_words, EDGE_SPAWN))));
    arm_set(arm, EDGES_SRC, term_stored(parent));
    arm_set(arm, EDGES_CYCLE, term_computed(first_own_cycle));
    arm_set(arm, EDGES_SRC_EVENT, term_computed(parent_event));
    arm_set(arm, EDGES_DST_EVENT, (struct term){TERM_COMPUTED, .compute = first_own_event, .narrow = rows_of_dst});
}

void edges_build(struct view *view)
{
    view_add_columns(view, columns, COUNT_OF(columns));
    for (size_t i = 0; i < STAGED_RELATIONS; i++)
        add_stage_edges(view, &staged_relations[i]);
    for (int relation = MFIR_RETIRED; relation <= MFIR_DISCARDED; relation++)
        edges_add_instruction(view, relation);
    for (size_t i = 0; i < COUNT_OF(stored_edges); i++)
        edge_arm_add(view, stored_edges[i].relation, &stored_edges[i].shape);
    add_resource_edges(view);
    add_dependences(view);
    for (int relation = MFIR_FIXED_RELATIONS; relation < mfir_relation_count(view->graph->mfir); relation++)
        add_own_edges(view, relation);
}

/* Searches back from `to`, depth first. No edge goes back in time, so nothing earlier than `from` is on a path. */
bool edges_lead(struct run_graph *graph, int64_t from, int64_t to, bool *leads, struct error *err)
{
    if (!graph->edges)
        graph->edges = run_graph_view(graph, "edges");
    int64_t earliest = event_cycle(graph, event_with_id(graph, from)), *stack = NULL;
    size_t depth = 0, capacity = 0;
    struct numbering visited = {0};
    ARRAY_RESERVE(stack, capacity, 1);
    stack[depth++] = to;
    for (*leads = false; depth && !*leads && visited.count < LIMIT_VISITED;) {
        int64_t id = stack[--depth];
        struct constraint constraints[] = {{EDGES_DST_EVENT, id, id, NULL}, {EDGES_CYCLE, earliest, INT64_MAX, NULL}};
        struct cursor cursor;
        for (cursor_begin(&cursor, graph->edges, constraints, COUNT_OF(constraints)); cursor_next(&cursor);) {
            if (cell_value(spot_cell(&cursor.spot, EDGES_DST_EVENT)) != id ||
                cell_value(spot_cell(&cursor.spot, EDGES_CYCLE)) < earliest)
                continue;
            int64_t source = cell_value(spot_cell(&cursor.spot, EDGES_SRC_EVENT));
            size_t known = visited.count;
            *leads |= source == from;
            if (source != MFIR_NULL && numbering_add(&visited, source) == known) {
                ARRAY_RESERVE(stack, capacity, depth + 1);
                stack[depth++] = source;
            }
        }
    }
    numbering_release(&visited);
    free(stack);
    return *leads || !depth || error_set(err, "more than %d events lie between the two", LIMIT_VISITED);
}
