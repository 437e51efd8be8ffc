/* A campaign's progress on standard error: a line for each run or warning, and below them one with the rate and the
 * time left, which is redrawn on a terminal and repeated now and then in a log. */
#ifndef RUNNER_CLI_PROGRESS_H
#define RUNNER_CLI_PROGRESS_H

#include "runner/schedule/launch.h"

struct progress {
    bool terminal, colour, drawn;
    double started_seconds, shown_seconds;
};

struct progress progress_begin(void);
/* `news` may be null. */
void progress_show(struct progress *progress, struct launch_progress now, const struct launch_news *news);
void progress_end(struct progress *progress);

#endif
