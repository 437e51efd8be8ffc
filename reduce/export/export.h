/* Writing a window of a run for a pipeline viewer. */
#ifndef REDUCE_EXPORT_EXPORT_H
#define REDUCE_EXPORT_EXPORT_H

#include "reduce/analysis/analysis.h"

enum { EXPORT_LIMIT_INSTRUCTIONS = 250000, EXPORT_LIMIT_MICRO_OPS = 500000 };

struct export_window {
    struct analysis *analysis;
    const struct table *chain;
    int64_t (*rows)[INSN_COLUMNS]; /* in seq order; never empty */
    size_t count, capacity;
};

/* Takes `instructions` instructions of both paths, around the chain that the analysis's filter chooses. It stops short
 * at EXPORT_LIMIT_MICRO_OPS. */
bool export_window_read(struct export_window *window, struct analysis *analysis, int64_t instructions,
                        struct error *err);
void export_window_release(struct export_window *window);
/* An instruction's place in `rows`, or -1. */
int64_t export_window_find(const struct export_window *window, int64_t seq);

/* From an instruction's first stage to its commit or squash; to its last stage if the squash has no date. */
struct interval export_lifetime(const int64_t *row);
/* "0x10: add a0, a0, a1", or "0x10: push rax ; micro-op 1, store ; inferred wrong path". The caller frees it. */
char *export_label(const struct export_window *window, const int64_t *row);

typedef void export_writer(const struct export_window *window, FILE *out);
export_writer export_kanata, export_perfetto;
/* Atomic, as file_write is. */
bool export_file(const struct export_window *window, export_writer *write, const char *path, struct error *err);

#endif
