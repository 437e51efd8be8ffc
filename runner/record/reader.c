#include "runner/record/reader.h"
#include "common/alloc.h"
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { WAIT_NANOSECONDS = 10000000 };

static int create_file(void)
{
    int first = memfd_create("microflow-channel", MFD_CLOEXEC);
    if (first < 0)
        return first;
    int descriptor = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(first);
    return descriptor;
}

bool channel_reader_open(struct channel_reader *reader, uint32_t process, const char *name, struct error *err)
{
    int descriptor = create_file();
    struct flock lock = {.l_type = F_WRLCK};
    struct channel *channel = MAP_FAILED;
    if (descriptor >= 0 && ftruncate(descriptor, sizeof *channel) == 0 && fcntl(descriptor, F_SETFL, O_APPEND) == 0 &&
        fcntl(descriptor, F_SETLK, &lock) == 0)
        channel = mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (channel == MAP_FAILED) {
        error_format(err, ERROR_IO, errno, "cannot share a file of %zu MiB in memory with the recorder",
                     (sizeof *channel >> 20) + 1);
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    channel->magic = CHANNEL_MAGIC;
    channel->chosen = process;
    snprintf(channel->wanted_name, sizeof channel->wanted_name, "%s", name ? name : "");
    *reader = (struct channel_reader){.channel = channel, .descriptor = descriptor};
    return true;
}

static void wake_recorder(const struct channel_reader *reader)
{
    syscall(SYS_futex, &reader->channel->consumed, FUTEX_WAKE, 1, NULL, NULL, 0);
}

void channel_reader_stop(const struct channel_reader *reader)
{
    reader->channel->closed = true;
    wake_recorder(reader);
}

void channel_reader_close(struct channel_reader *reader)
{
    channel_reader_stop(reader);
    munmap(reader->channel, sizeof *reader->channel);
    close(reader->descriptor);
}

/* The program can write to the channel by mistake, so nothing in it is trusted. */
static struct channel_chunk current_chunk(const struct channel_reader *reader, uint64_t words)
{
    return (struct channel_chunk){reader->channel->ring.chunks[reader->consumed % CHANNEL_CHUNKS],
                                  words <= CHUNK_WORDS ? words : 0};
}

bool channel_reader_peek(const struct channel_reader *reader, struct channel_chunk *chunk)
{
    if (reader->channel->published == reader->consumed)
        return false;
    *chunk = current_chunk(reader, reader->channel->chunk_words[reader->consumed % CHANNEL_CHUNKS]);
    return true;
}

void channel_reader_release(struct channel_reader *reader)
{
    reader->channel->consumed = ++reader->consumed;
    if (reader->channel->awaited == reader->consumed)
        wake_recorder(reader);
}

void channel_reader_wait(const struct channel_reader *reader)
{
    struct timespec patience = {.tv_nsec = WAIT_NANOSECONDS};
    syscall(SYS_futex, &reader->channel->published, FUTEX_WAIT, reader->consumed, &patience, NULL, 0);
}

/* A cursor in any other chunk is that of a recorder that ended between two chunks. */
struct channel_chunk channel_reader_rest(const struct channel_reader *reader)
{
    const struct channel_ring *ring = &reader->channel->ring;
    uint64_t start = ring->chunks_address + reader->consumed % CHANNEL_CHUNKS * sizeof *ring->chunks;
    uint64_t words = (ring->cursor - start) / sizeof(uint64_t);
    struct channel_chunk rest = current_chunk(reader, ring->cursor ? words : 0);
    rest.words = memcpy(xcalloc(rest.count + 1, sizeof *rest.words), rest.words, rest.count * sizeof *rest.words);
    /* A recorder that still runs may have opened its last message again, and be changing its length. */
    size_t whole = 0;
    while (whole < rest.count && MESSAGE_WORDS(rest.words[whole]) < rest.count - whole)
        whole += 1 + MESSAGE_WORDS(rest.words[whole]);
    rest.count = whole;
    return rest;
}

void channel_reader_messages(const struct channel_reader *reader, char *text, size_t bytes)
{
    ssize_t count = pread(reader->descriptor, text, bytes - 1, sizeof *reader->channel);
    char *end = text;
    for (ssize_t i = 0; i < count; i++) {
        bool is_visible = isgraph((unsigned char)text[i]);
        if (is_visible || (end > text && end[-1] != ' '))
            *end++ = is_visible ? text[i] : ' ';
    }
    end -= end > text && end[-1] == ' ';
    *end = '\0';
}
