#include "common/alloc.h"
#include "common/text.h"
#include "reduce/analysis/analysis.h"
#include "reduce/whatif/whatif.h"
#include "runner/cli/open_run.h"
#include "runner/cli/print.h"
#include "runner/cli/resimulate.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct option_spec whatif_options[] = {
    {.name = "set",
     .type = OPTION_TEXT,
     .list = true,
     .placeholder = "KEY=VALUE",
     .group = "Scenarios",
     .help = "a change; several make one scenario together, and then one each"},
    {.name = "scenario",
     .type = OPTION_TEXT,
     .list = true,
     .placeholder = "'KEY=VALUE ...'",
     .help = "a further scenario in the same pass"},
    {.name = "pairs", .type = OPTION_FLAG, .help = "also try each two scenarios together, for their interaction"},
    {.name = "confirm", .type = OPTION_FLAG, .help = "simulate each scenario too, and give the prediction's error"},
    {0}};

static const struct table_column columns[] = {
    {"scenario", CELL_TEXT, "the changes"},
    {"baseline_cycles", CELL_INTEGER, "the run's window"},
    {"predicted_cycles", CELL_INTEGER, "the same instructions, replayed with the changes"},
    {"gain", CELL_SHARE, "cycles saved, as a share of the baseline"},
    {"interaction_cycles", CELL_INTEGER, "cycles saved together, less those saved by the parts alone"},
    {"simulated_cycles", CELL_INTEGER, "measured by simulation"},
    {"error", CELL_SHARE, "predicted / simulated - 1"},
};
enum { CONFIRM_COLUMNS = 2 };

struct plan {
    size_t count;
    struct {
        char *words;
        size_t parts[WHATIF_MAX_SCENARIOS], part_count; /* the rows that it combines */
    } rows[WHATIF_MAX_SCENARIOS];
    struct scenario scenarios[WHATIF_MAX_SCENARIOS];
    int64_t cycles[WHATIF_MAX_SCENARIOS];
};

static bool add_row(struct plan *plan, char *words, struct error *err)
{
    if (plan->count < WHATIF_MAX_SCENARIOS) {
        plan->rows[plan->count++].words = words;
        return true;
    }
    free(words);
    return error_set(err, "more than the limit of %d scenarios", WHATIF_MAX_SCENARIOS);
}

static void add_part(struct plan *plan, size_t row, size_t part)
{
    plan->rows[row].parts[plan->rows[row].part_count++] = part;
}

static bool is_scope(const char *word)
{
    return strncmp(word, "ideal.at=", 9) == 0 || strncmp(word, "ideal.from_pc=", 14) == 0 ||
           strncmp(word, "ideal.to_pc=", 12) == 0;
}

/* Row 0 has every --set. Unless one of them only scopes the others, each then has a row of its own. */
static bool add_settings(struct plan *plan, const json_t *settings, struct error *err)
{
    char *all = xstrdup("");
    bool separable = json_array_size(settings) > 1;
    size_t index;
    json_t *word;
    json_array_foreach(settings, index, word) {
        text_append(&all, "%s%s", index ? " " : "", json_string_value(word));
        separable &= !is_scope(json_string_value(word));
    }
    bool added = add_row(plan, all, err);
    for (size_t i = 0; added && separable && i < json_array_size(settings); i++)
        if ((added = add_row(plan, xstrdup(json_string_value(json_array_get(settings, i))), err)))
            add_part(plan, 0, plan->count - 1);
    return added;
}

static bool share_a_key(const char *left, const char *right)
{
    char *copy = xstrdup(left), *rest = copy, *others = xformat(" %s", right);
    bool shared = false;
    for (const char *word; !shared && (word = strtok_r(NULL, " ", &rest));) {
        char *key = xformat(" %.*s=", (int)strcspn(word, "="), word);
        shared = strstr(others, key) != NULL;
        free(key);
    }
    free(others);
    free(copy);
    return shared;
}

static bool add_pairs(struct plan *plan, struct error *err)
{
    size_t first = plan->rows[0].part_count ? 1 : 0, end = plan->count;
    for (size_t a = first; a < end; a++)
        for (size_t b = a + 1; b < end; b++) {
            const char *left = plan->rows[a].words, *right = plan->rows[b].words;
            if ((strstr(left, "ideal.at=") || strstr(right, "ideal.at=")) && strstr(left, "ideal.") &&
                strstr(right, "ideal."))
                continue; /* a machine has one scope for all of ideal.* */
            if (share_a_key(left, right))
                continue;
            if (!add_row(plan, xformat("%s %s", left, right), err))
                return false;
            add_part(plan, plan->count - 1, a);
            add_part(plan, plan->count - 1, b);
        }
    return true;
}

