/* A run's entry in a page's data, from what its directory stores. A run with regions lists them, each with an entry of
 * its own, and its view draws what needs a single window from the one that is diagnosed. */
#ifndef REDUCE_REPORT_ENTRY_H
#define REDUCE_REPORT_ENTRY_H

#include "reduce/analysis/regions.h"
#include "reduce/summary/run_result.h"

struct entry {
    json_t *json; /* borrowed, as the next two are */
    json_t *region_list;
    const char *directory;
    bool analysed;
    struct run_regions regions;
};

/* The bytes that are left for details, and what has been left out. */
struct page_budget {
    size_t bytes, runs_left_out, regions_left_out;
};

/* Adds to `json` all that is small: the diagnosis, what the trace can show, and the list of regions. What is missing
 * or damaged is left out, and the page says so. */
struct entry entry_open(json_t *json, const char *directory, const struct run_result *result, bool analysed);
void entry_close(struct entry *entry);
/* What places a region in its run. */
json_t *entry_describe_region(const struct run_regions *regions, size_t number);

/* What is left once `data` has all else. */
struct page_budget page_budget_of(const json_t *data);
/* The detail that the run's own view draws, and then that of its other regions, as far as they fit. */
void entry_add_detail(struct entry *entry, struct page_budget *budget);
void entry_add_other_regions(struct entry *entry, struct page_budget *budget);

/* Adds what only a recording's result has, which an untraced run must show too. entry_open does so itself. */
void entry_describe_recording(json_t *json, const struct run_result *result);

#endif
