/* Each rank has local slots and relays between them and rank 0. A message's tag is the slot's number on its rank. */
#include "common/alloc.h"
#include "runner/process/host.h"
#include "runner/process/transport.h"
#include <assert.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

/* A blocking MPI receive spins, so ranks probe and sleep; briefly at first, as one message often follows another. */
enum { SHORTEST_NAP_MICROSECONDS = 200, LONGEST_NAP_MICROSECONDS = 10000 };

struct ranks {
    struct transport transport, *local;
    int count, nap_microseconds;
};

static void send_to_rank(int rank, int tag, json_t *message)
{
    char *text = json_dumps(message, JSON_COMPACT);
    assert(text);
    MPI_Send(text, (int)strlen(text), MPI_CHAR, rank, tag, MPI_COMM_WORLD);
    free(text);
    json_decref(message);
}

static json_t *receive_from_rank(MPI_Status *status)
{
    /* Open MPI's first probe only moves a message in; the second sees it. */
    int found = 0, bytes;
    for (int probe = 0; probe < 2 && !found; probe++)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, status);
    if (!found)
        return NULL;
    MPI_Get_count(status, MPI_CHAR, &bytes);
    char *text = xmalloc((size_t)bytes);
    MPI_Recv(text, bytes, MPI_CHAR, status->MPI_SOURCE, status->MPI_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    json_t *message = json_loadb(text, (size_t)bytes, 0, NULL);
    free(text);
    return message;
}

/* One message, or one nap. `*rank` is -1 for a message from one of this rank's own slots. */
static json_t *receive_any(struct ranks *ranks, int *rank, int *slot, int most_microseconds)
{
    MPI_Status status;
    json_t *message = ranks->local->receive(ranks->local, slot, 0);
    *rank = -1;
    if (!message && (message = receive_from_rank(&status))) {
        *rank = status.MPI_SOURCE;
        *slot = status.MPI_TAG;
    }
    int nap = ranks->nap_microseconds;
    if (!message && most_microseconds)
        message = ranks->local->receive(ranks->local, slot, nap < most_microseconds ? nap : most_microseconds);
    nap += nap / 2;
    ranks->nap_microseconds = message                          ? SHORTEST_NAP_MICROSECONDS
                              : nap < LONGEST_NAP_MICROSECONDS ? nap
                                                               : LONGEST_NAP_MICROSECONDS;
    return message;
}

static void mpi_send(struct transport *transport, int slot, json_t *message)
{
    struct transport *local = ((struct ranks *)transport)->local;
    if (slot < local->slot_count)
        local->send(local, slot, message);
    else
        send_to_rank(slot / local->slot_count, slot % local->slot_count, message);
}

static json_t *mpi_receive(struct transport *transport, int *slot, int microseconds)
{
    struct ranks *ranks = (struct ranks *)transport;
    int rank;
    json_t *message = receive_any(ranks, &rank, slot, microseconds);
    if (message && rank > 0)
        *slot += rank * ranks->local->slot_count;
    return message;
}

static void relay(struct ranks *ranks)
{
    for (bool told = false;;) {
        if (!told && (told = host_stop_requested()))
            send_to_rank(0, 0, json_pack("{ss}", "event", "stop"));
        int rank, slot;
        json_t *message = receive_any(ranks, &rank, &slot, LONGEST_NAP_MICROSECONDS);
        if (message && !json_object_size(message)) {
            json_decref(message);
            return;
        }
        if (message && rank < 0)
            send_to_rank(0, slot, message);
        else if (message)
            ranks->local->send(ranks->local, slot, message);
    }
}

/* An empty message ends a rank, which echoes it; so no message is left unreceived at MPI_Finalize. */
static void dismiss(struct ranks *ranks)
{
    for (int rank = 1; rank < ranks->count; rank++)
        send_to_rank(rank, 0, json_object());
    for (int left = ranks->count - 1, rank, slot; left;) {
        json_t *message = receive_any(ranks, &rank, &slot, LONGEST_NAP_MICROSECONDS);
        left -= message && !json_object_size(message);
        json_decref(message);
    }
}

static void mpi_close(struct transport *transport)
{
    struct ranks *ranks = (struct ranks *)transport;
    if (transport->leader)
        dismiss(ranks);
    else
        relay(ranks);
    ranks->local->close(ranks->local);
    if (!transport->leader)
        send_to_rank(0, 0, json_object());
    MPI_Finalize();
    free(ranks);
}

bool transport_has_launcher(void)
{
    return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || getenv("PMI_RANK");
}

struct transport *transport_open_mpi(int slots_per_rank, task_function *perform, struct error *err)
{
    struct transport *local = transport_open_local(slots_per_rank, perform, err);
    if (!local)
        return NULL;
    int rank, count, provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    struct ranks *ranks = xmalloc(sizeof *ranks);
    *ranks = (struct ranks){
        .transport = {count * slots_per_rank, rank == 0, mpi_send, mpi_receive, mpi_close},
        .local = local,
        .count = count,
        .nap_microseconds = SHORTEST_NAP_MICROSECONDS,
    };
    return &ranks->transport;
}
