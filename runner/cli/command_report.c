#include "common/alloc.h"
#include "common/file.h"
#include "common/run_files.h"
#include "compiler/compile.h"
#include "reduce/report/report.h"
#include "runner/cli/open_run.h"
#include "runner/cli/print.h"
#include <stdlib.h>

static bool write_campaign(const char *directory, const char *path, struct error *err)
{
    struct results *results = results_open(directory, err);
    struct summary *summary = results ? summary_create(results, err) : NULL;
    bool ok = summary && report_campaign(summary, path, err);
    if (ok && results->good_count < results->run_count)
        cli_warn("the report is partial: %zu of %zu runs passed", results->good_count, results->run_count);
    summary_destroy(summary);
    results_close(results);
    return ok;
}

/* An untraced run has only its result. A run with regions has stored tables but no MFIR of its own, and so has one
 * from an archive without MFIR. */
static bool write_run(const struct invocation *call, struct reported_run *run, const char *path, struct error *err)
{
    if (compile_progress(run->window).stage == COMPILE_UNTRACED && path_has(run->window, RESULT_FILE))
        return report_run(run, path, err);
    struct run_view *view = cli_open_view(call, run->directory, err);
    run->analysis = view ? run_view_analysis(view, 1, err) : NULL;
    bool ok = run->analysis && report_run(run, path, err);
    run_view_close(view);
    return ok;
}

static bool run(struct invocation *call, struct error *err)
{
    const char *directory = invocation_operand(call, 0), *given = json_get_text(call->options, "output", NULL);
    bool campaign = path_has(directory, CAMPAIGN_FILE);
    size_t region = cli_region_given(call);
    if (region && !run_has_regions(directory))
        return error_set(err, "--region: %s is not a run with regions", directory);
    char *window = region ? run_region_directory(directory, region) : xstrdup(directory);
    char *usual = path_join(window, campaign ? SUMMARY_DIRECTORY "/" REPORT_FILE : REPORT_FILE);
    const char *path = given ? given : usual;
    bool ok = campaign ? write_campaign(directory, given, err)
                       : write_run(call, &(struct reported_run){directory, region, window, NULL}, path, err);
    if (ok)
        puts(path);
    free(usual);
    free(window);
    return ok;
}

static const struct option_spec options[] = {
    {"output", 'o', OPTION_PATH, .placeholder = "FILE", .role = OPTION_LOCAL,
     .help = "where to write it, in place of RESULTS/summary/report.html or RUN/report.html"},
    {0},
};

const struct command report_command = {
    .name = "report",
    .operands = "RUN|RESULTS",
    .summary = "write the HTML report of a run or a campaign",
    .details = "The report is one file that needs no network, and its path is printed. A campaign writes its own when "
               "it ends; this command also works while it runs. A run with regions has a page of the weighted whole, "
               "from which each region opens.",
    .example = "microflow report results/quickstart\n"
               "microflow report run -o run.html",
    .options = OPTION_TABLES(options, region_options),
    .output = OUTPUT_REPORT,
    .run = run,
};
