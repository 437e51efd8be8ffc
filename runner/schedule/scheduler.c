#include "runner/schedule/scheduler.h"
#include "common/alloc.h"
#include "common/run_files.h"
#include "runner/process/await.h"
#include <stdlib.h>
#include <string.h>

enum { STEP_MICROSECONDS = AWAKE_TICK_MILLISECONDS * 1000 };

enum work { WORK_FIRST, WORK_COMPILE, WORK_ANALYSE };

static const char *const work_prefixes[] = {
    [WORK_FIRST] = "", [WORK_COMPILE] = "compiling: ", [WORK_ANALYSE] = "analysing: "};

struct host {
    struct host_name name;
    int64_t free_mib;
    int busy_slots;
    bool full; /* in this round of dispatch, no ready job fits */
};

struct slot_state {
    struct host *host; /* null until the slot has said hello */
    struct job *job, *side;
    enum work work;
    int64_t reserved_mib;
};

struct job_list {
    struct job **jobs;
    size_t count, capacity;
};

struct scheduler {
    struct transport *transport;
    int64_t memory_mib;
    struct slot_state *slots;
    struct host *hosts;
    size_t host_count;
    struct job_list ready, started;
    struct job_list ended; /* passed on another host, and their results do not show here yet */
    struct awake_clock clock;
    double looked_seconds; /* for those results */
    char *warning;
    double *group_factors;
    size_t submitted;
    bool changed, stopped;
};

static void list_add(struct job_list *list, struct job *job)
{
    ARRAY_RESERVE(list->jobs, list->capacity, list->count + 1);
    list->jobs[list->count++] = job;
}

static void list_remove(struct job_list *list, const struct job *job)
{
    size_t at = 0;
    while (list->jobs[at] != job)
        at++;
    list->jobs[at] = list->jobs[--list->count];
}

void job_destroy(struct job *job)
{
    json_decref(job->task);
    free(job->directory);
    free(job);
}

static void list_destroy(struct job_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        job_destroy(list->jobs[i]);
    free(list->jobs);
}

struct scheduler *scheduler_create(struct transport *transport, size_t groups, int64_t memory_mib)
{
    struct scheduler *scheduler = xmalloc(sizeof *scheduler);
    *scheduler = (struct scheduler){
        .transport = transport,
        .memory_mib = memory_mib,
        .slots = xcalloc((size_t)transport->slot_count, sizeof *scheduler->slots),
        .hosts = xcalloc((size_t)transport->slot_count, sizeof *scheduler->hosts),
        .group_factors = xcalloc(groups, sizeof *scheduler->group_factors),
    };
    for (size_t i = 0; i < groups; i++)
        scheduler->group_factors[i] = 1;
    return scheduler;
}

void scheduler_destroy(struct scheduler *scheduler)
{
    list_destroy(&scheduler->ready);
    list_destroy(&scheduler->started);
    list_destroy(&scheduler->ended);
    free(scheduler->warning);
    free(scheduler->group_factors);
    free(scheduler->hosts);
    free(scheduler->slots);
    free(scheduler);
}

void scheduler_submit(struct scheduler *scheduler, struct job *job)
{
    job->order = scheduler->submitted++;
    job->slot = -1;
    job->resumed = job->simulated;
    list_add(job->simulated ? &scheduler->started : &scheduler->ready, job);
    scheduler->changed = true;
}

static bool has_failed(const struct job *job)
{
    return job->report.outcome.status != STATUS_PENDING && !status_is_good(job->report.outcome.status);
}

static bool can_compile(const struct job *job)
{
    return !has_failed(job) && job->handed < job->sealed;
}

static bool can_analyse(const struct job *job)
{
    return job->simulated && !job->running && job->handed == job->sealed;
}

static void send(struct scheduler *scheduler, int slot, struct order order)
{
    scheduler->transport->send(scheduler->transport, slot, &order);
}

static void send_follow_up(struct scheduler *scheduler, int slot, enum order_kind kind, struct job *job, enum work work)
{
    json_t *task = work == WORK_ANALYSE ? job->follow_ups->analyse(job) : job->follow_ups->compile(job, job->handed++);
    job->analysing = work == WORK_ANALYSE;
    send(scheduler, slot,
         (struct order){.kind = kind, .task = task, .timeout_seconds = scheduler_hang_seconds(job->timeout_seconds)});
    json_decref(task);
}