static bool list_scenarios(struct plan *plan, const json_t *options, struct error *err)
{
    const json_t *settings = json_object_get(options, "set"), *further = json_object_get(options, "scenario");
    if ((json_array_size(settings) || !json_array_size(further)) && !add_settings(plan, settings, err))
        return false;
    for (size_t i = 0; i < json_array_size(further); i++)
        if (!add_row(plan, xstrdup(json_string_value(json_array_get(further, i))), err))
            return false;
    return !options_flag(options, "pairs") || add_pairs(plan, err);
}

static bool refuse(const char *run, const struct scenario *scenario, struct error *err)
{
    char *command = resimulate_command(run, scenario->settings);
    error_format(err, ERROR_INPUT, 0,
                 "replay cannot model this change of %s, which would alter the misses or mispredictions that the graph "
                 "records. Simulate it:\n  %s",
                 scenario->refused, command);
    free(command);
    return false;
}

static bool predict(const char *run, struct mfir *mfir, struct plan *plan, struct whatif_basis *basis,
                    struct error *err)
{
    struct machine recorded;
    if (!whatif_recorded_machine(mfir, &recorded, err))
        return error_wrap(err, "%s", run);
    struct software *software = software_open(mfir, err);
    bool ready = software != NULL;
    for (size_t i = 0; ready && i < plan->count; i++) {
        struct scenario *scenario = &plan->scenarios[i];
        ready = scenario_parse(scenario, plan->rows[i].words, &recorded, software, err) &&
                (!scenario->refused || refuse(run, scenario, err));
    }
    if (software)
        software_close(software);
    return ready && whatif_predict(mfir, &recorded, plan->scenarios, plan->count, plan->cycles, basis, err);
}

static struct table *tabulate(const char *run, const struct plan *plan, int64_t baseline, bool confirm,
                              struct error *err)
{
    size_t width = COUNT_OF(columns) - (confirm ? 0 : CONFIRM_COLUMNS);
    struct table *table = table_create(columns, width);
    for (size_t i = 0; i < plan->count; i++) {
        int64_t predicted = plan->cycles[i], interaction = baseline - predicted, simulated = 0;
        for (size_t part = 0; part < plan->rows[i].part_count; part++)
            interaction -= baseline - plan->cycles[plan->rows[i].parts[part]];
        if (confirm && !resimulate(run, plan->scenarios[i].settings, &simulated, err)) {
            table_destroy(table);
            return NULL;
        }
        struct cell cells[] = {cell_text(*plan->rows[i].words ? plan->rows[i].words : "no change"),
                               cell_integer(baseline),
                               cell_integer(predicted),
                               cell_share(baseline - predicted, baseline),
                               plan->rows[i].part_count ? cell_integer(interaction) : cell_null(),
                               cell_integer(simulated),
                               cell_share(predicted - simulated, simulated)};
        table_add_row(table, cells, width);
    }
    return table;
}

static bool run_whatif(struct invocation *call, struct error *err)
{
    const char *run = invocation_operand(call, 0);
    struct plan *plan = xcalloc(1, sizeof *plan);
    struct mfir *mfir = list_scenarios(plan, call->options, err) ? cli_open_mfir(run, err) : NULL;
    struct whatif_basis basis = {0};
    bool done = mfir && predict(run, mfir, plan, &basis, err);
    if (done) {
        int64_t baseline = mfir_info(mfir)->end_cycle - mfir_info(mfir)->start_cycle;
        if (basis.caution && *plan->rows[0].words)
            cli_warn("%s", basis.caution);
        if (basis.unchanged_cycles != baseline)
            cli_warn("replay with no change gives %" PRId64 " cycles, and the run took %" PRId64,
                     basis.unchanged_cycles, baseline);
        struct table *table = tabulate(run, plan, baseline, options_flag(call->options, "confirm"), err);
        if (table)
            analysis_note_caveats(mfir_info(mfir), table);
        done = cli_print_table(call, table, err);
    }
    if (mfir)
        mfir_close(mfir);
    for (size_t i = 0; i < plan->count; i++) {
        free(plan->rows[i].words);
        scenario_free(&plan->scenarios[i]);
    }
    free(plan);
    return done;
}

const struct command whatif_command = {
    .name = "whatif",
    .operands = "RUN",
    .summary = "predict the cycles on a changed machine, by replaying the run's graph",
    .details = "A change is a machine setting: a latency, a width, the size of a queue, l1d.mshrs or ideal.*. "
               "ideal.at=ADDRESS, FUNCTION or loop:ADDRESS confines ideal.* to that code.",
    .example = "microflow whatif run --set l1d.mshrs=24 --confirm\n"
               "microflow whatif run --scenario core.rob=1024 --scenario 'ideal.branch=true ideal.at=main' --pairs",
    .options = OPTION_TABLES(whatif_options, format_options),
    .run = run_whatif,
};
