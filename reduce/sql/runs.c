#include "reduce/sql/runs.h"
#include <stdlib.h>
#include <string.h>

enum { KEPT_OPEN = 3 };

const char *const run_key_names[2] = {"benchmark", "machine"};

void runs_init(struct runs *runs, const struct query_run *list, size_t count)
{
    *runs = (struct runs){list, xcalloc(count, sizeof *runs->open), count,
                          .key_columns = list->benchmark ? COUNT_OF(run_key_names) : 0, .notes = table_create(NULL, 0)};
}

void runs_release(struct runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        run_graph_close(runs->open[i].graph);
    free(runs->open);
    table_destroy(runs->notes);
}

static void check(struct runs *runs, const struct open_run *open)
{
    runs->failed = runs->failed || (open->graph && !mfir_status(open->graph->mfir, &runs->err));
}

static void close_oldest(struct runs *runs)
{
    struct open_run *oldest = NULL;
    for (struct open_run *open = runs->open; open < runs->open + runs->count; open++)
        if (open->graph && !open->users && (!oldest || open->used < oldest->used))
            oldest = open;
    if (!oldest)
        return;
    check(runs, oldest);
    run_graph_close(oldest->graph);
    oldest->graph = NULL;
    runs->open_count--;
}

struct run_graph *runs_enter(struct runs *runs, size_t run)
{
    struct open_run *open = &runs->open[run];
    if (!open->graph && runs->open_count >= KEPT_OPEN)
        close_oldest(runs);
    if (!open->graph && !runs->failed) {
        open->graph = run_graph_open(runs->list[run].directory, &runs->err);
        runs->failed = !open->graph;
        runs->open_count += !runs->failed;
    }
    check(runs, open);
    if (runs->failed)
        return NULL;
    if (!open->noted) {
        struct table *caveats = table_create(NULL, 0);
        analysis_note_caveats(open->graph->analysis->info, caveats);
        runs_note(runs, run, caveats);
        table_destroy(caveats);
    }
    open->noted = true;
    open->users++;
    open->used = ++runs->clock;
    return open->graph;
}

void runs_leave(struct runs *runs, size_t run)
{
    runs->open[run].users--;
}

bool runs_status(struct runs *runs, struct error *err)
{
    for (size_t i = 0; i < runs->count; i++)
        check(runs, &runs->open[i]);
    if (runs->failed)
        *err = runs->err;
    return !runs->failed;
}

void runs_note(struct runs *runs, size_t run, const struct table *table)
{
    const struct query_run *names = &runs->list[run];
    for (size_t i = 0; i < table->note_count; i++) {
        char *note = runs->key_columns ? xformat("%s/%s: %s", names->benchmark, names->machine, table->notes[i])
                                       : xstrdup(table->notes[i]);
        size_t known = 0;
        while (known < runs->notes->note_count && strcmp(runs->notes->notes[known], note) != 0)
            known++;
        if (known == runs->notes->note_count)
            table_note(runs->notes, "%s", note);
        free(note);
    }
}
