#include "sim/branch/branch_unit.h"
#include "common/alloc.h"
#include "common/number.h"
#include "sim/branch/predictor.h"
#include "sim/branch/return_stack.h"
#include "sim/branch/target_table.h"
#include <assert.h>
#include <stdlib.h>

enum { BTB_WAYS = 4 };

/* A branch in flight. The direction predictor's record follows it in memory. */
struct branch {
    uint64_t pc;
    uint64_t outcomes; /* history.outcomes before it */
    struct return_record stack;
    uint64_t path_hash; /* its key in the indirect predictor */
    enum control control;
    bool targets_trained;
};

/* The id of the next branch is history.position. */
struct branch_unit {
    struct history history;
    uint64_t oldest, id_mask;
    size_t branch_bytes;
    char *branches;
    const struct predictor_ops *predictor;
    void *predictor_state;
    struct target_table btb, indirect;
    struct history_window indirect_window;
    struct return_stack stack;
};

bool branch_unit_validate(const struct machine *machine, struct error *err)
{
    if (!predictor_find(machine->branch.predictor, err))
        return error_wrap(err, "branch.predictor");
    return true;
}

struct branch_unit *branch_unit_create(const struct machine *machine, uint32_t in_flight)
{
    struct branch_unit *unit = xcalloc(1, sizeof *unit);
    struct error err;
    unit->predictor = predictor_find(machine->branch.predictor, &err);
    assert(unit->predictor);
    unit->predictor_state = unit->predictor->create(machine);

    unit->history.mask = next_power_of_two((uint64_t)in_flight + HISTORY_MAX_LENGTH + 1) - 1;
    unit->history.prefixes = xcalloc(unit->history.mask + 1, sizeof *unit->history.prefixes);
    unit->id_mask = next_power_of_two(in_flight) - 1;
    unit->branch_bytes = sizeof(struct branch) + (unit->predictor->record_bytes + 7) / 8 * 8;
    unit->branches = xcalloc(unit->id_mask + 1, unit->branch_bytes);

    target_table_init(&unit->btb, (machine->branch.btb + BTB_WAYS - 1) / BTB_WAYS,
                      (uint32_t)min_u64(machine->branch.btb, BTB_WAYS));
    target_table_init(&unit->indirect, machine->branch.indirect_sets, machine->branch.indirect_ways);
    unit->indirect_window = history_window(machine->branch.indirect_history);
    return_stack_init(&unit->stack, machine->branch.ras, machine->branch.ras_repair);
    return unit;
}

void branch_unit_destroy(struct branch_unit *unit)
{
    if (!unit)
        return;
    return_stack_free(&unit->stack);
    target_table_free(&unit->indirect);
    target_table_free(&unit->btb);
    free(unit->branches);
    free(unit->history.prefixes);
    free(unit->predictor_state);
    free(unit);
}

static struct branch *branch_of(const struct branch_unit *unit, uint64_t branch_id)
{
    return (struct branch *)(unit->branches + (branch_id & unit->id_mask) * unit->branch_bytes);
}

static void *record_of(struct branch *branch)
{
    return branch + 1;
}

static bool is_indirect(enum control control)
{
    return control == CONTROL_INDIRECT_JUMP || control == CONTROL_INDIRECT_CALL;
}

/* Adds the way that fetch goes to the histories. */
static void follow(struct branch_unit *unit, struct branch *branch, bool taken, uint64_t target)
{
    if (branch->control == CONTROL_CONDITIONAL) {
        unit->history.outcomes = branch->outcomes << 1 | taken;
        if (unit->predictor->speculate)
            unit->predictor->speculate(unit->predictor_state, record_of(branch), taken);
    }
    history_push(&unit->history, branch->pc + (taken ? target << 24 | 1U << 23 : 0));
}

static struct prediction predict_conditional(struct branch_unit *unit, struct branch *branch)
{
    struct direction direction =
        unit->predictor->predict(unit->predictor_state, record_of(branch), branch->pc, &unit->history);
    if (!direction.taken)
        return (struct prediction){.low_confidence = direction.low_confidence};
    const struct target_entry *entry = target_table_find(&unit->btb, branch_hash(branch->pc));
    if (!entry)
        return (struct prediction){.btb_miss = true, .low_confidence = true};
    return (struct prediction){.target = entry->target, .taken = true, .low_confidence = direction.low_confidence};
}

