/* Follows cache lines through the accesses of a run: in which order they were last used, and which of their bytes.
 *
 * A fetch is the miss that brings a line into a cache. Its use is the bytes of the line that any instruction reads or
 * writes from then until that cache fetches the line again, or the trace ends. */
#ifndef REDUCE_DATA_LINES_H
#define REDUCE_DATA_LINES_H

#include "reduce/data/accesses.h"

/* Beyond this many lines, the least recently used is forgotten. */
enum { TRACKED_LINES = 1 << 18 };
#define NO_OWNER SIZE_MAX

struct line_use {
    int64_t fetches, used_bytes;
    int64_t refetches; /* of a line that the trace had used before */
    int64_t repeats;   /* those of a line whose last fetch was the same owner's */
};

/* The latest access to a line. */
struct line_visit {
    int64_t address, pc, seq;
    uint64_t ever_used; /* a bit for each byte that the trace has used so far */
};

struct line_tracker;

struct line_tracker *line_tracker_create(void);
void line_tracker_destroy(struct line_tracker *tracker);

/* The access has an address. True if it fetches its line: that counts for `owner`, a small number of the caller's, or
 * NO_OWNER. */
bool line_tracker_add(struct line_tracker *tracker, const struct data_access *access, size_t owner);
/* For an access that is not yet added, and would fetch a line that has been used before: that line. Else null. */
const struct line_visit *line_tracker_refetches(const struct line_tracker *tracker, const struct data_access *access);

typedef void line_visitor(void *context, const struct line_visit *line);
/* Visits the lines that have been used since the tracked line of `address` was, and last that line itself. */
void line_tracker_since(const struct line_tracker *tracker, int64_t address, line_visitor *visit, void *context);

/* After the last access, and before line_tracker_use. Returns how many lines it tracks. */
int64_t line_tracker_finish(struct line_tracker *tracker);
/* An owner's fetches into one cache, where 0 is the L1D. */
struct line_use line_tracker_use(const struct line_tracker *tracker, size_t owner, int cache);

#endif
