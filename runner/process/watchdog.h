/* A limit on a call that can neither time out nor be left. Time in which the process is suspended does not count. */
#ifndef RUNNER_PROCESS_WATCHDOG_H
#define RUNNER_PROCESS_WATCHDOG_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

struct watchdog {
    double seconds;
    void (*expire)(const char *text); /* called in the watchdog's thread */
    const char *text;

    /* The watchdog's own. */
    pthread_t thread;
    sem_t stopped;
    bool running;
};

/* On a host that has no thread to spare, the call goes unwatched. */
void watchdog_start(struct watchdog *watchdog);
void watchdog_stop(struct watchdog *watchdog);

#endif
