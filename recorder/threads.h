/* Numbers the threads, and says which one runs. Valgrind runs one at a time. */
#ifndef RECORDER_THREADS_H
#define RECORDER_THREADS_H

#include "recorder/core.h"

void threads_track(void);
/* After a fork, the thread that is left becomes the first. */
void threads_restart(ThreadId survivor);

#endif
