/* Which of a subject's instructions are simulated: all, a few regions, or one window that the user has marked. */
#ifndef RUNNER_EXPLAIN_COVERAGE_H
#define RUNNER_EXPLAIN_COVERAGE_H

#include "runner/explain/subject.h"
#include "sim/driver/workload.h"

#define COVERAGE_MARKER_KEYS "skip skip_to start_pc stop_pc"

/* Positions in a source; `end` is left out. */
struct coverage_window {
    uint64_t start, end;
};

bool coverage_is_marked(const struct subject_request *request);
/* The most instructions that are simulated in detail. */
uint64_t coverage_most_instructions(const struct subject_request *request);
bool coverage_check(const struct subject_request *request, struct error *err);

/* A source on its way through a subject, without timing. */
struct walk {
    const struct subject_request *request;
    struct source *source;
    bool (*gives_up)(const struct source *source); /* asked now and then; may be null */
    struct outcome outcome;
    bool ended; /* the source has, or the walk was given up, or the process was told to stop */
};

/* Goes on to `until`, or to `pc` if that is not WINDOW_UNSET and comes first. False once the walk has ended. */
bool walk_to(struct walk *walk, uint64_t pc, uint64_t until);
/* Goes through the window that the plan's markers give. A stop marker that is not met leaves the window's end at the
 * source's; without one, the end is UINT64_MAX. An error if the window never opens. */
bool walk_window(struct walk *walk, const struct run_plan *plan, struct coverage_window *window, struct error *err);

/* Each of these adds its keys to the benchmark. A window is cut to the most instructions, with a note. */
void coverage_set_window(const struct subject_request *request, struct subject *subject, struct coverage_window window);
void coverage_set_regions(const struct subject_request *request, struct subject *subject);
/* Regions at even steps, for a program that cannot be profiled. */
bool coverage_set_even_regions(const struct subject_request *request, struct subject *subject, struct error *err);

#endif
