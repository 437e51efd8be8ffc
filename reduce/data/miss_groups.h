/* The data misses of the critical path in groups, each with the facts that tell why they happen and why they cost time.
 *
 * A group is the loads, or the stores, of one loop or function that miss one object in the same caches. Those that cost
 * little by themselves are pooled by object. "The cache" is the last one that they miss.
 *
 * Misses that queue for MSHRs may do so behind many that a nearer cache serves, and that never are on the critical path
 * themselves. Those get a shadow group, which has no cycles but the ones that are moved to it. */
#ifndef REDUCE_DATA_MISS_GROUPS_H
#define REDUCE_DATA_MISS_GROUPS_H

#include "reduce/data/critical_misses.h"
#include "reduce/data/lines.h"
#include "reduce/data/objects.h"
#include "reduce/data/walks.h"
#include "sim/machine/machine.h"

/* What samples of a group's misses show. Where the run has no classes, the reuse distances give those of capacity and
 * conflict, if the cache's size is known. */
struct miss_samples {
    int64_t count, classes[MISS_COUNT];
    int64_t evicted;   /* those whose line is known to have been thrown out */
    int64_t dependent; /* where branches wait for them: those whose address comes from a miss of the same object */
    int64_t seq;       /* of a typical one, by the instruction that costs most */
    int64_t rows[WALK_SAMPLES]; /* some of the loads */
    size_t row_count;
    double bus_busy; /* for misses to DRAM: the share of the time around them in which its bus moved data */
};

/* How the instruction that costs most moves through the object, hits included. */
struct access_pattern {
    int64_t accesses, lowest, highest; /* how many, and their addresses */
    int64_t stride;                    /* in bytes, if at least half of its steps are the same; else 0 */
    int64_t element;                   /* the greatest common divisor of its steps, or 0 */
    bool
        by_columns; /* each run of equal steps begins beside the one before, as in going down the columns of a matrix */
    bool halves;    /* most steps are half of the one before, as in a binary search */
};

/* Lines that some code used between two uses of a line that then missed. */
struct line_user {
    int64_t lines;
    int64_t pc, seq; /* one of its accesses, to the object of which it used most */
    size_t object;
    int64_t miss_cycles; /* its function's own on the critical path, without those at the group's object */
    bool same_loop;      /* it is the group's own loop, at another object */
};

/* Means over some misses of lines that the trace had used before. The reuse distance of such a miss is the number of
 * different lines that the program used since, its own included. */
struct reuse {
    int64_t samples, conflicts; /* how many; and those of that class, for a shadow group or a run without classes */
    int64_t overflows;          /* those whose distance is more than the cache holds */
    int64_t lines, most_lines;  /* the reuse distance, and the greatest */
    int64_t set_lines;          /* of those lines, the ones in the same set of the cache */
    int64_t set_own_lines;      /* and of these, the ones of the group's object */
    int64_t sets;               /* that those lines fall in, without the sets that have ways to spare */
    int64_t own_lines;          /* that the group's function used, of its object */
    int64_t ever_used_bytes;    /* of the missing line, since the trace began */
    struct line_user rival;     /* whoever else used most */
};

struct cache_shape {
    enum level level;
    int64_t lines, sets, ways; /* 0 if the run does not say */
};

struct miss_group {
    int64_t pc;             /* of the instruction that costs most */
    int64_t from_pc, to_pc; /* encloses the functions of all its instructions */
    int64_t code; /* the first address of its loop or function; MFIR_NULL if it is pooled from the whole program */
    size_t object;
    int missed;
    bool store, pooled;
    size_t shadow_of; /* the group whose `costs` it copies, or NO_GROUP */
    struct cache_shape cache;
    struct miss_costs costs;
    struct miss_samples samples;
    /* Misses that queue among many more of another group wait because of those. This is the cycles of such waits that
     * the group takes over, less those that it hands on. */
    int64_t queue_cycles_moved;

    int64_t misses;      /* in the window, on the critical path or not */
    int64_t miss_gap;    /* the usual number of instructions since the last miss, of any group, that went as far */
    int64_t store_gap;   /* the mean of the stores among them */
    struct line_use use; /* this and the rest need data addresses */
    struct access_pattern pattern;
    struct reuse reuse;
};

enum { MOST_MISS_GROUPS = 16 };
#define NO_GROUP SIZE_MAX

struct miss_groups {
    struct miss_group at[MOST_MISS_GROUPS]; /* by falling cycles */
    size_t count;
    const struct critical_misses *misses;
    size_t *of_site;           /* each site's group, or NO_GROUP */
    int64_t touched_lines;     /* different lines that the trace uses, up to TRACKED_LINES */
    int64_t cold_start_cycles; /* of all data misses, estimated from the samples */
    bool classed;              /* the run has classes of misses */
    size_t cold_start_site;    /* the site with most of them */
};

/* The groups that have `least_cycles`. Without any, it reads nothing more of the run. A setting may be 0 for not known.
 */
struct miss_groups *miss_groups_create(struct analysis *analysis, const struct machine *machine, int64_t least_cycles);
void miss_groups_destroy(struct miss_groups *groups);
/* Whether `pc` is in the same loop, or else function, as the group's. */
bool miss_group_surrounds(const struct analysis *analysis, const struct miss_group *group, int64_t pc);
/* The group of any access that misses, on the critical path or not, or NO_GROUP. */
size_t miss_groups_find(const struct analysis *analysis, const struct miss_groups *groups,
                        const struct data_access *access, size_t object);

#endif
