#include "runner/process/mailbox.h"
#include "common/alloc.h"
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

struct transfer {
    struct mail mail;
    MPI_Request request;
};

struct mailbox {
    struct transfer *sends;
    size_t send_count, send_capacity;
    struct transfer arriving; /* one at a time, which keeps the order; its text is null when there is none */
};

struct mailbox *mailbox_create(void)
{
    return xcalloc(1, sizeof(struct mailbox));
}

void mailbox_destroy(struct mailbox *mailbox)
{
    free(mailbox->sends);
    free(mailbox->arriving.mail.text);
    free(mailbox);
}

static bool is_complete(struct transfer *transfer)
{
    int complete;
    MPI_Test(&transfer->request, &complete, MPI_STATUS_IGNORE);
    return complete;
}

void mailbox_send(struct mailbox *mailbox, struct mail mail)
{
    ARRAY_RESERVE(mailbox->sends, mailbox->send_capacity, mailbox->send_count + 1);
    struct transfer *send = &mailbox->sends[mailbox->send_count++];
    send->mail = mail;
    MPI_Isend(mail.text, (int)strlen(mail.text), MPI_CHAR, mail.rank, mail.tag, MPI_COMM_WORLD, &send->request);
}

/* Testing an incomplete send polls the network, so the first one found ends the round and goes to the back of the line.
 */
static void reap_sends(struct mailbox *mailbox)
{
    while (mailbox->send_count) {
        struct transfer *last = &mailbox->sends[mailbox->send_count - 1];
        if (!is_complete(last)) {
            struct transfer waiting = *last;
            memmove(mailbox->sends + 1, mailbox->sends, (mailbox->send_count - 1) * sizeof waiting);
            mailbox->sends[0] = waiting;
            return;
        }
        free(last->mail.text);
        mailbox->send_count--;
    }
}

static bool begin_arrival(struct transfer *arriving)
{
    /* Open MPI's first probe only moves a message in; the second sees it. */
    MPI_Status status;
    int found = 0, bytes;
    for (int probe = 0; probe < 2 && !found; probe++)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &status);
    if (!found)
        return false;
    MPI_Get_count(&status, MPI_CHAR, &bytes);
    arriving->mail = (struct mail){status.MPI_SOURCE, status.MPI_TAG, xcalloc((size_t)bytes + 1, 1)};
    MPI_Irecv(arriving->mail.text, bytes, MPI_CHAR, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD,
              &arriving->request);
    return true;
}

bool mailbox_receive(struct mailbox *mailbox, struct mail *mail)
{
    reap_sends(mailbox);
    struct transfer *arriving = &mailbox->arriving;
    if ((!arriving->mail.text && !begin_arrival(arriving)) || !is_complete(arriving))
        return false;
    *mail = arriving->mail;
    arriving->mail.text = NULL;
    return true;
}

bool mailbox_is_sending(const struct mailbox *mailbox)
{
    return mailbox->send_count;
}
