#include "runner/schedule/scheduler.h"
#include "common/alloc.h"
#include "runner/process/host.h"
#include <stdlib.h>
#include <string.h>

enum { STEP_MICROSECONDS = 100000 };

enum work { WORK_FIRST, WORK_COMPILE, WORK_ANALYSE };

struct host {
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
    json_t *host_numbers;
    struct job_list ready, started;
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
        .host_numbers = json_object(),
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
    json_decref(scheduler->host_numbers);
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

static void send(struct scheduler *scheduler, int slot, json_t *order)
{
    scheduler->transport->send(scheduler->transport, slot, order);
}

/* Compiles and analyses have no budget of the user's; this one only ends a hang. */
static json_t *follow_up_order(const char *order, struct job *job, enum work work)
{
    json_t *task = work == WORK_ANALYSE ? job->follow_ups->analyse(job) : job->follow_ups->compile(job, job->handed++);
    job->analysing = work == WORK_ANALYSE;
    return json_pack("{ss so sI}", "order", order, "task", task, "timeout_seconds",
                     10 * (json_int_t)job->timeout_seconds + 600);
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
        send(scheduler, number, follow_up_order("start", job, work));
        return;
    }
    list_remove(&scheduler->ready, job);
    list_add(&scheduler->started, job);
    job->slot = number;
    send(scheduler, number,
         json_pack("{ss sO sI ss* si}", "order", "start", "task", job->task, "timeout_seconds",
                   (json_int_t)job->timeout_seconds, "watch", job->traced ? job->directory : NULL, "allowed",
                   SCHEDULER_BACKLOG));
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
    for (size_t i = 0; i < json_object_size(scheduler->host_numbers); i++)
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
        send(scheduler, job->slot, follow_up_order("side", job, WORK_COMPILE));
    }
}

static void greet(struct scheduler *scheduler, int number, const json_t *event)
{
    const char *name = json_get_text(event, "host", "");
    int64_t count = (int64_t)json_object_size(scheduler->host_numbers);
    int64_t host = json_get_integer(scheduler->host_numbers, name, count);
    if (host == count) {
        json_object_set_new(scheduler->host_numbers, name, json_integer(host));
        scheduler->hosts[host].free_mib =
            scheduler->memory_mib ? scheduler->memory_mib : json_get_integer(event, "memory_mib", 0);
    }
    scheduler->slots[number].host = &scheduler->hosts[host];
}

static void take_report(struct scheduler *scheduler, struct job *job, enum work work, const json_t *event)
{
    if (!has_failed(job)) {
        outcome_set(&job->report.outcome, (enum status)json_get_integer(event, "status", STATUS_CRASHED), "%s%s",
                    work == WORK_COMPILE   ? "compiling: "
                    : work == WORK_ANALYSE ? "analysing: "
                                           : "",
                    json_get_text(event, "reason", ""));
        job->report.damaged = json_is_true(json_object_get(event, "damaged"));
    }
    job->running--;
    job->compiled += work == WORK_COMPILE;
    if (work == WORK_FIRST) {
        job->slot = -1;
        job->simulated = !has_failed(job);
        if (job->simulated && job->estimate_seconds > 0 && job->estimate_seconds < SCHEDULER_FIRST)
            scheduler->group_factors[job->group] =
                json_number_value(json_object_get(event, "seconds")) / job->estimate_seconds;
    } else if (job->slot >= 0) {
        send(scheduler, job->slot,
             json_pack("{ss sI}", "order", has_failed(job) ? "cancel" : "allow", "allowed",
                       (json_int_t)job->compiled + SCHEDULER_BACKLOG));
    }
}

static struct job *finish_task(struct scheduler *scheduler, struct slot_state *slot, const json_t *event)
{
    bool side = json_is_true(json_object_get(event, "side"));
    struct job *job = side ? slot->side : slot->job;
    if (side) {
        slot->side = NULL;
    } else {
        slot->job = NULL;
        slot->host->free_mib += slot->reserved_mib;
        slot->host->busy_slots--;
    }
    take_report(scheduler, job, side ? WORK_COMPILE : slot->work, event);
    if (job->running || (job->traced && !job->analysing && !has_failed(job)))
        return NULL;
    list_remove(&scheduler->started, job);
    return job;
}

struct job *scheduler_step(struct scheduler *scheduler)
{
    if (scheduler->changed)
        dispatch(scheduler);
    int number;
    json_t *event = scheduler->transport->receive(scheduler->transport, &number, STEP_MICROSECONDS);
    scheduler->changed = event;
    if (!event)
        return NULL;
    const char *name = json_get_text(event, "event", "");
    struct job *finished = NULL;
    if (!strcmp(name, "hello"))
        greet(scheduler, number, event);
    else if (!strcmp(name, "sealed"))
        scheduler->slots[number].job->sealed = json_get_integer(event, "count", 0);
    else if (!strcmp(name, "done"))
        finished = finish_task(scheduler, &scheduler->slots[number], event);
    else
        scheduler->stopped = true;
    json_decref(event);
    return finished;
}

bool scheduler_has_work(const struct scheduler *scheduler)
{
    return scheduler->ready.count || scheduler->started.count;
}

bool scheduler_must_stop(const struct scheduler *scheduler)
{
    return scheduler->stopped || host_stop_requested();
}

int scheduler_busy_slots(const struct scheduler *scheduler)
{
    int busy = 0;
    for (size_t i = 0; i < json_object_size(scheduler->host_numbers); i++)
        busy += scheduler->hosts[i].busy_slots;
    return busy;
}
