#include "runner/process/slot.h"
#include "common/alloc.h"
#include "common/stopwatch.h"
#include "compiler/compile.h"
#include "runner/process/channel.h"
#include "runner/process/host.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WATCH_MILLISECONDS = 20, TIMEOUT_MILLISECONDS = 100 };

struct child {
    pid_t pid; /* also its process group; 0 when there is none */
    double seconds, timeout_seconds;
    bool paused;
    struct task_report *report; /* shared with the child */
};

struct slot {
    int socket;
    task_function *perform;
    struct child main, side;
    char *watched;
    int64_t sealed, allowed;
};

static void close_descriptors(int kept)
{
    for (int descriptor = 3; descriptor < kept; descriptor++)
        close(descriptor);
    closefrom(kept + 1);
}

/* An external command that saw these would try to join our MPI job. */
static void drop_launcher_variables(void)
{
    for (size_t i = 0; environ[i];) {
        const char *entry = environ[i];
        bool drop = strchr(entry, '=') &&
                    (!strncmp(entry, "OMPI_", 5) || !strncmp(entry, "PMIX_", 5) || !strncmp(entry, "PMI_", 4));
        char *name = drop ? xformat("%.*s", (int)strcspn(entry, "="), entry) : NULL;
        if (!drop || unsetenv(name) != 0)
            i++;
        free(name);
    }
}

static void report_no_memory(void *context)
{
    struct task_report *report = context;
    outcome_set(&report->outcome, STATUS_MEMORY_LIMIT, "the host had no memory left for the task");
    _exit(1);
}

static _Noreturn void child_main(const struct slot *slot, struct child *child, pid_t parent, const json_t *task)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    prctl(PR_SET_NAME, "microflow-task");
    closefrom(3);
    /* Slurm sends USR1 to every process of a step, but it is meant for the ranks. */
    signal(SIGUSR1, SIG_IGN);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    alloc_set_handler(report_no_memory, child->report);
    slot->perform(task, child->report);
    _exit(0);
}

static void send_done(struct slot *slot, struct child *child)
{
    const struct task_report *report = child->report;
    child->pid = 0;
    channel_send(slot->socket, json_pack("{ss sb si so sb sf}", "event", "done", "side", child == &slot->side, "status",
                                         report->outcome.status, "reason", json_text(report->outcome.reason), "damaged",
                                         report->damaged, "seconds", child->seconds));
}

static void start(struct slot *slot, struct child *child, const json_t *order)
{
    *child->report = (struct task_report){0};
    *child = (struct child){.report = child->report,
                            .timeout_seconds = (double)json_get_integer(order, "timeout_seconds", INT64_MAX)};
    pid_t parent = getpid();
    child->pid = fork();
    if (child->pid == 0)
        child_main(slot, child, parent, json_object_get(order, "task"));
    if (child->pid > 0) {
        setpgid(child->pid, child->pid);
        return;
    }
    outcome_set(&child->report->outcome, STATUS_CRASHED, "cannot start a process: %s", strerror(errno));
    send_done(slot, child);
}

/* Kills the group before it reaps the leader, so that the group's number cannot have been reused. */
static int end_group(const struct child *child)
{
    int status = 0;
    kill(-child->pid, SIGKILL);
    waitpid(child->pid, &status, 0);
    return status;
}

static void explain_exit(struct outcome *outcome, int status)
{
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (!number)
        outcome_set(outcome, STATUS_CRASHED, "the task exited with status %d", WEXITSTATUS(status));
    else
        outcome_set(outcome, number == SIGTERM || number == SIGINT ? STATUS_INTERRUPTED : STATUS_CRASHED,
                    "the task ended on signal %d (%s)%s", number, strsignal(number),
                    number == SIGKILL ? "; the host may have run out of memory" : "");
}

