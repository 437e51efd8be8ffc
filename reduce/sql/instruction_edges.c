#include "reduce/sql/instruction_edges.h"
#include "common/json.h"
#include "reduce/analysis/path.h"
#include "reduce/sql/edge_arm.h"

static const struct edge_shape *shape_of(const struct spot *spot)
{
    return spot->arm->detail;
}

static enum stage stage_of(int column)
{
    return column == INSN_FETCH      ? STAGE_FETCH
           : column == INSN_DISPATCH ? STAGE_DISPATCH
           : column == INSN_COMMIT   ? STAGE_COMMIT
                                     : STAGE_ISSUE;
}

static struct stage_input last_input(const struct spot *spot, int column)
{
    return stage_last_input(spot->graph->analysis, spot_instruction(spot), stage_of(column));
}

bool instruction_edge_within_binds(const struct spot *spot, int column)
{
    if (column == INSN_DISPATCH || column == INSN_READY || column == INSN_COMMIT ||
        (column == INSN_ISSUE && spot_stored(spot, INSN_READY) == MFIR_NULL))
        return last_input(spot, column).bound == BOUND_PIPELINE;
    return column != INSN_SQUASH;
}

/* A source that is older than the trace has no row, but its seq is recorded. */
static struct cell binds(const struct spot *spot)
{
    int column = shape_of(spot)->cycle;
    if (spot_stored(spot, column) == MFIR_NULL)
        return cell_null();
    struct stage_input input = last_input(spot, column);
    int64_t source = instruction_get(spot->graph->mfir, input.source, INSN_SEQ);
    if (source == MFIR_NULL)
        source = spot_stored(spot, stage_columns[stage_of(column)].source);
    return cell_integer(source == cell_value(spot_cell(spot, EDGES_SRC)));
}

static void add_operands(struct view *view, int relation)
{
    static const struct edge_shape shapes[] = {
        {EDGE_REGISTER, "producer1", INSN_PRODUCER1, INSN_SEQ, INSN_ISSUE, INSN_WRITEBACK},
        {EDGE_REGISTER, "producer2", INSN_PRODUCER2, INSN_SEQ, INSN_ISSUE, INSN_WRITEBACK},
        {EDGE_REGISTER, "producer3", INSN_PRODUCER3, INSN_SEQ, INSN_ISSUE, INSN_WRITEBACK},
        {EDGE_REGISTER, "producer4", INSN_PRODUCER4, INSN_SEQ, INSN_ISSUE, INSN_WRITEBACK},
        {EDGE_MEMORY, "store_producer", INSN_STORE_PRODUCER, INSN_SEQ, INSN_ISSUE, INSN_WRITEBACK},
        {EDGE_MEMORY, "store_awaited", INSN_STORE_AWAITED, INSN_SEQ, INSN_ISSUE, INSN_WRITEBACK},
    };
    const struct mfir_info *info = view->graph->analysis->info;
    bool inferred = info->inferred && !json_is_true(json_object_get(info->description, "recorded_dependences"));
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct arm *arm = edge_arm_add(view, relation, &shapes[i]);
        arm_set(arm, EDGES_BINDING, term_computed(binds));
        arm_set(arm, EDGES_INFERRED, term_constant(cell_integer(inferred)));
    }
}

/* Each source column follows its bound. */
static int64_t recorded_bound(const struct spot *spot)
{
    return spot_stored(spot, shape_of(spot)->src - 1);
}

static struct cell kind_of_bound(const struct spot *spot)
{
    int64_t bound = recorded_bound(spot);
    bool fetch = shape_of(spot)->cycle == INSN_FETCH;
    enum edge_kind kind = EDGE_RESOURCE;
    if (bound == BOUND_MISPREDICT || (bound == BOUND_MEMORY_ORDER && fetch))
        kind = EDGE_SQUASH;
    else if (bound == BOUND_MEMORY_ORDER || bound == BOUND_STORE_FORWARD)
        kind = EDGE_MEMORY;
    else if (bound == BOUND_REGISTER)
        kind = EDGE_REGISTER;
    else if (bound == BOUND_SERIALIZE || bound <= BOUND_WIDTH || bound == BOUND_BTB)
        kind = EDGE_ORDER;
    return cell_text(vocabulary_name(&edge_words, kind));
}

static struct cell event_of_bound(const struct spot *spot)
{
    int64_t bound = recorded_bound(spot);
    enum stage stage = stage_of(shape_of(spot)->cycle);
    return edge_source_event(
        spot, bound > BOUND_PIPELINE ? stage_columns[path_input_stage((enum bound)bound, stage)].cycle : -1);
}

static bool is_no_operand(const struct spot *spot)
{
    for (int column = INSN_PRODUCER1; column <= INSN_STORE_AWAITED; column++)
        if (spot_stored(spot, column) == spot_stored(spot, INSN_ISSUE_SOURCE))
            return false;
    return true;
}

static void add_bounds(struct view *view, int relation)
{
    static const struct edge_shape shapes[] = {
        {EDGE_RESOURCE, "fetch_source", INSN_FETCH_SOURCE, INSN_SEQ, INSN_FETCH, -1},
        {EDGE_RESOURCE, "dispatch_source", INSN_DISPATCH_SOURCE, INSN_SEQ, INSN_DISPATCH, -1},
        {EDGE_RESOURCE, "issue_source", INSN_ISSUE_SOURCE, INSN_SEQ, INSN_ISSUE, -1},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct arm *arm = edge_arm_add(view, relation, &shapes[i]);
        arm->guard = shapes[i].src == INSN_ISSUE_SOURCE ? is_no_operand : NULL;
        arm_set(arm, EDGES_KIND, term_computed(kind_of_bound));
        arm_set(arm, EDGES_BINDING, term_computed(binds));
        arm_set(arm, EDGES_INFERRED, term_constant(cell_integer(view->graph->analysis->info->inferred)));
        arm_set(arm, EDGES_SRC_EVENT, term_computed(event_of_bound));
    }
}

