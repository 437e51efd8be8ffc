#include "runner/cli/explanation.h"
#include "common/alloc.h"
#include "common/command_line.h"
#include "common/file.h"
#include "common/number.h"
#include "reduce/fixes/fixes.h"
#include "reduce/modules/diagnosis_text.h"
#include "reduce/modules/registry.h"
#include "reduce/summary/stored.h"
#include "runner/cli/print.h"
#include <stdlib.h>

char *explanation_quote(const char *path)
{
    char *safe = xformat("%s%s", *path == '-' ? "./" : "", path);
    json_t *words = json_pack("[o]", json_string_nocheck(safe));
    char *word = command_line_for_shell(words);
    json_decref(words);
    free(safe);
    return word;
}

/* What a campaign stores has the expected gains, so the measured ones take a new look at the run. */
static bool read_diagnosis(const struct results_run *run, char **text, struct table **fixes, struct error *err)
{
    if (!run->entry.confirm)
        return (*text = record_read_diagnosis(run->directory, err)) &&
               (*fixes = stored_read(run->directory, "fixes", err));
    struct run_view *view = run_view_open(run->directory, 0, NULL, err);
    const struct table *table = view && fixes_proposed(view, err) ? run_view_table(view, &fixes_module, err) : NULL;
    *fixes = table ? table_top(table, SIZE_MAX) : NULL;
    *text = table ? diagnosis_describe(view, err) : NULL;
    run_view_close(view);
    return *text;
}

static void print_notes(const struct subject *subject, FILE *out)
{
    for (size_t i = 0; i < json_array_size(subject->notes); i++) {
        char *note = cell_display(cell_text(json_string_value(json_array_get(subject->notes, i))));
        fprintf(out, "Note      %s\n", note);
        free(note);
    }
}

static void print_places(const struct explanation *explanation, FILE *out)
{
    char *path = path_join(explanation->folder, SUMMARY_DIRECTORY "/" REPORT_FILE);
    char *folder = explanation_quote(explanation->folder), *report = explanation_quote(path);
    fprintf(out, "\nResults   %s\nReport    %s\nNext      ", folder, report);
    if (!explanation->run->entry.confirm)
        fprintf(out, "microflow diagnose %s --confirm   # simulates the changes to try\n          ", folder);
    fprintf(out, "microflow analyze %s findings     # every cause, with its evidence\n", folder);
    fprintf(out, "          microflow whatif %s --set l1d.latency=3\n", folder);
    free(report);
    free(folder);
    free(path);
}

bool explanation_print(const struct explanation *explanation, FILE *out, struct error *err)
{
    char *text = NULL;
    struct table *fixes = NULL;
    bool ok = read_diagnosis(explanation->run, &text, &fixes, err);
    if (ok) {
        fputs(text, out);
        print_notes(explanation->subject, out);
        print_places(explanation, out);
    }
    table_destroy(fixes);
    free(text);
    return ok;
}

static json_t *describe(const struct explanation *explanation, const char *text, const struct table *findings,
                        const struct table *fixes)
{
    const struct results_run *run = explanation->run;
    const struct run_result *result = &run->result;
    char *report = path_join(explanation->folder, SUMMARY_DIRECTORY "/" REPORT_FILE);
    json_t *object =
        json_pack("{ss so so so ss sI sI sI sf so so so so sO}", "schema", "microflow-explanation/1", "results",
                  json_text(explanation->folder), "run", json_text(run->directory), "report", json_text(report),
                  "status", vocabulary_name(&status_words, run->status), "program_instructions",
                  (json_int_t)explanation->subject->instructions, "retired_instructions",
                  (json_int_t)result->retired_instructions, "cycles", (json_int_t)result->cycles, "ipc", result->ipc,
                  "regions", json_integer(max_i64(result->region_count, 0)), "diagnosis", json_text(text), "findings",
                  table_to_json(findings), "fixes", table_to_json(fixes), "notes", explanation->subject->notes);
    free(report);
    return object;
}

bool explanation_print_json(const struct explanation *explanation, struct error *err)
{
    char *text = NULL;
    struct table *fixes = NULL, *findings = stored_read(explanation->run->directory, "findings", err);
    bool ok = findings && read_diagnosis(explanation->run, &text, &fixes, err);
    if (ok) {
        json_t *object = describe(explanation, text, findings, fixes);
        cli_print_json(object);
        json_decref(object);
    }
    table_destroy(findings);
    table_destroy(fixes);
    free(text);
    return ok;
}
