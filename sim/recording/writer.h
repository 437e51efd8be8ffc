/* Writes a recording while its program runs. It follows the calls, the heap and the profile of all that it is told, and
 * keeps the instructions that the cut asks for. After a failed write it ignores the rest, and finishing says why. */
#ifndef SIM_RECORDING_WRITER_H
#define SIM_RECORDING_WRITER_H

#include "common/json.h"
#include "sim/recording/model.h"

#define CUT_UNSET UINT64_MAX

/* What to keep, so that `sim` finds all that it needs under the same options. Start from recording_cut_whole(). */
struct recording_cut {
    uint32_t thread; /* from 1, in the order in which they start; 0 for all */
    uint64_t skip, warm, warmup, instructions;
    bool has_skip_to, has_start, has_stop; /* recording_writer_mark gives their addresses */
    /* With `most_regions`, only representative intervals of `instructions` each, and what warms them. */
    size_t most_regions;
};

static inline struct recording_cut recording_cut_whole(void)
{
    return (struct recording_cut){.instructions = CUT_UNSET};
}

enum recording_marker { MARKER_SKIP_TO, MARKER_START, MARKER_STOP, MARKER_COUNT };

struct recording_writer;

/* The file appears at `path`, by rename, only when it is finished. */
struct recording_writer *recording_writer_create(const char *path, enum instruction_set set,
                                                 const struct recording_cut *cut, struct error *err);
/* Also removes a file that was not finished. */
void recording_writer_destroy(struct recording_writer *writer);

/* Before the marker's code first runs. */
void recording_writer_mark(struct recording_writer *writer, enum recording_marker marker, uint64_t pc);
/* Copies a block and gives its number. An equal block gets the same number. */
uint32_t recording_writer_block(struct recording_writer *writer, const struct recorded_block *block);
/* What follows is of this thread. At first it is thread 1. */
void recording_writer_switch(struct recording_writer *writer, uint32_t thread);
/* The thread ran a whole block; `addresses` has one for each access, and need not be aligned. */
void recording_writer_run(struct recording_writer *writer, uint32_t block, const void *addresses);
void recording_writer_stack(struct recording_writer *writer, struct recorded_range stack);
void recording_writer_program_break(struct recording_writer *writer, struct recorded_range program_break);

/* The thread is at the first instruction of the outermost call of an allocator. The blocks that it makes before
 * recording_writer_leave_allocator have this position and call stack. */
void recording_writer_enter_allocator(struct recording_writer *writer);
void recording_writer_allocate(struct recording_writer *writer, enum allocator allocator, uint64_t address,
                               uint64_t bytes);
void recording_writer_free(struct recording_writer *writer, uint64_t address);
void recording_writer_unmap(struct recording_writer *writer, struct recorded_range range);
void recording_writer_leave_allocator(struct recording_writer *writer);

/* Of all threads, kept or not. */
uint64_t recording_writer_instructions(const struct recording_writer *writer);
/* Whether a thread that the cut wants has come to the marker, after all that the cut puts before it. */
bool recording_writer_has_reached(const struct recording_writer *writer, enum recording_marker marker);
/* True once a write has failed. */
bool recording_writer_failed(const struct recording_writer *writer);

/* The program is over: picks the regions, if there are any. Afterwards the writer has the blocks that it keeps. */
void recording_writer_end(struct recording_writer *writer);
uint64_t recording_writer_kept_instructions(const struct recording_writer *writer);
size_t recording_writer_block_count(const struct recording_writer *writer);
const struct recorded_block *recording_writer_block_at(const struct recording_writer *writer, size_t index);
/* After the end: every return address in the call stacks that it keeps, sorted. The caller frees them. */
uint64_t *recording_writer_return_addresses(const struct recording_writer *writer, size_t *count);

/* `map` is a stored program map. `notes` is an object that describes the run: its command, and how it ended. */
bool recording_writer_finish(struct recording_writer *writer, const void *map, size_t map_bytes, const json_t *notes,
                             struct error *err);

#endif
