/* The progress of `explain` on standard error: one line that is redrawn on a terminal, and plain lines elsewhere. */
#ifndef RUNNER_CLI_PROGRESS_BAR_H
#define RUNNER_CLI_PROGRESS_BAR_H

#include "runner/schedule/launch.h"

struct progress_bar {
    bool terminal;
    int drawn_column; /* from 1, where what is on the screen starts; 0 if nothing is */
    double started_seconds, shown_seconds;
    char shown[96];
};

struct progress_bar progress_bar_begin(void);
/* While a program may write to the same place. On a terminal it stays at the right margin, and leaves the cursor be. */
void progress_bar_count(struct progress_bar *bar, const char *activity, uint64_t instructions);
/* For a launch of one run. */
void progress_bar_launch(struct progress_bar *bar, struct launch_progress now);
void progress_bar_clear(struct progress_bar *bar);

struct round_count {
    char text[24];
};

/* "950", "12.3M" or "4.1G". */
struct round_count round_count(uint64_t count);

#endif
