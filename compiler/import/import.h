/* Turning another simulator's pipeline log into a run. */
#ifndef COMPILER_IMPORT_IMPORT_H
#define COMPILER_IMPORT_IMPORT_H

#include "common/error.h"
#include <jansson.h>
#include <stdint.h>

struct import_options {
    const char *path, *run_directory;
    const char *elf_path;  /* may be null */
    int64_t width;         /* 0: the largest dispatch group */
    int64_t period_ticks;  /* O3PipeView; 0: inferred */
    const json_t *stages;  /* Kanata: the log's names of stages, and ours for them; may be null */
    int64_t thread;        /* Kanata; -1: the first in the log */
    bool allow_incomplete; /* keep what comes before damage, and say so in a note */
    const char *isa;       /* "riscv", "arm" or "x86"; null: whichever fits the disassembly best */
};

/* The directory must be missing or empty, and is left so after a failure. Returns an object: "format", "retired",
 * "squashed", "incomplete" (instructions without an end), "period_ticks" and "isa" if known, and the arrays "inferred",
 * "dropped" and "notes". The notes repeat the other two. */
json_t *import_log(const struct import_options *options, struct error *err);

#endif