static struct cell previous(const struct spot *spot)
{
    struct mfir *mfir = spot->graph->mfir;
    return cell_stored(instruction_get(mfir, instruction_previous(mfir, spot_instruction(spot)), INSN_SEQ));
}

static struct mfir_filter rows_after(struct run_graph *graph, const struct arm *arm, int64_t seq)
{
    if (arm->relation != MFIR_RETIRED)
        return (struct mfir_filter){INSN_SEQ, seq + (seq < INT64_MAX), seq + (seq < INT64_MAX)};
    int64_t row = mfir_find(graph->mfir, MFIR_RETIRED, INSN_SEQ, seq);
    return (struct mfir_filter){FILTER_ROWS, row + 1, row == MFIR_NULL ? -1 : row + 1};
}

static bool has_source(const struct spot *spot)
{
    return spot_cell(spot, EDGES_SRC).type != CELL_NULL;
}

static struct cell dominant_head(const struct spot *spot)
{
    struct interval held;
    struct mfir *mfir = spot->graph->mfir;
    return cell_stored(mfir_value(mfir, MFIR_RETIRED, rob_dominant_head(mfir, spot->row, &held), INSN_SEQ));
}

/* Those that were in the ROB when `seq` left it. */
static struct mfir_filter rows_behind(struct run_graph *graph, const struct arm *arm, int64_t seq)
{
    struct mfir_filter filter = rows_after(graph, arm, seq);
    if (filter.low > filter.high)
        return filter;
    int64_t commit = mfir_value(graph->mfir, MFIR_RETIRED, filter.low - 1, INSN_COMMIT);
    int64_t end =
        mfir_seek(graph->mfir, MFIR_RETIRED, (struct mfir_filter){INSN_FETCH, commit + 1, INT64_MAX}, filter.low);
    filter.high = end == MFIR_NULL ? INT64_MAX : end - 1;
    return filter;
}

static void add_order(struct view *view, int relation)
{
    static const struct edge_shape shapes[] = {
        {EDGE_ORDER, "fetch", -1, INSN_SEQ, INSN_FETCH, INSN_FETCH},
        {EDGE_ORDER, "dispatch", -1, INSN_SEQ, INSN_DISPATCH, INSN_DISPATCH},
        {EDGE_ORDER, "commit", -1, INSN_SEQ, INSN_COMMIT, INSN_COMMIT},
    };
    static const struct edge_shape head = {EDGE_ORDER, "rob-head", -1, INSN_SEQ, INSN_COMMIT, INSN_COMMIT};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct arm *arm = edge_arm_add(view, relation, &shapes[i]);
        arm->guard = has_source;
        arm_set(arm, EDGES_SRC, (struct term){TERM_COMPUTED, .compute = previous, .narrow = rows_after});
        arm_set(arm, EDGES_BINDING, term_computed(binds));
    }
    if (relation == MFIR_RETIRED) {
        struct arm *arm = edge_arm_add(view, relation, &head);
        arm->guard = has_source;
        arm_set(arm, EDGES_SRC, (struct term){TERM_COMPUTED, .compute = dominant_head, .narrow = rows_behind});
    }
}

static struct cell site(const struct spot *spot)
{
    const struct software *software = spot->graph->analysis->software;
    const struct software_site *found = software_site(software, spot_stored(spot, INSN_PC));
    return found ? cell_integer(site_vertex(found - software_tables(software)->sites)) : cell_null();
}

static struct mfir_filter rows_of_site(struct run_graph *graph, const struct arm *arm, int64_t vertex)
{
    (void)arm;
    const struct software_tables *tables = software_tables(graph->analysis->software);
    if (vertex >= MFIR_NULL || (size_t)site_vertex(vertex) >= tables->site_count)
        return (struct mfir_filter){FILTER_ROWS, 0, -1};
    int64_t pc = tables->sites[site_vertex(vertex)].pc;
    return (struct mfir_filter){INSN_PC, pc, pc};
}

void instruction_edges_add(struct view *view, int relation)
{
    static const struct edge_shape miss = {EDGE_MEMORY, "request", INSN_REQUEST, INSN_SEQ, INSN_WRITEBACK, INSN_ISSUE};
    static const struct edge_shape squash = {EDGE_SQUASH, "squash_source", INSN_SQUASH_SOURCE,
                                             INSN_SEQ,    INSN_SQUASH,     INSN_ISSUE};
    static const struct edge_shape attribution = {EDGE_ATTRIBUTION, "pc", -1, INSN_SEQ, INSN_FETCH, -1};
    add_operands(view, relation);
    add_bounds(view, relation);
    add_order(view, relation);
    arm_set(edge_arm_add(view, relation, &miss), EDGES_BINDING, term_constant(cell_integer(1)));
    struct arm *arm = edge_arm_add(view, relation, &squash);
    arm_set(arm, EDGES_BINDING, term_constant(cell_integer(1)));
    arm_set(arm, EDGES_INFERRED, term_constant(cell_integer(view->graph->analysis->info->inferred)));
    arm = edge_arm_add(view, relation, &attribution);
    arm->guard = has_source;
    arm_set(arm, EDGES_SRC, (struct term){TERM_COMPUTED, .compute = site, .narrow = rows_of_site});
    arm_set(arm, EDGES_SRC_EVENT, term_constant(cell_null()));
}
