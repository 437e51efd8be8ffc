/* What a command said before it failed. */
#ifndef RUNNER_TASK_LAST_WORDS_H
#define RUNNER_TASK_LAST_WORDS_H

struct last_words {
    char text[400];
};

/* From the end of the file of its errors: the last line that looks like the cause, since a backtrace may follow it, or
 * else the last line. It has no control characters, and is empty if the file is. */
struct last_words last_words_of(int descriptor);

#endif
