#include "runner/process/slot.h"
#include "common/alloc.h"
#include "compiler/compile.h"
#include "runner/process/channel.h"
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { WATCH_MILLISECONDS = 20, IDLE_MILLISECONDS = 250 };

struct slot {
    struct channel channel;
    atomic_bool *heartbeat;
    task_function *perform;
    double stall_seconds;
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

static void tell(struct slot *slot, const struct child *child, struct event *event)
{
    event->side = child == &slot->side;
    channel_send(&slot->channel, event_encode(event));
}

static void start(struct slot *slot, struct child *child, const struct order *order)
{
    struct event event;
    if (child_start(child, slot->perform, order, &event))
        tell(slot, child, &event);
}

static void supervise(struct slot *slot, struct child *child, double elapsed_seconds)
{
    struct event event;
    if (child_supervise(child, elapsed_seconds, slot->stall_seconds, &event))
        tell(slot, child, &event);
}

static void watch_partitions(struct slot *slot)
{
    if (!slot->main.pid || !slot->watched)
        return;
    int64_t before = slot->sealed;
    while (compile_partition_state(slot->watched, (uint64_t)slot->sealed) != PARTITION_ABSENT)
        slot->sealed++;
    child_set_paused(&slot->main, slot->sealed >= slot->allowed || slot->side.pid);
    if (slot->sealed > before)
        tell(slot, &slot->main, &(struct event){.kind = EVENT_SEALED, .sealed = slot->sealed});
}

static void obey(struct slot *slot, const struct order *order)
{
    struct event event;
    switch (order->kind) {
    case ORDER_START:
        free(slot->watched);
        slot->watched = order->watched ? xstrdup(order->watched) : NULL;
        slot->sealed = 0;
        slot->allowed = order->allowed;
        start(slot, &slot->main, order);
        break;
    case ORDER_SIDE:
        start(slot, &slot->side, order);
        break;
    case ORDER_ALLOW:
        slot->allowed = order->allowed;
        break;
    case ORDER_CANCEL:
        if (child_cancel(&slot->main, &event))
            tell(slot, &slot->main, &event);
        break;
    }
}

static int wait_milliseconds(const struct slot *slot)
{
    if (!slot->main.pid && !slot->side.pid)
        return IDLE_MILLISECONDS;
    return slot->watched ? WATCH_MILLISECONDS : AWAKE_TICK_MILLISECONDS;
}

static void serve(struct slot *slot, int child_signals)
{
    for (struct awake_clock clock = {0};;) {
        atomic_store(slot->heartbeat, true);
        struct pollfd waits[] = {channel_pollfd(&slot->channel), {child_signals, POLLIN, 0}};
        poll(waits, COUNT_OF(waits), wait_milliseconds(slot));
        struct signalfd_siginfo signal_seen;
        if (waits[1].revents && read(child_signals, &signal_seen, sizeof signal_seen) < 0)
            return;
        double elapsed_seconds = awake_clock_tick(&clock);
        supervise(slot, &slot->side, elapsed_seconds);
        supervise(slot, &slot->main, elapsed_seconds);
        /* Orders that are left when the rank has gone must not start a task. */
        if (waits[0].revents & POLLHUP || (waits[0].revents && !channel_transfer(&slot->channel)))
            return;
        for (char *text; (text = channel_take(&slot->channel));) {
            struct order order = order_decode(text);
            obey(slot, &order);
            order_release(&order);
        }
        watch_partitions(slot);
    }
}

void slot_main(int socket, atomic_bool *heartbeat, task_function *perform, double stall_seconds)
{
    /* Out of the rank's process group, a slot outlives a KILL of that group just long enough to clean up. It must do so
     * even if it has been stopped. */
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGCONT);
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

    struct slot slot = {{.socket = socket},        heartbeat, perform, stall_seconds, .main.report = &reports[0],
                        .side.report = &reports[1]};
    struct event event = {.kind = EVENT_HELLO, .host = host_name(), .memory_mib = host_memory_mib()};
    tell(&slot, &slot.main, &event);
    serve(&slot, child_signals);
    child_cancel(&slot.main, &event);
    child_cancel(&slot.side, &event);
    _exit(0);
}
