#include "reduce/sql/relations.h"
#include "reduce/sql/events.h"

static struct arm *add_stored_arm(struct view *view, int relation, int left_out)
{
    const struct mfir_relation *schema = mfir_relation(view->graph->mfir, relation);
    struct arm *arm = view_add_arm(view, relation, -1);
    for (int i = 0; i < schema->column_count; i++)
        if (i != left_out)
            arm_set(arm, view_add_column(view, view_column_of(&schema->columns[i])), term_stored(i));
    if (relation <= MFIR_DISCARDED)
        view->columns[INSN_SEQ].search = SEARCH_UNIQUE;
    return arm;
}

static struct cell wrong_path_of(struct mfir *mfir, struct instruction instruction)
{
    if (instruction.row == MFIR_NULL)
        return cell_null();
    if (instruction.relation == MFIR_RETIRED)
        return cell_integer(0);
    int64_t cause = instruction_get(mfir, instruction, INSN_SQUASH_CAUSE);
    return cell_if(cause != MFIR_NULL && cause != SQUASH_UNKNOWN, cell_integer(squash_is_wrong_path(cause)));
}

static struct cell wrong_path(const struct spot *spot)
{
    return wrong_path_of(spot->graph->mfir, spot_instruction(spot));
}

static struct cell phase_between(const struct spot *spot, enum phase phase, int from, int to)
{
    int64_t phases[PHASE_COUNT];
    if (spot->arm->relation != MFIR_RETIRED || spot_stored(spot, from) == MFIR_NULL ||
        spot_stored(spot, to) == MFIR_NULL)
        return cell_null();
    phases_measure(spot->graph->analysis->info, stage_cycles_of(spot->graph->mfir, spot_instruction(spot)), phases);
    return cell_integer(phases[phase]);
}

static struct cell iq_wait(const struct spot *spot)
{
    return phase_between(spot, PHASE_IQ_WAIT, INSN_DISPATCH, INSN_ISSUE);
}

static struct cell memory(const struct spot *spot)
{
    return phase_between(spot, PHASE_MEMORY, INSN_ISSUE, INSN_WRITEBACK);
}

static struct cell execute(const struct spot *spot)
{
    return phase_between(spot, PHASE_EXECUTE, INSN_ISSUE, INSN_WRITEBACK);
}

static struct cell rob_drain(const struct spot *spot)
{
    return phase_between(spot, PHASE_ROB_DRAIN, INSN_WRITEBACK, INSN_COMMIT);
}

static struct cell function(const struct spot *spot)
{
    return cell_function(spot->graph->analysis, spot_stored(spot, INSN_PC));
}

static struct cell iteration(const struct spot *spot)
{
    return cell_stored(software_iteration(spot->graph->analysis->software, spot_stored(spot, INSN_SEQ)));
}

static const struct {
    struct view_column column;
    struct cell (*compute)(const struct spot *spot);
} derived[] = {
    {{"wrong_path", CELL_INTEGER, SEARCH_PLAIN, "1 if it is younger than a mispredicted branch"}, wrong_path},
    {{"iq_wait", CELL_INTEGER, SEARCH_PLAIN, "retired: dispatch to issue, beyond the minimum"}, iq_wait},
    {{"memory", CELL_INTEGER, SEARCH_PLAIN, "retired: issue to writeback of a load"}, memory},
    {{"execute", CELL_INTEGER, SEARCH_PLAIN, "retired: issue to writeback of any other"}, execute},
    {{"rob_drain", CELL_INTEGER, SEARCH_PLAIN, "retired: writeback to commit, beyond the minimum"}, rob_drain},
    {{"function", CELL_TEXT, SEARCH_PLAIN, "enclosing function symbol"}, function},
    {{"iteration", CELL_INTEGER, SEARCH_PLAIN, "iteration of its innermost loop"}, iteration},
};

static bool at_edge(const struct spot *spot)
{
    return spot_stored(spot, INSN_EDGE) == 1;
}

static bool in_window(const struct spot *spot)
{
    return !at_edge(spot);
}

static void add_lifecycles(struct view *view, bool (*guard)(const struct spot *spot))
{
    for (int relation = MFIR_RETIRED; relation <= MFIR_DISCARDED; relation++) {
        struct arm *arm = add_stored_arm(view, relation, INSN_EDGE);
        arm->guard = guard;
        for (size_t i = 0; i < COUNT_OF(derived); i++)
            arm_set(arm, view_add_column(view, derived[i].column), term_computed(derived[i].compute));
    }
}

void lifecycles_build(struct view *view)
{
    add_lifecycles(view, in_window);
}

void edge_lifecycles_build(struct view *view)
{
    add_lifecycles(view, at_edge);
}

enum { FLOW_ID, FLOW_KIND, FLOW_PARENT, FLOW_SEQ, FLOW_PC, FLOW_START, FLOW_END, FLOW_WRONG_PATH, FLOW_ALIAS };

static const struct view_column flow_columns[] = {
    {"id", CELL_INTEGER, SEARCH_UNIQUE, "the flow; an instruction's is its seq"},
    {"kind", CELL_TEXT, SEARCH_PLAIN, "instruction, request, or a kind of the domain's own"},
    {"parent", CELL_INTEGER, SEARCH_KEY, "the flow that spawned it"},
    {"seq", CELL_INTEGER, SEARCH_KEY, "the instruction at its root"},
    {"pc", CELL_ADDRESS, SEARCH_PLAIN, "that instruction's address"},
    {"start_cycle", CELL_INTEGER, SEARCH_CYCLE, "its first event"},
    {"end_cycle", CELL_INTEGER, SEARCH_CYCLE, "commit, squash, reply, or its last event"},
    {"wrong_path", CELL_INTEGER, SEARCH_PLAIN, "that of the instruction at its root"},
    {"flow", CELL_INTEGER, SEARCH_UNIQUE, NULL},
};

