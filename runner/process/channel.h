/* JSON messages over a local stream socket. */
#ifndef RUNNER_PROCESS_CHANNEL_H
#define RUNNER_PROCESS_CHANNEL_H

#include "common/json.h"

/* Takes the message. False once the other end is gone. */
bool channel_send(int socket, json_t *message);
/* Waits for one whole message. Null once the other end is gone. */
json_t *channel_receive(int socket);

#endif
