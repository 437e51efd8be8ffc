/* The changes most worth trying: the critical path proposes them, and replay ranks them. */
#include "common/alloc.h"
#include "common/json.h"
#include "common/text.h"
#include "reduce/analysis/top_causes.h"
#include "reduce/whatif/caution_note.h"
#include "reduce/whatif/whatif.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A cause proposes changes if it has WORTH_PERCENT of the window; a change is listed if it gains GAIN_PERCENT. */
enum { MAX_CANDIDATES = 5, WORTH_PERCENT = 5, GAIN_PERCENT = 1 };

struct candidates {
    struct run_view *view;
    struct analysis *analysis; /* of a region that has the instruction for which changes are being proposed */
    struct machine machine;
    bool unreplayable;
    json_t *settings;
    size_t count;
    struct scenario scenarios[MAX_CANDIDATES];
    char *changes[MAX_CANDIDATES], *meanings[MAX_CANDIDATES];
};

/* Takes both strings. A change that is out of range, or that replay cannot model, is left out. */
static void propose(struct candidates *list, char *change, char *meaning)
{
    bool fresh = list->count < MAX_CANDIDATES;
    for (size_t i = 0; i < list->count; i++)
        fresh &= strcmp(list->changes[i], change) != 0;
    struct scenario scenario = {0};
    struct error ignored;
    if (fresh && scenario_parse(&scenario, change, &list->machine, list->analysis->software, &ignored) &&
        !scenario.refused) {
        list->scenarios[list->count] = scenario;
        list->changes[list->count] = change;
        list->meanings[list->count++] = meaning;
        return;
    }
    scenario_free(&scenario);
    free(change);
    free(meaning);
}

/* `keys` are settings, separated by spaces; each is multiplied by times / over, and rounded up. */
static void propose_scaled(struct candidates *list, const char *keys, int64_t times, int64_t over, const char *meaning)
{
    char *change = xstrdup(""), *copy = xstrdup(keys), *rest = copy;
    for (const char *key; (key = strtok_r(NULL, " ", &rest));) {
        int64_t was = json_get_integer(list->settings, key, 1), value = (was * times + over - 1) / over;
        if (value != was)
            text_append(&change, "%s%s=%" PRId64, *change ? " " : "", key, value);
    }
    free(copy);
    if (*change)
        propose(list, change, xstrdup(meaning));
    else
        free(change);
}

/* As narrow as the cause is: one instruction, one function, or everywhere. It bounds what a fix there can gain. */
static void propose_ideal(struct candidates *list, const struct top_cause *finding, const char *key,
                          const char *promise)
{
    const struct software_function *function = software_function(list->analysis->software, finding->pc);
    const char *scoped = "%s=true ideal.from_pc=0x%" PRIx64 " ideal.to_pc=0x%" PRIx64;
    if (finding->pc >= 0 && finding->pc < INT64_MAX && 2 * finding->pc_cycles >= finding->cycles &&
        finding->cause != CAUSE_ICACHE)
        propose(list, xformat(scoped, key, finding->pc, finding->pc + 1),
                xformat("%s at 0x%" PRIx64, promise, finding->pc));
    else if (function && 2 * finding->function_cycles >= finding->cycles)
        propose(list, xformat(scoped, key, function->pc, function->end_pc),
                xformat("%s in %s", promise, function->name));
    else
        propose(list, xformat("%s=true", key), xformat("%s anywhere", promise));
}

static void propose_for_unit(struct candidates *list, const struct top_cause *finding)
{
    static const struct {
        const char *latency, *units;
    } keys[UNIT_COUNT] = {
        [UNIT_ALU] = {"latency.alu", "units.alu"},
        [UNIT_MUL] = {"latency.mul", "units.mul"},
        [UNIT_DIV] = {"latency.div", "units.mul"},
        [UNIT_FP_ADD] = {"latency.fp_add", "units.fp_add"},
        [UNIT_FP_MUL] = {"latency.fp_mul", "units.fp_mul"},
        [UNIT_FP_FUSED] = {"latency.fp_fused", "units.fp_mul"},
        [UNIT_FP_MOVE] = {"latency.fp_move", "units.fp_mul"},
        [UNIT_FP_DIV] = {"latency.fp_div", "units.fp_mul"},
        [UNIT_FP_SQRT] = {"latency.fp_sqrt", "units.fp_mul"},
        [UNIT_LOAD] = {NULL, "units.load"},
        [UNIT_LOAD_STORE] = {NULL, "units.load"},
        [UNIT_STORE] = {NULL, "units.store"},
    };
    struct mfir *mfir = list->analysis->mfir;
    int64_t unit = mfir_value(mfir, MFIR_RETIRED, mfir_find(mfir, MFIR_RETIRED, INSN_PC, finding->pc), INSN_UNIT);
    if (unit < 0 || unit >= UNIT_COUNT)
        return;
    if (keys[unit].latency)
        propose_scaled(list, keys[unit].latency, 1, 2, "half the latency");
    if (keys[unit].units && finding->cause == CAUSE_PORT)
        propose_scaled(list, keys[unit].units, 2, 1, "twice the units");
}

