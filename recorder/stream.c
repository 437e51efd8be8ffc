#include "recorder/stream.h"

/* Waking the reader costs more than it takes to fill a chunk, so each side lets the other get several ahead. */
enum { CHUNKS_A_WAKE = 4, CHUNKS_FREE_AFTER_WAIT = CHANNEL_CHUNKS / 2 };

struct channel *channel;
uint64_t stream_unsent_instructions;

static struct {
    Int descriptor;
    Bool sends;
    struct channel_process *process;
    uint64_t *chunk;
} stream;

static void map_over(void *place, SizeT bytes, Bool shared)
{
    UWord flags = VKI_MAP_FIXED | (shared ? VKI_MAP_SHARED : VKI_MAP_PRIVATE | VKI_MAP_ANONYMOUS);
    Word result = core_syscall(__NR_mmap, (UWord)place, bytes, VKI_PROT_READ | VKI_PROT_WRITE, flags,
                               shared ? (UWord)stream.descriptor : ~0UL, shared ? (UWord)place - (UWord)channel : 0);
    if (result != (Word)place)
        VG_(out_of_memory_NORETURN)("the recorder's channel", bytes);
}

Int stream_open(Int descriptor)
{
    stream.descriptor = VG_(safe_fd)(descriptor);
    channel = VG_(am_shadow_alloc)(sizeof *channel);
    if (!channel)
        VG_(out_of_memory_NORETURN)("the recorder's channel", sizeof *channel);
    map_over(channel, sizeof *channel, True);
    if (channel->magic != CHANNEL_MAGIC) {
        VG_(fmsg)("the recorder belongs to another version of Microflow\n");
        VG_(exit)(1);
    }
    return stream.descriptor;
}

static uint64_t *cursor(void)
{
    return (uint64_t *)channel->ring.cursor;
}

static void move_cursor(uint64_t *place)
{
    *place = 0;
    atomic_signal_fence(memory_order_release);
    channel->ring.cursor = (Addr)place;
}

static void enter_chunk(void)
{
    stream.chunk = channel->ring.chunks[stream.sends ? channel->published % CHANNEL_CHUNKS : 0];
    channel->ring.limit = (Addr)(stream.chunk + CHUNK_WORDS - STREAM_ROOM_WORDS);
    move_cursor(stream.chunk);
}

static Bool reader_is_gone(void)
{
    enum { WRITE_LOCK = 1, UNLOCKED = 2 };
    struct {
        Short type, whence;
        Long start, bytes;
        Int owner;
    } lock = {.type = WRITE_LOCK};
    core_syscall(__NR_fcntl, (UWord)stream.descriptor, VKI_F_GETLK, (UWord)&lock, 0, 0, 0);
    return channel->closed || lock.type == UNLOCKED;
}

static void wake_reader(void)
{
    core_syscall(__NR_futex, (UWord)&channel->published, VKI_FUTEX_WAKE, 1, 0, 0, 0);
}

/* Waits until no more than `backlog` chunks are unread. With no reader, the program runs on unrecorded. */
static void await_reader(UInt backlog)
{
    channel->awaited = channel->published - backlog;
    wake_reader();
    for (UInt consumed; channel->published - (consumed = channel->consumed) > backlog;) {
        if (reader_is_gone()) {
            stream_begin(stream.process, False);
            return;
        }
        struct vki_timespec patience = {.tv_nsec = 100000000};
        core_syscall(__NR_futex, (UWord)&channel->consumed, VKI_FUTEX_WAIT, consumed, (UWord)&patience, 0, 0);
    }
}

void stream_begin(struct channel_process *process, Bool sends)
{
    stream.process = process;
    stream_unsent_instructions = 0;
    stream.sends = sends && !reader_is_gone();
    map_over(&channel->ring, sizeof channel->ring, stream.sends);
    channel->ring.cursor = 0;
    atomic_signal_fence(memory_order_release);
    channel->ring.chunks_address = (Addr)channel->ring.chunks;
    enter_chunk();
    stream_send(MESSAGE_IMAGE, 0, NULL, 0);
}

Bool stream_sends(void)
{
    return stream.sends;
}

static void count_chunk(void)
{
    uint64_t instructions = stream_unsent_instructions;
    stream_unsent_instructions = 0;
    for (const uint64_t *word = stream.chunk, *end = cursor(); word < end; word += 1 + MESSAGE_WORDS(*word))
        instructions += MESSAGE_INSTRUCTIONS(*word);
    stream.process->instructions += instructions;
}

static void publish_chunk(void)
{
    channel->chunk_words[channel->published % CHANNEL_CHUNKS] = (uint32_t)(cursor() - stream.chunk);
    UInt published = ++channel->published;
    if (published - channel->consumed == CHANNEL_CHUNKS)
        await_reader(CHANNEL_CHUNKS - CHUNKS_FREE_AFTER_WAIT);
    else if (published % CHUNKS_A_WAKE == 0)
        wake_reader();
}

void stream_flush(void)
{
    if (stream.sends)
        publish_chunk();
    else
        count_chunk();
    enter_chunk();
}

void stream_synchronize(void)
{
    stream_flush();
    if (stream.sends)
        await_reader(0);
}

void *stream_reserve(void)
{
    if (channel->ring.cursor > channel->ring.limit)
        stream_flush();
    return cursor() + 1;
}

void stream_commit(enum message_kind kind, UInt number, SizeT payload_bytes)
{
    SizeT words = (payload_bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    tl_assert(words + 2 <= STREAM_ROOM_WORDS);
    *cursor() = MESSAGE_HEADER(kind, 0, words, number);
    move_cursor(cursor() + 1 + words);
}

void stream_send(enum message_kind kind, UInt number, const uint64_t *payload, UInt words)
{
    uint64_t *place = stream_reserve();
    for (UInt i = 0; i < words; i++)
        place[i] = payload[i];
    stream_commit(kind, number, words * sizeof *payload);
}

void stream_cut_block(Addr pc)
{
    uint64_t header = *cursor();
    if (!header)
        return;
    cursor()[1 + MESSAGE_WORDS(header)] = pc;
    stream_commit(MESSAGE_FAULT, MESSAGE_NUMBER(header), (MESSAGE_WORDS(header) + 1) * sizeof header);
}
