/* Texts between MPI ranks. Nothing here waits, as MPI_Send and MPI_Recv would for a rank that is stopped. */
#ifndef RUNNER_PROCESS_MAILBOX_H
#define RUNNER_PROCESS_MAILBOX_H

#include <stdbool.h>

struct mail {
    int rank, tag;
    char *text;
};

struct mailbox;

struct mailbox *mailbox_create(void);
/* Only once every send is complete. */
void mailbox_destroy(struct mailbox *mailbox);

/* Takes the text. */
void mailbox_send(struct mailbox *mailbox, struct mail mail);
/* False if nothing has arrived. The caller frees the text. Sends advance during these calls. */
bool mailbox_receive(struct mailbox *mailbox, struct mail *mail);
bool mailbox_is_sending(const struct mailbox *mailbox);

#endif
