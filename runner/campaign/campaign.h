/* A campaign file, read and checked key by key, with its sweeps expanded. docs/campaigns.md describes the format. */
#ifndef RUNNER_CAMPAIGN_CAMPAIGN_H
#define RUNNER_CAMPAIGN_CAMPAIGN_H

#include "common/json.h"

enum { CAMPAIGN_LIMIT_RUNS = 100000, CAMPAIGN_LIMIT_POINTS = 10000, CAMPAIGN_LIMIT_NAME_BYTES = 200 };

/* A benchmark or a machine, or one point of its sweep. */
struct campaign_entry {
    char *name;
    json_t *options; /* as options_parse gives them, with absolute paths */
    size_t index;    /* in the file's list */
};

struct campaign_list {
    const char *key; /* "benchmarks" or "machines" */
    struct campaign_entry *entries;
    size_t count, capacity;
};

struct campaign {
    char *path, *text;
    char *directory; /* absolute */
    json_t *source;  /* the file as it was written */
    const char *name, *baseline;
    json_t *shared; /* `defaults` and `budget` */
    struct campaign_list benchmarks, machines;
};

struct campaign *campaign_load(const char *path, struct error *err);
void campaign_destroy(struct campaign *campaign);

/* The shared options, under the machine's, under the benchmark's. Where those two disagree on anything but a budget,
 * neither can be meant, and that is an error. */
json_t *campaign_run_options(const struct campaign *campaign, size_t benchmark, size_t machine, struct error *err);
/* Puts the file, lines and names of a run in front of the error, and returns false. */
bool campaign_blame_run(const struct campaign *campaign, size_t benchmark, size_t machine, struct error *err);

/* The real path of what exists, provided that JSON can hold it. The caller frees it. */
char *path_absolute_text(const char *path, struct error *err);

#endif
