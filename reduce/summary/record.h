/* What one simulation's directory in a campaign says of its progress.
 *
 * run.json is written before the simulation starts, result.json when it ends, and diagnosis.txt after the modules'
 * tables. Each appears whole or not at all, so the files alone tell which stage is missing. */
#ifndef REDUCE_SUMMARY_RECORD_H
#define REDUCE_SUMMARY_RECORD_H

#include "common/json.h"
#include "common/run_files.h"
#include "common/status.h"

#define RECORD_SCHEMA "microflow-run/1"

struct record {
    json_t *run;    /* run.json: run_id, trace, budget, replay, and the failure of a stage after the simulation */
    json_t *result; /* null unless the simulation ended; it may lack "machine" */
    bool simulated; /* with a good status */
    enum status status;
    const char *reason; /* borrowed from the two files; "" when there is none */
};

/* A directory that holds another `run_id` is pending; a null one accepts any. When `analysed`, a good status also
 * needs the analysis. */
struct record record_read(const char *directory, const char *run_id, bool analysed);
void record_free(struct record *record);

/* A JSON file in the directory, or null. */
json_t *record_file(const char *directory, const char *name);
bool record_write(const char *directory, const char *name, const json_t *value, struct error *err);
/* The caller frees it. */
char *record_read_diagnosis(const char *directory, struct error *err);
bool record_write_diagnosis(const char *directory, const char *text, struct error *err);

/* The folders within a run's directory, by an index from 0; warm-ups come first. The caller frees them. */
char *record_repeat_directory(const char *run_directory, int64_t index, int64_t warmups);
char *record_region_directory(const char *run_directory, size_t index);
char *record_confirm_directory(const char *run_directory, size_t index);

#endif
