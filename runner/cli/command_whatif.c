#include "common/alloc.h"
#include "reduce/analysis/analysis.h"
#include "reduce/whatif/study.h"
#include "runner/cli/open_run.h"
#include "runner/cli/print.h"
#include "runner/cli/resimulate.h"
#include <inttypes.h>
#include <stdlib.h>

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
    {"caution", CELL_TEXT, "why the prediction should be confirmed by simulation, if it should"},
};
#define UNCONFIRMED_COLUMNS "scenario,baseline_cycles,predicted_cycles,gain,interaction_cycles,caution"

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

static bool predict(const char *run, struct mfir *mfir, struct study *study, struct error *err)
{
    struct machine recorded;
    if (!whatif_recorded_machine(mfir, &recorded, err))
        return error_wrap(err, "%s", run);
    struct software *software = software_open(mfir, err);
    bool ready = software != NULL;
    for (size_t i = 0; ready && i < study->count; i++) {
        struct scenario *scenario = &study->scenarios[i];
        ready = scenario_parse(scenario, study->rows[i].words, &recorded, software, err) &&
                (!scenario->refused || refuse(run, scenario, err));
    }
    software_close(software);
    return ready && whatif_predict(mfir, &recorded, study->scenarios, study->count, study->predictions,
                                   &study->unchanged_cycles, err);
}

static struct table *tabulate(const char *run, const struct study *study, int64_t baseline, bool confirm,
                              struct error *err)
{
    struct table *table = table_create(columns, COUNT_OF(columns));
    for (size_t i = 0; i < study->count; i++) {
        const struct caution *caution = study->predictions[i].caution;
        int64_t predicted = study->predictions[i].cycles, interaction = study_interaction(study, i, baseline),
                simulated = 0;
        if (confirm && !resimulate(run, study->scenarios[i].settings, &simulated, err)) {
            table_destroy(table);
            return NULL;
        }
        TABLE_ROW(table, cell_text(*study->rows[i].words ? study->rows[i].words : "no change"), cell_integer(baseline),
                  cell_integer(predicted), cell_share(baseline - predicted, baseline),
                  study->rows[i].part_count ? cell_integer(interaction) : cell_null(), cell_integer(simulated),
                  cell_share(predicted - simulated, simulated), cell_text(caution ? caution->name : NULL));
    }
    if (confirm)
        return table;
    struct table *unconfirmed = table_select(table, UNCONFIRMED_COLUMNS, SIZE_MAX);
    table_destroy(table);
    return unconfirmed;
}

/* Each caution is spelt out once. */
static void warn_of_doubts(const struct study *study, int64_t baseline)
{
    for (size_t i = 0; i < study->count; i++) {
        const struct caution *caution = study->predictions[i].caution;
        size_t first = 0;
        while (study->predictions[first].caution != caution)
            first++;
        if (caution && first == i)
            cli_warn("%s: %s: confirm by simulation", caution->name, caution->text);
    }
    if (study->unchanged_cycles != baseline)
        cli_warn("replay with no change gives %" PRId64 " cycles, and the run took %" PRId64, study->unchanged_cycles,
                 baseline);
}

static bool run_whatif(struct invocation *call, struct error *err)
{
    const char *run = invocation_operand(call, 0);
    struct study *study =
        study_create(json_object_get(call->options, "set"), json_object_get(call->options, "scenario"),
                     options_flag(call->options, "pairs"), err);
    struct mfir *mfir = study ? cli_open_mfir(run, err) : NULL;
    bool done = mfir && predict(run, mfir, study, err);
    if (done) {
        int64_t baseline = mfir_info(mfir)->end_cycle - mfir_info(mfir)->start_cycle;
        warn_of_doubts(study, baseline);
        struct table *table = tabulate(run, study, baseline, options_flag(call->options, "confirm"), err);
        if (table)
            analysis_note_caveats(mfir_info(mfir), table);
        done = cli_print_table(call, table, err);
    }
    mfir_close(mfir);
    study_destroy(study);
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
