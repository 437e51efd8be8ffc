/* From RUN/trace/ to RUN/mfir/. Any process may compile any sealed partition, in any order, while the simulation goes
 * on. Every step can be repeated after a crash, and is safe beside other processes that do the same, however long
 * any of them is suspended. All is read and written through `run_directory` as it is given. */
#ifndef COMPILER_COMPILE_H
#define COMPILER_COMPILE_H

#include "common/error.h"
#include <stdint.h>

enum compile_stage {
    COMPILE_UNTRACED, /* neither a trace nor MFIR */
    COMPILE_OPEN,     /* the trace is being written, or its simulator died */
    COMPILE_SEALED,   /* the trace is complete */
    COMPILE_DONE,     /* MFIR is complete and the trace is gone */
};

enum partition_state { PARTITION_ABSENT, PARTITION_SEALED, PARTITION_COMPILED };

struct compile_progress {
    enum compile_stage stage;
    uint64_t sealed;   /* partitions 0 to sealed - 1 have been written, whether or not they are compiled */
    uint64_t compiled; /* how many of them are; both are 0 at COMPILE_DONE */
};

struct compile_progress compile_progress(const char *run_directory);
enum partition_state compile_partition_state(const char *run_directory, uint64_t index);

/* Writes the partition's shard and removes the partition. Succeeds at once if that has been done. */
bool compile_partition(const char *run_directory, uint64_t index, struct error *err);
/* For a sealed trace: compiles the partitions that are left, checks the invariants, adds the software layer if there
 * is a trace/program.elf, writes the manifest and removes trace/. Succeeds at once at COMPILE_DONE. */
bool compile_finish(const char *run_directory, struct error *err);
/* compile_finish for a directory that a user named, which may be something other than a run. */
bool compile_run(const char *run_directory, struct error *err);

/* ERROR_DAMAGED unless the run has complete MFIR, with a sound manifest and each file at its size. With `whole`, each
 * must also have its checksum. It decodes and writes nothing. */
bool compile_verify(const char *run_directory, bool whole, struct error *err);

#endif