static void propose_window(struct candidates *list)
{
    propose_scaled(list, "core.rob core.iq core.lq core.sq core.int_registers core.fp_registers", 2, 1,
                   "twice the instruction window");
}

static void propose_for_miss(struct candidates *list, const struct top_cause *finding)
{
    propose_ideal(list, finding, "ideal.l1d", "no L1D misses");
    if (finding->cause == CAUSE_MSHR)
        propose_scaled(list, "l1d.mshrs", 2, 1, "twice the L1D MSHRs");
    else
        propose_window(list);
    if (finding->cause == CAUSE_L2 || finding->cause == CAUSE_LLC)
        propose_scaled(list, finding->cause == CAUSE_L2 ? "l2.latency" : "llc.latency", 3, 4,
                       "a quarter off the latency");
}

static void propose_for(struct candidates *list, const struct top_cause *finding)
{
    enum cause cause = finding->cause;
    if (cause == CAUSE_EXECUTE || cause == CAUSE_PORT)
        propose_for_unit(list, finding);
    else if (cause == CAUSE_L1D)
        propose_scaled(list, "l1d.latency", 3, 4, "a quarter off the latency");
    else if (cause_traits[cause].is_miss)
        propose_for_miss(list, finding);
    else if (cause == CAUSE_STORE_FORWARD)
        propose_scaled(list, "latency.forward", 1, 2, "half the latency");
    else if (cause == CAUSE_MISPREDICT)
        propose_ideal(list, finding, "ideal.branch", "no mispredictions");
    else if (cause == CAUSE_ICACHE)
        propose_ideal(list, finding, "ideal.l1i", "no L1I misses");
    else if (cause == CAUSE_FETCH || cause == CAUSE_PIPELINE)
        propose_scaled(list, "core.width", 2, 1, "twice the width");
    else if (cause == CAUSE_WINDOW)
        propose_window(list);
}

static const struct table_column columns[] = {
    {"rank", CELL_INTEGER, "1 for the largest gain"},
    {"change", CELL_TEXT, "settings, as `whatif` and `sim --set` take them"},
    {"baseline_cycles", CELL_INTEGER, "the run's window"},
    {"predicted_cycles", CELL_INTEGER, "the same instructions, replayed with the change"},
    {"gain", CELL_SHARE, "cycles saved, as a share of the baseline"},
    {"meaning", CELL_TEXT, "the change in words"},
    {"caution", CELL_TEXT, "why the prediction should be confirmed by simulation, if it should"},
};

static bool rank(struct candidates *list, struct table *table, struct error *err)
{
    struct prediction predictions[MAX_CANDIDATES];
    int64_t unchanged, baseline = list->view->cycles;
    if (!whatif_predict(list->view, list->scenarios, list->count, predictions, &unchanged, err))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        int64_t predicted = predictions[i].cycles;
        if (predicted >= unchanged || 100 * (baseline - predicted) < GAIN_PERCENT * baseline)
            continue;
        const struct caution *caution = predictions[i].caution;
        TABLE_ROW(table, cell_null(), cell_text(list->changes[i]), cell_integer(baseline), cell_integer(predicted),
                  cell_share(baseline - predicted, baseline), cell_text(list->meanings[i]),
                  cell_text(caution ? caution->name : NULL));
    }
    table_sort(table, "predicted_cycles");
    table_number_rows(table, "rank");
    for (size_t row = 0; row < table->row_count; row++) {
        char *note = caution_note(table, table->row_count, row);
        if (note)
            table_note(table, "%s", note);
        free(note);
    }
    return true;
}

static bool propose_all(struct candidates *list, struct error *err)
{
    struct top_causes findings;
    if (!top_causes_collect(list->view, NULL, &findings, err))
        return false;
    for (const struct top_cause *finding = findings.at; finding < findings.at + findings.count; finding++) {
        if (100 * finding->cycles < WORTH_PERCENT * list->view->scale.from)
            continue;
        if (!(list->analysis = run_view_analysis(list->view, finding->pc_region, err)))
            return false;
        propose_for(list, finding);
    }
    return true;
}

/* Notes why a region cannot be replayed, and then nothing is suggested. */
static bool read_machine(void *context, struct analysis *analysis, const struct run_region *region, struct table *table,
                         struct error *err)
{
    (void)region, (void)err;
    struct candidates *list = context;
    struct error why;
    if (!whatif_recorded_machine(analysis->mfir, &list->machine, &why)) {
        table_note(table, "%s", why.text);
        list->unreplayable = true;
    }
    return true;
}

static bool derive(struct run_view *view, struct table *table, struct error *err)
{
    struct candidates list = {.view = view};
    if (!run_view_visit(view, read_machine, &list, table, err))
        return false;
    if (list.unreplayable)
        return true;
    list.settings = machine_to_json(&list.machine);
    bool ok = propose_all(&list, err) && (!list.count || rank(&list, table, err));
    for (size_t i = 0; i < list.count; i++) {
        scenario_free(&list.scenarios[i]);
        free(list.changes[i]);
        free(list.meanings[i]);
    }
    json_decref(list.settings);
    return ok;
}

DERIVED_MODULE(suggestions, columns, FILTER_FUNCTION | FILTER_PC, derive,
               "the changes most worth trying, ranked by the gain that replay predicts");
