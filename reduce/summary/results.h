/* A results directory, read: every planned run and what became of it. */
#ifndef REDUCE_SUMMARY_RESULTS_H
#define REDUCE_SUMMARY_RESULTS_H

#include "common/run_files.h"
#include "reduce/summary/record.h"

#define CAMPAIGN_SCHEMA "microflow-campaign/1"

struct results_run {
    const char *benchmark, *machine;
    const json_t *planned; /* its entry in campaign.json: run_id, traced, repetitions, host_warmups, confirm */
    char *directory;
    enum status status; /* of every stage and repeat together */
    char *reason, *replay;
    bool analysed;   /* the status is good, and stored_read has its tables */
    json_t *figures; /* when the status is good, the members of result.json that summaries use; else null */
    json_t *timings; /* `host` and `peak_rss_kib` of the run itself, and then of each repetition */
};

struct results {
    char *directory;
    json_t *campaign;
    const char *name;
    size_t benchmark_count, machine_count, run_count, good_count;
    size_t baseline;          /* a machine */
    struct results_run *runs; /* benchmark by benchmark */
};

struct results *results_open(const char *directory, struct error *err);
void results_close(struct results *results);
/* campaign.json alone, checked. */
json_t *results_read_campaign(const char *directory, struct error *err);
/* Whether a name from campaign.json can be part of a path. */
bool results_is_plain_name(const char *name);
/* The caller frees it. */
char *results_run_directory(const char *directory, const char *benchmark, const char *machine);
/* Fills `run` from its directory; `planned` and `directory` must be set. */
void results_run_read(struct results_run *run);
void results_run_free(struct results_run *run);

static inline const struct results_run *results_at(const struct results *results, size_t benchmark, size_t machine)
{
    return &results->runs[benchmark * results->machine_count + machine];
}

#endif
