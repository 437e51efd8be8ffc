/* Each text ends with its NUL. */
#include "runner/process/channel.h"
#include "common/alloc.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 16384 };

static void append(struct channel_buffer *buffer, const char *data, size_t bytes)
{
    ARRAY_RESERVE(buffer->data, buffer->capacity, buffer->bytes + bytes);
    memcpy(buffer->data + buffer->bytes, data, bytes);
    buffer->bytes += bytes;
}

static void consume(struct channel_buffer *buffer, size_t bytes)
{
    buffer->bytes -= bytes;
    memmove(buffer->data, buffer->data + bytes, buffer->bytes);
}

static void flush(struct channel *channel)
{
    struct channel_buffer *unsent = &channel->unsent;
    ssize_t sent = unsent->bytes ? send(channel->socket, unsent->data, unsent->bytes, MSG_NOSIGNAL | MSG_DONTWAIT) : 0;
    if (sent > 0)
        consume(unsent, (size_t)sent);
}

void channel_send(struct channel *channel, char *text)
{
    if (channel->socket >= 0)
        append(&channel->unsent, text, strlen(text) + 1);
    free(text);
    flush(channel);
}

struct pollfd channel_pollfd(const struct channel *channel)
{
    return (struct pollfd){channel->socket, channel->unsent.bytes ? POLLIN | POLLOUT : POLLIN, 0};
}

bool channel_transfer(struct channel *channel)
{
    flush(channel);
    char data[READ_BYTES];
    ssize_t bytes = recv(channel->socket, data, sizeof data, MSG_DONTWAIT);
    if (bytes > 0)
        append(&channel->received, data, (size_t)bytes);
    return bytes > 0 || (bytes < 0 && errno == EAGAIN);
}

char *channel_take(struct channel *channel)
{
    struct channel_buffer *received = &channel->received;
    if (!received->bytes || !memchr(received->data, '\0', received->bytes))
        return NULL;
    char *text = xstrdup(received->data);
    consume(received, strlen(text) + 1);
    return text;
}

void channel_close(struct channel *channel)
{
    if (channel->socket >= 0)
        close(channel->socket);
    free(channel->unsent.data);
    free(channel->received.data);
    *channel = (struct channel){.socket = -1};
}
