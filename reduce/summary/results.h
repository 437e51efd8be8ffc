/* A results directory, read: every planned run and what became of it. */
#ifndef REDUCE_SUMMARY_RESULTS_H
#define REDUCE_SUMMARY_RESULTS_H

#include "reduce/summary/record.h"
#include "reduce/table.h"

#define CAMPAIGN_SCHEMA "microflow-campaign/1"

/* One of the "runs" of campaign.json. */
struct run_entry {
    const char *benchmark, *machine, *run_id;
    bool traced;
    int64_t host_warmups, repetitions, confirm;
};

json_t *run_entry_to_json(const struct run_entry *entry);

struct results_run {
    const char *benchmark, *machine;
    struct run_entry entry;
    char *directory;
    enum status status; /* of every stage and repeat together */
    char *reason, *replay;
    bool analysed;            /* the status is good, and stored_read has its tables */
    struct run_result result; /* all absent unless the status is good */
    struct host_cost *costs;  /* of the run itself, and then of each repetition */
    size_t cost_count;
};

/* A member of a machine's "set". */
struct results_setting {
    const char *key, *text; /* as written */
    struct cell value;      /* as resolved; null for another simulator */
};

struct results_machine {
    struct results_setting *settings;
    size_t setting_count;
};

struct results {
    char *directory;
    json_t *campaign; /* campaign.json, from which the rest borrows its text */
    const char *name;
    size_t benchmark_count, machine_count, run_count, good_count;
    size_t baseline; /* a machine */
    struct results_machine *machines;
    struct results_run *runs; /* benchmark by benchmark */
    /* A row for each run, and a column for each setting that a benchmark or a machine sets; null if there is none. */
    struct table *sweeps;
};

struct results *results_open(const char *directory, struct error *err);
void results_close(struct results *results);
/* The name in campaign.json, after checking that file. The caller frees it. */
char *results_read_name(const char *directory, struct error *err);
/* The directory of the run, if these are the results of a campaign with just one; else null. The caller frees it. */
char *results_only_run(const char *directory);
/* Whether a name from campaign.json can be part of a path. */
bool results_is_plain_name(const char *name);
/* The caller frees it. */
char *results_run_directory(const char *directory, const char *benchmark, const char *machine);

/* One run from its directory. It borrows the entry's text. */
struct results_run results_run_read(const char *results_directory, const struct run_entry *entry);
void results_run_free(struct results_run *run);

static inline const struct results_run *results_at(const struct results *results, size_t benchmark, size_t machine)
{
    return &results->runs[benchmark * results->machine_count + machine];
}

#endif
