/* The data misses on the critical path, summed by site: an instruction, its object and the caches that it missed. */
#ifndef REDUCE_DATA_CRITICAL_MISSES_H
#define REDUCE_DATA_CRITICAL_MISSES_H

#include "reduce/analysis/critical_path.h"

/* All but `misses` and `reach` are cycles of the critical path. */
struct miss_costs {
    int64_t misses, cycles;
    int64_t mshr, dram_queue; /* the parts spent waiting for these */
    int64_t chased; /* in chains of misses, each of whose address is computed from the data of the one before */
    /* By what then waited for the miss: a full queue or a mispredicted branch. BOUND_REGISTER is the next miss. */
    int64_t holding[BOUND_COUNT];
    double reach; /* where the window was full: the instructions from the miss to its end, times cycles */
};

struct miss_site {
    int64_t pc, seq; /* and one of its misses */
    size_t object;
    int missed; /* how many caches, from the L1D down */
    bool store;
    struct miss_costs costs;
};

/* Samples are evenly spaced in the cycles of the misses, so each stands for as many. */
struct miss_sample {
    size_t site;
    int64_t row, seq, cycle;
};

enum { MOST_MISS_SAMPLES = 256 };

struct critical_misses {
    struct miss_site *sites;
    size_t site_count;
    int64_t cycles;
    struct miss_sample samples[MOST_MISS_SAMPLES]; /* from the last to the first */
    size_t sample_count;
};

extern const struct path_observer critical_misses_observer;

const struct critical_misses *critical_misses_of(struct analysis *analysis);
void miss_costs_add(struct miss_costs *sum, const struct miss_costs *part);
/* The cycles in which the ROB, or a queue or register file that limits its use, was full. */
int64_t miss_costs_window(const struct miss_costs *costs);

#endif
