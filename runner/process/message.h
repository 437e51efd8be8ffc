/* What the scheduler tells a slot (an order) and what comes back (an event), and their form between processes. */
#ifndef RUNNER_PROCESS_MESSAGE_H
#define RUNNER_PROCESS_MESSAGE_H

#include "common/json.h"
#include "runner/process/host.h"
#include "sim/measure/outcome.h"

/* STATUS_PASSED says that the task did its work, whatever became of a simulation in it. */
struct task_report {
    struct outcome outcome;
    bool damaged; /* what an earlier task stored is unusable */
};

enum order_kind {
    ORDER_START,  /* the slot's main task */
    ORDER_SIDE,   /* a second task, during which the main one is paused */
    ORDER_ALLOW,  /* a new `allowed` */
    ORDER_CANCEL, /* kills the main task */
};

struct order {
    enum order_kind kind;
    json_t *task;            /* START, SIDE */
    int64_t timeout_seconds; /* START, SIDE */
    char *watched;           /* START: the run whose sealed partitions the slot reports, or null */
    int64_t allowed;         /* START, ALLOW: the main task is paused once it has sealed this many */
};

enum event_kind {
    EVENT_HELLO,        /* a slot's first event */
    EVENT_SEALED,       /* the main task has sealed more partitions */
    EVENT_DONE,         /* a task has ended */
    EVENT_TASK_WARNING, /* about a task that has not */
    EVENT_WARNING,      /* about a slot or a rank */
    EVENT_LOST,         /* a slot or a rank is dead or has been given up, so the launch must stop */
    EVENT_STOP,         /* a rank was told to stop */
};

struct event {
    enum event_kind kind;
    int slot;                  /* filled in by the transport */
    struct host_name host;     /* HELLO */
    int64_t memory_mib;        /* HELLO */
    int64_t sealed;            /* SEALED: how many in all */
    bool side;                 /* DONE, TASK_WARNING: which of the slot's tasks */
    struct task_report report; /* DONE */
    double seconds;            /* DONE: how long the task was free to run */
    char text[320];            /* TASK_WARNING, WARNING, LOST: for the user; otherwise empty */
};

struct event event_with_text(enum event_kind kind, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The caller frees the text. */
char *order_encode(const struct order *order);
char *event_encode(const struct event *event);
/* These take the text, which the same program encoded. A decoded order must be released. */
struct order order_decode(char *text);
struct event event_decode(char *text, int slot);
void order_release(struct order *order);

#endif