static struct arm *add_flows(struct view *view, int relation, int flow, int start, int end)
{
    const struct mfir_relation *schema = mfir_relation(view->graph->mfir, relation);
    struct arm *arm = view_add_arm(view, relation, flow);
    arm_set(arm, FLOW_ID, term_stored(flow));
    arm_set(arm, FLOW_ALIAS, term_stored(flow));
    arm_set(arm, FLOW_KIND, (struct term){TERM_KIND, .column = flow});
    for (int column = FLOW_PARENT; column <= FLOW_PC; column++)
        arm_set(arm, column, term_stored(mfir_column_find(schema, flow_columns[column].name)));
    arm_set(arm, FLOW_START, term_stored(start));
    arm_set(arm, FLOW_END, term_stored(end));
    return arm;
}

static struct cell root_wrong_path(const struct spot *spot)
{
    return wrong_path_of(spot->graph->mfir, instruction_find(spot->graph->mfir, spot_stored(spot, REQUESTS_SEQ)));
}

/* A flow that only the run's own events know has the row of its last one. */
static bool ends_own_flow(const struct spot *spot)
{
    struct run_graph *graph = spot->graph;
    struct event event = {spot->arm->relation, arm_term(spot->arm, FLOW_END)->column, spot->row};
    int64_t flow = spot_stored(spot, spot->arm->required), cycle = event_cycle(graph, event);
    return cycle != MFIR_NULL && instruction_find(graph->mfir, flow).row == MFIR_NULL &&
           mfir_find(graph->mfir, MFIR_REQUESTS, REQUESTS_FLOW, flow) == MFIR_NULL &&
           event_nearest(graph, flow, cycle, event_id(event), true).row == MFIR_NULL;
}

static struct cell own_flow_start(const struct spot *spot)
{
    return cell_stored(event_flow_start(spot, spot_stored(spot, spot->arm->required)));
}

void flows_build(struct view *view)
{
    view_add_columns(view, flow_columns, COUNT_OF(flow_columns));
    for (int relation = MFIR_RETIRED; relation <= MFIR_DISCARDED; relation++)
        arm_set(add_flows(view, relation, INSN_SEQ, INSN_FETCH, relation == MFIR_RETIRED ? INSN_COMMIT : INSN_SQUASH),
                FLOW_WRONG_PATH, term_computed(wrong_path));
    arm_set(add_flows(view, MFIR_REQUESTS, REQUESTS_FLOW, REQUESTS_START, REQUESTS_END), FLOW_WRONG_PATH,
            term_computed(root_wrong_path));
    for (int relation = MFIR_FIXED_RELATIONS; relation < mfir_relation_count(view->graph->mfir); relation++) {
        const struct mfir_relation *schema = mfir_relation(view->graph->mfir, relation);
        int flow = mfir_column_find(schema, "flow"), cycle = event_own_column(schema);
        if (flow < 0 || cycle < 0)
            continue;
        struct arm *arm = add_flows(view, relation, flow, -1, cycle);
        arm->guard = ends_own_flow;
        arm_set(arm, FLOW_START, term_computed(own_flow_start));
    }
}

static const struct view_column resource_kind = {"kind", CELL_TEXT, SEARCH_PLAIN, "of the resource, such as l1d.mshr"};

static bool is_first_tenant(const struct spot *spot)
{
    return spot_stored(spot, TENANCIES_POSITION) <= 0;
}

void resources_build(struct view *view)
{
    static const struct {
        struct view_column column;
        int stored;
    } columns[] = {
        {{"id", CELL_INTEGER, SEARCH_KEY, "the resource, from its allocation to its release"}, TENANCIES_RESOURCE},
        {{"owner", CELL_INTEGER, SEARCH_KEY, "the flow that allocated it"}, TENANCIES_FLOW},
        {{"start_cycle", CELL_INTEGER, SEARCH_CYCLE, "it is allocated"}, TENANCIES_START},
        {{"end_cycle", CELL_INTEGER, SEARCH_CYCLE, "it is released; null if it never was"}, TENANCIES_END},
        {{"resource", CELL_INTEGER, SEARCH_KEY, NULL}, TENANCIES_RESOURCE},
    };
    struct arm *arm = view_add_arm(view, MFIR_TENANCIES, -1);
    arm->guard = is_first_tenant;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        arm_set(arm, view_add_column(view, columns[i].column), term_stored(columns[i].stored));
    arm_set(arm, view_add_column(view, resource_kind), (struct term){TERM_KIND, .column = TENANCIES_RESOURCE});
}

void stored_build(struct view *view, int relation)
{
    const struct mfir_relation *schema = mfir_relation(view->graph->mfir, relation);
    struct arm *arm = add_stored_arm(view, relation, -1);
    if (relation == MFIR_TENANCIES)
        arm_set(arm, view_add_column(view, resource_kind), (struct term){TERM_KIND, .column = TENANCIES_RESOURCE});
    if (relation >= MFIR_FIXED_RELATIONS) {
        struct view_column event = {"event", CELL_INTEGER, SEARCH_KEY, "its id in events"};
        if (view_find_column(view, event.name) < 0)
            arm_set(arm, view_add_column(view, event), (struct term){TERM_EVENT, .column = event_own_column(schema)});
    }
}
