/* The inside of a launch. launch.c keeps the books, and stages.c says what each stage of a run submits. */
#ifndef RUNNER_SCHEDULE_STAGES_H
#define RUNNER_SCHEDULE_STAGES_H

#include "runner/schedule/launch.h"
#include "runner/schedule/piece.h"

enum stage { STAGE_PREPARE, STAGE_MEASURE, STAGE_COMBINE, STAGE_REPEAT, STAGE_CONFIRM, STAGE_DONE };

struct active_run {
    const struct planned_run *planned;
    char *directory;
    enum stage stage; /* the next to begin */
    enum piece_need need;
    int64_t next_repeat;
    int waiting;                    /* for this many jobs */
    bool worked;                    /* some stage had something to do */
    struct active_run *next_sharer; /* of the preparation that it waits for */
    struct outcome *trouble;        /* the first job that failed, in case the disk cannot record it */
};

struct launch {
    struct plan *plan;
    char *results;
    struct scheduler *scheduler;
    struct active_run *runs;
    json_t *preparers; /* for each program_id, the index of the run whose job prepares it */
    size_t *news, news_count, news_given;
    struct launch_progress progress;
};

/* Begins the run's next stage, and moves on to the one after. */
void stage_begin(struct launch *launch, struct active_run *run);

/* Clears the piece's directory and submits its job, for which the run then waits. Null if that failed. */
struct job *stage_submit(struct launch *launch, struct active_run *run, const struct piece *piece,
                         enum piece_need need);
void stage_note_trouble(struct active_run *run, enum status status, const char *reason);

#endif
