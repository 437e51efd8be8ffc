/* One directory's worth of work, such as a run, a region or a repeat: what it still needs, and the job for that. */
#ifndef RUNNER_SCHEDULE_PIECE_H
#define RUNNER_SCHEDULE_PIECE_H

#include "runner/schedule/scheduler.h"

struct piece {
    const char *kind; /* of its task */
    const char *directory, *run_id;
    const json_t *options;
    bool traced;
    bool suggests;      /* its analysis includes the suggested changes */
    const char *change; /* the suggestion that it confirms, or null */
};

enum piece_need { PIECE_NOTHING, PIECE_ANALYSIS, PIECE_EVERYTHING };

enum piece_need piece_need(const struct piece *piece);
/* What its run.json holds. */
json_t *piece_record(const struct piece *piece);
/* Removes what the work will replace, so that nothing stale can be taken for its result. */
bool piece_clear(const struct piece *piece, enum piece_need need, struct error *err);
struct job *piece_job(const struct piece *piece, enum piece_need need);

#endif
