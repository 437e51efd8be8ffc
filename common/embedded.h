/* Data files of the source tree that are built into the program. */
#ifndef COMMON_EMBEDDED_H
#define COMMON_EMBEDDED_H

#include <stddef.h>

struct embedded_file {
    const char *path; /* from the tree's root, such as "sim/domains/core.json" */
    const char *text; /* ends with a NUL, which `bytes` does not count */
    size_t bytes;
};

/* Sorted by path; the last entry has a null path. */
extern const struct embedded_file embedded_files[];
extern const char microflow_version[];
/* SHA-256, in hexadecimal, over sim/, the presets, and what of common/ can alter a result. */
extern const char simulator_source_hash[];
/* The same over reduce/, whose stored tables are stale once it changes. */
extern const char analysis_source_hash[];

const struct embedded_file *embedded_find(const char *path);

#endif