static void supervise(struct slot *slot, struct child *child, double elapsed_seconds)
{
    siginfo_t ended = {0};
    if (!child->pid)
        return;
    child->seconds += child->paused ? 0 : elapsed_seconds;
    waitid(P_PID, (id_t)child->pid, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (!ended.si_pid && child->seconds <= child->timeout_seconds)
        return;
    int status = end_group(child);
    struct outcome *outcome = &child->report->outcome;
    if (outcome->status == STATUS_PENDING && ended.si_pid)
        explain_exit(outcome, status);
    else if (outcome->status == STATUS_PENDING)
        outcome_set(outcome, STATUS_TIMEOUT, "still running after %.0f s", child->timeout_seconds);
    send_done(slot, child);
}

static void watch_partitions(struct slot *slot)
{
    if (!slot->main.pid || !slot->watched)
        return;
    int64_t before = slot->sealed;
    while (compile_partition_state(slot->watched, (uint64_t)slot->sealed) != PARTITION_ABSENT)
        slot->sealed++;
    bool pause = slot->sealed >= slot->allowed || slot->side.pid;
    if (pause != slot->main.paused)
        kill(-slot->main.pid, pause ? SIGSTOP : SIGCONT);
    slot->main.paused = pause;
    if (slot->sealed > before)
        channel_send(slot->socket, json_pack("{ss sI}", "event", "sealed", "count", (json_int_t)slot->sealed));
}

static void obey(struct slot *slot, const json_t *order)
{
    const char *name = json_get_text(order, "order", ""), *watch = json_get_text(order, "watch", NULL);
    slot->allowed = json_get_integer(order, "allowed", slot->allowed);
    if (!strcmp(name, "start")) {
        free(slot->watched);
        slot->watched = watch ? xstrdup(watch) : NULL;
        slot->sealed = 0;
        start(slot, &slot->main, order);
    } else if (!strcmp(name, "side")) {
        start(slot, &slot->side, order);
    } else if (!strcmp(name, "cancel") && slot->main.pid) {
        end_group(&slot->main);
        outcome_set(&slot->main.report->outcome, STATUS_INTERRUPTED, "the task was cancelled");
        send_done(slot, &slot->main);
    }
}

static void serve(struct slot *slot, int child_signals)
{
    for (double then = stopwatch_seconds();;) {
        struct pollfd waits[] = {{slot->socket, POLLIN, 0}, {child_signals, POLLIN, 0}};
        bool busy = slot->main.pid || slot->side.pid;
        poll(waits, COUNT_OF(waits), !busy ? -1 : slot->watched ? WATCH_MILLISECONDS : TIMEOUT_MILLISECONDS);
        struct signalfd_siginfo signal_seen;
        if (waits[1].revents && read(child_signals, &signal_seen, sizeof signal_seen) < 0)
            return;
        double now = stopwatch_seconds();
        supervise(slot, &slot->side, now - then);
        supervise(slot, &slot->main, now - then);
        then = now;
        if (waits[0].revents) {
            json_t *order = channel_receive(slot->socket);
            if (!order)
                return;
            obey(slot, order);
            json_decref(order);
        }
        watch_partitions(slot);
    }
}

void slot_main(int socket, task_function *perform)
{
    /* Out of the rank's process group, a slot outlives a KILL of that group just long enough to clean up. */
    setsid();
    prctl(PR_SET_NAME, "microflow-slot");
    close_descriptors(socket);
    int null = open("/dev/null", O_RDWR);
    dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
    drop_launcher_variables();

    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &children, NULL);
    int child_signals = signalfd(-1, &children, 0);
    struct task_report *reports =
        mmap(NULL, 2 * sizeof *reports, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (child_signals < 0 || reports == MAP_FAILED)
        _exit(1);

    struct slot slot = {socket, perform, .main.report = &reports[0], .side.report = &reports[1]};
    struct host_name name = host_name();
    channel_send(socket, json_pack("{ss so sI}", "event", "hello", "host", json_text(name.text), "memory_mib",
                                   (json_int_t)host_memory_mib()));
    serve(&slot, child_signals);
    if (slot.main.pid)
        end_group(&slot.main);
    if (slot.side.pid)
        end_group(&slot.side);
    _exit(0);
}
