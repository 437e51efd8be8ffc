#include "reduce/sql/runs.h"
#include <stdlib.h>
#include <string.h>

/* A join may come back to every region of a run for each of its rows, so more of those stay open. */
enum { KEPT_OPEN = 3, MOST_KEPT_OPEN = 32 };

const char *const run_key_names[2] = {"benchmark", "machine"};

void runs_init(struct runs *runs, const struct query_run *list, size_t count)
{
    *runs = (struct runs){xcalloc(count, sizeof *runs->at), count, list->benchmark ? COUNT_OF(run_key_names) : 0,
                          .notes = table_create(NULL, 0)};
    for (size_t i = 0; i < count; i++) {
        runs->at[i] = (struct run){&list[i], .whole = !list[i].region && run_has_regions(list[i].directory)};
        runs->any_whole |= runs->at[i].whole;
    }
}

void runs_release(struct runs *runs)
{
    for (size_t i = 0; i < runs->open_count; i++)
        run_graph_close(runs->open[i]->graph);
    for (struct run *run = runs->at; run < runs->at + runs->count; run++) {
        run_view_close(run->view);
        free(run->windows);
    }
    free(runs->at);
    free(runs->open);
    table_destroy(runs->notes);
}

/* A campaign offers only the runs that passed with a trace, so whatever such a run lacks has been lost. */
bool runs_fail(struct runs *runs, const struct run *run, const struct error *err)
{
    if (runs->failed)
        return false;
    runs->failed = true;
    runs->err = *err;
    if (runs->key_columns && err->kind != ERROR_IO)
        return error_damaged(&runs->err,
                             "the run %s/%s cannot be queried; resuming the campaign (microflow run) repairs it: %s",
                             run->given->benchmark, run->given->machine, err->text);
    return false;
}

static void note_text(struct runs *runs, const struct run *run, const char *text)
{
    char *note =
        runs->key_columns ? xformat("%s/%s: %s", run->given->benchmark, run->given->machine, text) : xstrdup(text);
    size_t known = 0;
    while (known < runs->notes->note_count && strcmp(runs->notes->notes[known], note) != 0)
        known++;
    if (known == runs->notes->note_count)
        table_note(runs->notes, "%s", note);
    free(note);
}

void runs_note(struct runs *runs, const struct run *run, const struct table *table)
{
    for (size_t i = 0; i < table->note_count; i++)
        note_text(runs, run, table->notes[i]);
}

bool runs_list_windows(struct runs *runs, struct run *run)
{
    const struct query_run *given = run->given;
    struct error err;
    if (run->windows || runs->failed)
        return !runs->failed;
    if (run->whole || given->region) {
        run->view = run_view_open(given->directory, given->region, NULL, &err);
        if (!run->view)
            return runs_fail(runs, run, &err);
    }
    run->window_count = run->whole ? run->view->regions.count : 1;
    run->windows = xcalloc(run->window_count, sizeof *run->windows);
    for (size_t i = 0; run->whole && i < run->window_count; i++) {
        const struct run_region *region = &run->view->regions.at[i];
        run->windows[i] =
            (struct window){run, region->directory, (int64_t)region->number, region->intervals, .of_whole = region};
    }
    if (given->region)
        note_text(runs, run, run->view->label);
    if (!run->whole)
        run->windows[0] = (struct window){run, run->view ? run->view->directory : given->directory,
                                          max_i64((int64_t)given->region, 1), .weight = 1};
    return true;
}

static void check(struct runs *runs, const struct window *window)
{
    struct error err;
    if (!mfir_status(window->graph->mfir, &err))
        runs_fail(runs, window->run, &err);
}

static bool close_oldest(struct runs *runs)
{
    struct window **oldest = NULL;
    for (struct window **open = runs->open; open < runs->open + runs->open_count; open++)
        if (!(*open)->users && (!oldest || (*open)->used < (*oldest)->used))
            oldest = open;
    if (!oldest)
        return false;
    check(runs, *oldest);
    run_graph_close((*oldest)->graph);
    (*oldest)->graph = NULL;
    *oldest = runs->open[--runs->open_count];
    return true;
}

static void note_caveats(struct runs *runs, const struct window *window)
{
    struct table *caveats = table_create(NULL, 0);
    analysis_note_caveats(window->graph->info, caveats);
    runs_note(runs, window->run, caveats);
    table_destroy(caveats);
}

static bool open_window(struct runs *runs, struct window *window)
{
    size_t kept = min_u64(max_u64(window->run->window_count, KEPT_OPEN), MOST_KEPT_OPEN);
    for (bool closed = true; closed && runs->open_count >= kept;)
        closed = close_oldest(runs);
    struct error err;
    window->graph = run_graph_open(window->directory, &err);
    if (!window->graph)
        return runs_fail(runs, window->run, &err);
    window->graph->sites_by_pc = window->run->whole;
    runs->open = xrealloc(runs->open, (runs->open_count + 1) * sizeof(struct window *));
    runs->open[runs->open_count++] = window;
    note_caveats(runs, window);
    return true;
}

struct run_graph *runs_enter(struct runs *runs, struct window *window)
{
    if (runs->failed || (!window->graph && !open_window(runs, window)))
        return NULL;
    check(runs, window);
    if (runs->failed)
        return NULL;
    window->users++;
    window->used = ++runs->clock;
    return window->graph;
}

void runs_leave(struct window *window)
{
    window->users--;
}

bool runs_status(struct runs *runs, struct error *err)
{
    for (size_t i = 0; i < runs->open_count; i++)
        check(runs, runs->open[i]);
    if (runs->failed)
        *err = runs->err;
    return !runs->failed;
}