static struct prediction predict_direct(struct branch_unit *unit, uint64_t pc, uint64_t target)
{
    const struct target_entry *entry = target_table_find(&unit->btb, branch_hash(pc));
    bool miss = !entry || entry->target != target;
    if (miss)
        target_table_update(&unit->btb, branch_hash(pc), target);
    return (struct prediction){.target = target, .taken = true, .btb_miss = miss};
}

static struct prediction predict_indirect(struct branch_unit *unit, struct branch *branch)
{
    branch->path_hash = history_hash(&unit->history, unit->indirect_window) + branch_hash(branch->pc);
    const struct target_entry *entry = target_table_find(&unit->indirect, branch->path_hash);
    if (!entry)
        entry = target_table_find(&unit->btb, branch_hash(branch->pc));
    if (!entry)
        return (struct prediction){.btb_miss = true, .low_confidence = true};
    return (struct prediction){.target = entry->target, .taken = true, .low_confidence = entry->changed};
}

static struct prediction predict_return(struct branch_unit *unit, struct branch *branch)
{
    uint64_t target = return_stack_pop(&unit->stack, &branch->stack);
    return (struct prediction){.target = target, .taken = target != 0, .low_confidence = !target};
}

void branch_predict(struct branch_unit *unit, uint64_t pc, unsigned length, enum control control,
                    uint64_t direct_target, struct prediction *prediction)
{
    assert(unit->history.position - unit->oldest <= unit->id_mask);
    struct branch *branch = branch_of(unit, unit->history.position);
    branch->pc = pc;
    branch->outcomes = unit->history.outcomes;
    branch->control = control;
    branch->targets_trained = false;
    if (control == CONTROL_CONDITIONAL)
        *prediction = predict_conditional(unit, branch);
    else if (control == CONTROL_RETURN)
        *prediction = predict_return(unit, branch);
    else if (is_indirect(control))
        *prediction = predict_indirect(unit, branch);
    else
        *prediction = predict_direct(unit, pc, direct_target);
    if (control_is_call(control))
        return_stack_push(&unit->stack, &branch->stack, (struct call_site){pc, length});
    follow(unit, branch, prediction->taken, prediction->target);
}

static void undo_direction(struct branch_unit *unit, struct branch *branch)
{
    if (branch->control == CONTROL_CONDITIONAL && unit->predictor->undo)
        unit->predictor->undo(unit->predictor_state, record_of(branch));
    unit->history.outcomes = branch->outcomes;
}

void branch_rewind(struct branch_unit *unit, uint64_t branch_id)
{
    assert(branch_id >= unit->oldest);
    while (unit->history.position > branch_id) {
        struct branch *branch = branch_of(unit, --unit->history.position);
        undo_direction(unit, branch);
        if (control_is_call(branch->control) || branch->control == CONTROL_RETURN)
            return_stack_undo(&unit->stack, &branch->stack, control_is_call(branch->control));
    }
}

/* A branch with one target needs only the BTB, which leaves the indirect predictor to those with several. */
static void train_targets(struct branch_unit *unit, struct branch *branch, uint64_t target)
{
    branch->targets_trained = true;
    if (branch->control == CONTROL_RETURN) {
        return_stack_learn(&unit->stack, &branch->stack, target);
        return;
    }
    uint64_t pc_hash = branch_hash(branch->pc);
    if (is_indirect(branch->control)) {
        const struct target_entry *last = target_table_find(&unit->btb, pc_hash);
        if ((last && last->target != target) || target_table_find(&unit->indirect, branch->path_hash))
            target_table_update(&unit->indirect, branch->path_hash, target);
    }
    target_table_update(&unit->btb, pc_hash, target);
}

void branch_recover(struct branch_unit *unit, uint64_t branch_id, bool taken, uint64_t target)
{
    assert(branch_id < unit->history.position);
    branch_rewind(unit, branch_id + 1);
    struct branch *branch = branch_of(unit, branch_id);
    undo_direction(unit, branch);
    unit->history.position = branch_id;
    follow(unit, branch, taken, target);
    /* Waiting for retirement would repeat a BTB miss in every iteration that runs behind a slow load. */
    if (taken)
        train_targets(unit, branch, target);
}

void branch_retire(struct branch_unit *unit, bool taken, uint64_t target)
{
    assert(unit->oldest < unit->history.position);
    struct branch *branch = branch_of(unit, unit->oldest++);
    if (branch->control == CONTROL_CONDITIONAL)
        unit->predictor->train(unit->predictor_state, record_of(branch), taken);
    if (taken && !branch->targets_trained)
        train_targets(unit, branch, target);
}
