#include "runner/process/channel.h"
#include "common/alloc.h"
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

static bool move_bytes(int socket, void *data, size_t bytes, bool sending)
{
    for (size_t done = 0; done < bytes;) {
        char *at = (char *)data + done;
        ssize_t moved = sending ? send(socket, at, bytes - done, MSG_NOSIGNAL) : recv(socket, at, bytes - done, 0);
        if (moved == 0 || (moved < 0 && errno != EINTR))
            return false;
        done += moved > 0 ? (size_t)moved : 0;
    }
    return true;
}

bool channel_send(int socket, json_t *message)
{
    char *text = json_dumps(message, JSON_COMPACT);
    assert(text);
    size_t bytes = strlen(text);
    bool sent = move_bytes(socket, &bytes, sizeof bytes, true) && move_bytes(socket, text, bytes, true);
    free(text);
    json_decref(message);
    return sent;
}

json_t *channel_receive(int socket)
{
    size_t bytes;
    if (!move_bytes(socket, &bytes, sizeof bytes, false))
        return NULL;
    char *text = xmalloc(bytes);
    json_t *message = move_bytes(socket, text, bytes, false) ? json_loadb(text, bytes, 0, NULL) : NULL;
    free(text);
    return message;
}
