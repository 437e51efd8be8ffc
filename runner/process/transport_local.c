#include "common/alloc.h"
#include "runner/process/channel.h"
#include "runner/process/transport.h"
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct local {
    struct transport transport;
    struct pollfd *sockets; /* -1 once the slot is gone */
    pid_t *pids;
    int turn;
};

static void local_send(struct transport *transport, int slot, json_t *message)
{
    channel_send(((struct local *)transport)->sockets[slot].fd, message);
}

static json_t *local_receive(struct transport *transport, int *slot, int microseconds)
{
    struct local *local = (struct local *)transport;
    struct timespec wait = {microseconds / 1000000, microseconds % 1000000 * 1000L};
    if (ppoll(local->sockets, (nfds_t)transport->slot_count, &wait, NULL) <= 0)
        return NULL;
    do
        *slot = local->turn = (local->turn + 1) % transport->slot_count;
    while (!local->sockets[*slot].revents);
    json_t *message = channel_receive(local->sockets[*slot].fd);
    if (message)
        return message;
    close(local->sockets[*slot].fd);
    local->sockets[*slot].fd = -1;
    return json_pack("{ss}", "event", "stop");
}

static void local_close(struct transport *transport)
{
    struct local *local = (struct local *)transport;
    for (int i = 0; i < transport->slot_count; i++)
        if (local->sockets[i].fd >= 0)
            close(local->sockets[i].fd);
    for (int i = 0; i < transport->slot_count; i++)
        waitpid(local->pids[i], NULL, 0);
    free(local->sockets);
    free(local->pids);
    free(local);
}

static bool add_slot(struct local *local, task_function *perform, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_system(err, ERROR_IO, errno, "cannot start slot %d", local->transport.slot_count + 1);
    pid_t pid = fork();
    if (pid == 0)
        slot_main(ends[1], perform);
    int number = errno;
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return error_system(err, ERROR_IO, number, "cannot start slot %d", local->transport.slot_count + 1);
    }
    local->pids[local->transport.slot_count] = pid;
    local->sockets[local->transport.slot_count++] = (struct pollfd){ends[0], POLLIN, 0};
    return true;
}

struct transport *transport_open_local(int slots, task_function *perform, struct error *err)
{
    struct local *local = xmalloc(sizeof *local);
    *local = (struct local){
        .transport = {.leader = true, .send = local_send, .receive = local_receive, .close = local_close},
        .sockets = xcalloc((size_t)slots, sizeof *local->sockets),
        .pids = xcalloc((size_t)slots, sizeof *local->pids),
    };
    while (local->transport.slot_count < slots) {
        if (!add_slot(local, perform, err)) {
            local_close(&local->transport);
            return NULL;
        }
    }
    return &local->transport;
}