static void start(struct scheduler *scheduler, int number, struct job *job, enum work work)
{
    struct slot_state *slot = &scheduler->slots[number];
    slot->job = job;
    slot->work = work;
    slot->reserved_mib = work == WORK_FIRST ? job->memory_mib : SCHEDULER_TASK_MIB;
    slot->host->free_mib -= slot->reserved_mib;
    slot->host->busy_slots++;
    job->running++;
    if (work != WORK_FIRST) {
        send_follow_up(scheduler, number, ORDER_START, job, work);
        return;
    }
    list_remove(&scheduler->ready, job);
    list_add(&scheduler->started, job);
    job->slot = number;
    send(scheduler, number,
         (struct order){ORDER_START, job->task, job->timeout_seconds, job->traced ? job->directory : NULL,
                        SCHEDULER_BACKLOG});
}

/* An idle host takes anything, so that a job larger than every host still gets its chance. */
static bool fits(const struct host *host, int64_t mib)
{
    return !host->busy_slots || mib <= host->free_mib;
}

static struct job *longest_ready(const struct scheduler *scheduler, const struct host *host)
{
    struct job *best = NULL;
    double longest = -1;
    for (size_t i = 0; i < scheduler->ready.count; i++) {
        struct job *job = scheduler->ready.jobs[i];
        double seconds = job->estimate_seconds * scheduler->group_factors[job->group];
        if (fits(host, job->memory_mib) &&
            (!best || seconds > longest || (seconds == longest && job->order < best->order))) {
            best = job;
            longest = seconds;
        }
    }
    return best;
}

static struct job *find_started(const struct scheduler *scheduler, bool (*wanted)(const struct job *job))
{
    for (size_t i = 0; i < scheduler->started.count; i++)
        if (wanted(scheduler->started.jobs[i]))
            return scheduler->started.jobs[i];
    return NULL;
}

static void dispatch(struct scheduler *scheduler)
{
    for (size_t i = 0; i < scheduler->host_count; i++)
        scheduler->hosts[i].full = false;
    for (int number = 0; number < scheduler->transport->slot_count; number++) {
        struct slot_state *slot = &scheduler->slots[number];
        if (!slot->host || slot->host->full || slot->job || slot->side)
            continue;
        bool room = fits(slot->host, SCHEDULER_TASK_MIB);
        struct job *job;
        if (room && (job = find_started(scheduler, can_compile)))
            start(scheduler, number, job, WORK_COMPILE);
        else if (room && (job = find_started(scheduler, can_analyse)))
            start(scheduler, number, job, WORK_ANALYSE);
        else if ((job = longest_ready(scheduler, slot->host)))
            start(scheduler, number, job, WORK_FIRST);
        else
            slot->host->full = true;
    }
    /* What no idle slot took, a simulation at its limit compiles on its own core. */
    for (size_t i = 0; i < scheduler->started.count; i++) {
        struct job *job = scheduler->started.jobs[i];
        if (job->slot < 0 || scheduler->slots[job->slot].side || !can_compile(job) ||
            job->sealed < job->compiled + SCHEDULER_BACKLOG)
            continue;
        scheduler->slots[job->slot].side = job;
        job->running++;
        send_follow_up(scheduler, job->slot, ORDER_SIDE, job, WORK_COMPILE);
    }
}

static void greet(struct scheduler *scheduler, const struct event *event)
{
    size_t at = 0;
    while (at < scheduler->host_count && strcmp(scheduler->hosts[at].name.text, event->host.text) != 0)
        at++;
    if (at == scheduler->host_count)
        scheduler->hosts[scheduler->host_count++] = (struct host){
            .name = event->host, .free_mib = scheduler->memory_mib ? scheduler->memory_mib : event->memory_mib};
    scheduler->slots[event->slot].host = &scheduler->hosts[at];
}

