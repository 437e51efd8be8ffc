/* The recorder's end of the channel. Translated code writes a block's run straight at the ring's cursor: first the
 * header, then each address, and at the block's end a zero after them and the new cursor. So the word at the cursor is
 * zero unless a block is under way. */
#ifndef RECORDER_STREAM_H
#define RECORDER_STREAM_H

#include "recorder/core.h"
#include "recorder/protocol.h"

/* What may be written once the cursor has been found to be within its limit. */
enum { STREAM_ROOM_WORDS = 8192 };

extern struct channel *channel;
/* A process that does not send may just add to this. */
extern uint64_t stream_unsent_instructions;

/* Maps the channel, and returns the descriptor's new number. */
Int stream_open(Int descriptor);
/* Begins an image, whose messages are either sent, or counted for `process` and dropped. */
void stream_begin(struct channel_process *process, Bool sends);
Bool stream_sends(void);

/* A message is a reservation, which gives the place of its payload, and then a commit. */
void *stream_reserve(void);
void stream_commit(enum message_kind kind, UInt number, SizeT payload_bytes);
void stream_send(enum message_kind kind, UInt number, const uint64_t *payload, UInt words);
/* Ends the block that is under way, if there is one, before the instruction at `pc`. */
void stream_cut_block(Addr pc);

/* Hands over what has been written, and moves to another chunk. */
void stream_flush(void);
/* The same, and waits until all has been read. */
void stream_synchronize(void);

#endif
