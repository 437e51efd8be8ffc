/* A made-up x86 program that runs at random, and remembers plainly all that it told a writer. */
#ifndef TESTS_SIM_RECORDING_PROGRAM_H
#define TESTS_SIM_RECORDING_PROGRAM_H

#include "sim/recording/recording.h"
#include "sim/recording/writer.h"

enum { MADE_BLOCKS = 200, MADE_THREADS = 4, MADE_ACCESSES = 4, MADE_DEPTH = 40 };

struct made_step {
    uint32_t block, depth; /* the block is an index of `blocks`; both are from before the step */
    uint64_t position, addresses[MADE_ACCESSES];
    uint64_t calls; /* made_hash of the open calls */
};

struct made_thread {
    struct made_step *steps;
    size_t count, capacity;
    uint64_t position, calls[MADE_DEPTH];
    uint32_t depth, block;
};

struct made_program {
    const char *path;
    struct recording_writer *writer;
    struct recorded_block blocks[MADE_BLOCKS];
    uint32_t numbers[MADE_BLOCKS];
    uint64_t latest[MADE_BLOCKS][MADE_ACCESSES], random;
    struct made_thread threads[MADE_THREADS + 1];
};

uint64_t made_hash(const uint64_t *return_addresses, size_t count);
struct made_program *made_create(uint64_t seed, struct recording_cut cut);
/* Runs at least so many more instructions of a thread. */
void made_run(struct made_program *program, uint32_t thread, uint64_t instructions);
struct recording *made_finish(struct made_program *program);
/* The steps of the thread's spans that differ from those that ran. */
size_t made_differences(const struct made_program *program, struct recording *recording, uint32_t thread);
void made_destroy(struct made_program *program, struct recording *recording);

/* A block of so many one-byte instructions, without accesses. */
uint32_t made_nops(struct recording_writer *writer, uint64_t pc, uint32_t instructions);
struct recording_writer *made_writer(const char *path, enum instruction_set set, struct recording_cut cut);
/* Destroys the writer. */
struct recording *made_reopen(struct recording_writer *writer, const char *path);

#endif
