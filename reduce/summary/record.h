/* What one simulation's directory in a campaign says of its progress.
 *
 * run.json is written before the simulation starts, result.json when it ends, and diagnosis.txt after the modules'
 * tables. Each appears whole or not at all and is checked when it is read, so the files alone tell which stage is
 * missing or damaged. */
#ifndef REDUCE_SUMMARY_RECORD_H
#define REDUCE_SUMMARY_RECORD_H

#include "common/run_files.h"
#include "reduce/summary/run_result.h"

#define RECORD_SCHEMA "microflow-run/1"

struct run_budget {
    int64_t limits[LIMIT_COUNT]; /* FIELD_ABSENT where there is none */
    bool allow_incomplete;
};

/* The fields of the member `budget`, under their options' keys. */
/* clang-format off */
#define RUN_BUDGET_FIELDS(type, within) \
    FIELD_AT(type, within, "max_cycles", budget.limits[LIMIT_CYCLES]), \
    FIELD_AT(type, within, "max_events", budget.limits[LIMIT_EVENTS]), \
    FIELD_AT(type, within, "max_instructions", budget.limits[LIMIT_INSTRUCTIONS]), \
    FIELD_AT(type, within, "allocation_limit_mib", budget.limits[LIMIT_ALLOCATION_MIB]), \
    FIELD_AT(type, within, "max_output_mib", budget.limits[LIMIT_OUTPUT_MIB]), \
    FIELD_AT(type, within, "allow_incomplete", budget.allow_incomplete), \
    FIELD_AT(type, within, "timeout_seconds", budget.limits[LIMIT_SECONDS])
/* clang-format on */

/* run.json: what a launch asked of the directory. */
struct run_request {
    const char *run_id;
    const char *trace_queue; /* null unless the run is traced */
    json_t *trace_domains;   /* null for all */
    const char *analysis;    /* the hash of the modules' sources */
    struct run_budget budget;
    const char *replay;
    const char *change;  /* the suggestion that the run confirms */
    enum status failure; /* of a task that could not say so in result.json */
    const char *failure_reason;
};

void run_request_from_json(struct run_request *request, const json_t *file);
json_t *run_request_to_json(const struct run_request *request);
bool run_request_write(const char *directory, const struct run_request *request, struct error *err);
void run_request_release(struct run_request *request);

struct record {
    struct run_request request;
    struct run_result result; /* its status is pending unless the simulation ended */
    bool simulated;           /* with a good status */
    enum status status;
    char *reason; /* "" when there is none */
};

/* A directory that holds another `run_id` is pending; a null one accepts any. When `analysed`, a good status also
 * needs the analysis. Damage gives the status io-error. */
struct record record_read(const char *directory, const char *run_id, bool analysed);
void record_free(struct record *record);
/* The run that a directory holds, by whichever of its files is sound; else null. The caller frees it. */
char *record_run_id(const char *directory);

/* A JSON file in the directory; null if it is missing or damaged. */
json_t *record_file(const char *directory, const char *name);
bool record_write(const char *directory, const char *name, const json_t *value, struct error *err);

/* The diagnosis is the analysis's last file. With it goes a list of the tables that are there by then. */
bool record_write_diagnosis(const char *directory, const char *text, struct error *err);
/* The caller frees it. */
char *record_read_diagnosis(const char *directory, struct error *err);
/* Whether the diagnosis and all those tables are sound, and are that run's. */
bool record_check_analysis(const char *directory, const char *run_id, struct error *err);

/* The folders within a run's directory, by an index from 0; warm-ups come first. The caller frees them. */
char *record_repeat_directory(const char *run_directory, int64_t index, int64_t warmups);
char *record_region_directory(const char *run_directory, size_t index);
char *record_confirm_directory(const char *run_directory, size_t index);

#endif
