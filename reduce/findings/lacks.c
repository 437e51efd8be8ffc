#include "reduce/findings/lacks.h"
#include "common/checked_json.h"
#include "common/file.h"
#include "common/json.h"
#include "common/run_files.h"
#include "reduce/analysis/by_context.h"
#include <stdlib.h>

void lacks_note_software(const struct window_facts *facts)
{
    const struct analysis *analysis = facts->analysis;
    struct table *notes = facts->notes;
    const struct software_tables *tables = software_tables(analysis->software);
    bool symbols = false, lines = false;
    for (size_t i = 0; i < tables->function_count; i++)
        symbols |= tables->functions[i].symbol != NULL;
    for (size_t i = 0; i < tables->site_count; i++)
        lines |= tables->sites[i].file != NULL;
    if (!tables->function_count)
        table_note(notes, "the trace comes without its program, so places are addresses");
    else if (!symbols)
        table_note(notes, "the program is stripped, so functions are named by their addresses; keep its symbols and "
                          "build it with -g");
    else if (!lines)
        table_note(notes, "the code that ran has no source lines; build the program with -g");
    if (tables->function_count && tables->lacks_inlines_and_objects)
        table_note(notes, "an earlier release stored this run, without inlined functions, data addresses or the names "
                          "of variables; simulate it again to get them");
    analysis_note_omitted_calls(analysis->info, notes);
}

/* The instructions before the window were skipped, warmed, or simulated: for --warmup, and up to --start-pc. */
static bool skips_more_than_it_warms(const json_t *result)
{
    const json_t *options = json_object_get(result, "options"), *window = json_object_get(result, "window");
    if (same_text(json_get_text(options, "warm", NULL), "all"))
        return false;
    int64_t skipped = max_i64(json_get_integer(window, "instructions_before", 0), 0) -
                      max_i64(json_get_integer(options, "warmup", 0), 0);
    if (json_object_get(options, "start_pc") && !json_object_get(options, "skip_to"))
        skipped = json_get_integer(options, "skip", 0);
    return skipped > json_get_integer(window, "warmed_instructions", 0);
}

static bool started_cold(const struct mfir *mfir)
{
    char *run = path_directory(mfir_directory(mfir)), *path = path_join(run, RESULT_FILE);
    struct error no_result;
    json_t *result = checked_json_read(path, &no_result);
    bool cold = result && skips_more_than_it_warms(result);
    json_decref(result);
    free(path);
    free(run);
    return cold;
}

void lacks_note_cold_start(const struct window_facts *facts)
{
    enum { NOTABLE_PERCENT = 5 };
    struct mfir *mfir = facts->analysis->mfir;
    int64_t cycles = 0;
    for (const struct finding *part = facts->findings->at; part < facts->findings->at + facts->findings->count; part++)
        cycles += part->needs.served_by == LEVEL_DRAM ? part->cycles : 0;
    if (100 * cycles >= NOTABLE_PERCENT * facts->cycles && !mfir_has(mfir, MFIR_REQUESTS, REQUESTS_MISS_CLASS) &&
        started_cold(mfir))
        table_note(facts->notes, "the simulation skipped ahead without warming the caches for all of that way, and the "
                                 "run has no classes of misses, so its misses may come from that cold start and not "
                                 "from the program; simulate again with `--warm all`");
}

void lacks_note_simulator(const struct window_facts *facts)
{
    const struct mfir_info *info = facts->analysis->info;
    char *limits = self_report_describe_limits(&info->report);
    if (limits)
        table_note(facts->notes, "this simulator does not show %s", limits);
    free(limits);
    struct self_report unused;
    struct error why;
    if (!self_report_read(&unused, info->description, &why))
        table_note(facts->notes, "what the simulator says of itself is not used, since %s", why.text);
    if (!info->replayable && !info->in_order && facts->findings->count)
        table_note(facts->notes, "this run cannot be replayed, so its gains are bounds or estimates, and no change to "
                                 "the machine is proposed; to measure one, simulate it and use `microflow diff`");
}
