/* What the rules of inference see: all that comes before the retired instruction at hand. */
#ifndef COMPILER_IMPORT_HISTORY_H
#define COMPILER_IMPORT_HISTORY_H

#include "common/number.h"
#include "compiler/import/lookahead.h"

enum { HISTORY_RETIREMENTS = 1 << 11 };
/* How soon after one event another must come, to count as its effect. */
enum { WAKE_CYCLES = 4 };

struct retirement {
    int64_t seq, pc, fetch, dispatch, issue, writeback, commit;
    int64_t release; /* when it and all older stores were written; null unless it is a store with that time */
    int64_t unit;
};

/* What follows a retired instruction tells whether it was mispredicted, so it is held until the next one retires. */
struct history {
    struct mfir_writer *writer;
    struct facts *facts;
    const struct quickest *quickest;
    struct logged_instruction previous; /* its seq is null once it has been written */
    struct logged_instruction *victims; /* squashed since then */
    size_t victim_count, victim_capacity;
    struct retirement recent[HISTORY_RETIREMENTS]; /* a ring */
    size_t retired;
};

/* Distance 1 is the previous one. Null beyond what is kept. */
static inline const struct retirement *history_retired(const struct history *history, size_t distance)
{
    return distance <= min_u64(history->retired, HISTORY_RETIREMENTS)
               ? &history->recent[(history->retired - distance) % HISTORY_RETIREMENTS]
               : NULL;
}

/* Finds why the victims were squashed, and binds the fetch of `next` to that. */
void infer_squash(struct history *history, struct logged_instruction *next);
/* Finds why `next` was late to fetch, dispatch or issue. The analyses work out the rest from the times of the stages.
 */
void infer_waits(struct history *history, struct logged_instruction *next, int64_t ready);
/* Fetch could have delivered `next` in the cycle `due`. If it came much later, the rest was a wait for its line. */
void infer_fetch_wait(struct history *history, int64_t *next, int64_t due);

#endif
