/* Texts over a local stream socket. Nothing here waits, so a stopped process cannot hold up the one at the other end.
 */
#ifndef RUNNER_PROCESS_CHANNEL_H
#define RUNNER_PROCESS_CHANNEL_H

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>

struct channel_buffer {
    char *data;
    size_t bytes, capacity;
};

struct channel {
    int socket; /* -1 once it is closed */
    struct channel_buffer unsent, received;
};

/* Takes the text. */
void channel_send(struct channel *channel, char *text);
/* What to poll for before channel_transfer. */
struct pollfd channel_pollfd(const struct channel *channel);
/* Moves the bytes that can move without waiting. False once the other end is gone. */
bool channel_transfer(struct channel *channel);
/* The next text that has arrived whole, or null. The caller frees it. */
char *channel_take(struct channel *channel);
void channel_close(struct channel *channel);

#endif