static void take_report(struct scheduler *scheduler, struct job *job, enum work work, const struct event *event)
{
    const struct outcome *outcome = &event->report.outcome;
    if (!has_failed(job)) {
        outcome_set(&job->report.outcome, outcome->status, "%s%s", work_prefixes[work], outcome->reason);
        job->report.damaged = event->report.damaged;
    }
    job->running--;
    job->compiled += work == WORK_COMPILE;
    if (work == WORK_FIRST) {
        job->slot = -1;
        job->simulated = !has_failed(job);
        if (job->simulated && job->estimate_seconds > 0 && job->estimate_seconds < SCHEDULER_FIRST)
            scheduler->group_factors[job->group] = event->seconds / job->estimate_seconds;
    } else if (job->slot >= 0) {
        send(scheduler, job->slot,
             (struct order){.kind = has_failed(job) ? ORDER_CANCEL : ORDER_ALLOW,
                            .allowed = job->compiled + SCHEDULER_BACKLOG});
    }
}

static struct job *job_of(const struct scheduler *scheduler, const struct event *event)
{
    const struct slot_state *slot = &scheduler->slots[event->slot];
    return event->side ? slot->side : slot->job;
}

static struct job *finish_task(struct scheduler *scheduler, const struct event *event)
{
    struct slot_state *slot = &scheduler->slots[event->slot];
    struct job *job = job_of(scheduler, event);
    if (event->side) {
        slot->side = NULL;
    } else {
        slot->job = NULL;
        slot->host->free_mib += slot->reserved_mib;
        slot->host->busy_slots--;
    }
    take_report(scheduler, job, event->side ? WORK_COMPILE : slot->work, event);
    if (job->running || (job->traced && !job->analysing && !has_failed(job)))
        return NULL;
    list_remove(&scheduler->started, job);
    if (has_failed(job) || !job->writes_result || await_has_arrived(job->directory, RESULT_FILE))
        return job;
    job->ended_seconds = scheduler->clock.seconds;
    list_add(&scheduler->ended, job);
    return NULL;
}

static struct job *find_arrived(struct scheduler *scheduler)
{
    double now = scheduler->clock.seconds;
    if (now - scheduler->looked_seconds < AWAIT_NAP_MICROSECONDS / 1e6)
        return NULL;
    for (size_t i = 0; i < scheduler->ended.count; i++) {
        struct job *job = scheduler->ended.jobs[i];
        bool arrived = await_has_arrived(job->directory, RESULT_FILE);
        if (!arrived && now - job->ended_seconds < AWAIT_SECONDS)
            continue;
        if (!arrived)
            scheduler->warning = xformat("%s: after %d s, %s cannot see its result; do all hosts share the directory?",
                                         job->directory, AWAIT_SECONDS, host_name().text);
        list_remove(&scheduler->ended, job);
        return job;
    }
    scheduler->looked_seconds = now;
    return NULL;
}

static struct job *handle(struct scheduler *scheduler, const struct event *event)
{
    switch (event->kind) {
    case EVENT_HELLO:
        greet(scheduler, event);
        break;
    case EVENT_SEALED:
        job_of(scheduler, event)->sealed = event->sealed;
        break;
    case EVENT_DONE:
        return finish_task(scheduler, event);
    case EVENT_TASK_WARNING:
        scheduler->warning = xformat("%s: %s", job_of(scheduler, event)->directory, event->text);
        break;
    case EVENT_WARNING:
        scheduler->warning = xstrdup(event->text);
        break;
    case EVENT_LOST:
        scheduler->warning = xstrdup(event->text);
        scheduler->stopped = true;
        break;
    case EVENT_STOP:
        scheduler->stopped = true;
        break;
    }
    return NULL;
}

struct job *scheduler_step(struct scheduler *scheduler, const char **warning)
{
    free(scheduler->warning);
    scheduler->warning = NULL;
    awake_clock_tick(&scheduler->clock);
    if (scheduler->changed)
        dispatch(scheduler);
    struct event event;
    struct job *finished = find_arrived(scheduler);
    scheduler->changed = !finished && scheduler->transport->receive(scheduler->transport, &event, STEP_MICROSECONDS);
    if (scheduler->changed)
        finished = handle(scheduler, &event);
    *warning = scheduler->warning;
    return finished;
}

bool scheduler_has_work(const struct scheduler *scheduler)
{
    return scheduler->ready.count || scheduler->started.count || scheduler->ended.count;
}

bool scheduler_must_stop(const struct scheduler *scheduler)
{
    return scheduler->stopped || host_stop_requested();
}

int scheduler_busy_slots(const struct scheduler *scheduler)
{
    int busy = 0;
    for (size_t i = 0; i < scheduler->host_count; i++)
        busy += scheduler->hosts[i].busy_slots;
    return busy;
}
