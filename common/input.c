#include "common/input.h"

#include "common/alloc.h"
#include "common/decompress.h"
#include "common/number.h"
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FILE_BYTES = 1 << 16, DATA_BYTES = 2 * INPUT_PEEK_BYTES, TAR_MAGIC_OFFSET = 257 };

struct input {
    char *path;
    int descriptor;
    const struct decompress_format *format; /* null for raw data */
    void *decoder;                          /* null between streams */
    struct decompress_buffers buffers;      /* `out` is the end of the decoded data */
    uint8_t *next;                          /* the first byte that is not consumed */
    uint64_t line_number;
    bool ended;   /* nothing more will be decoded */
    bool failed;  /* because of `error` */
    bool reached; /* and the caller has asked for more than there is */
    struct error error;
    uint8_t file[FILE_BYTES];
    uint8_t data[DATA_BYTES + 1]; /* with room to terminate a last line */
};

static void fail(struct input *input)
{
    input->ended = input->failed = true;
}

/* False at the file's end, and on an error. */
static bool read_file(struct input *input)
{
    size_t bytes = 0;
    while (bytes < FILE_BYTES && !input->failed) {
        ssize_t got = read(input->descriptor, input->file + bytes, FILE_BYTES - bytes);
        if (got == 0)
            break;
        if (got > 0) {
            bytes += (size_t)got;
        } else if (errno != EINTR) {
            error_format(&input->error, errno == EISDIR ? ERROR_INPUT : ERROR_IO, errno, "cannot read %s", input->path);
            fail(input);
        }
    }
    input->buffers.in = input->file;
    input->buffers.in_end = input->file + bytes;
    return bytes > 0;
}

static void copy_raw(struct decompress_buffers *buffers)
{
    size_t bytes = min_u64((size_t)(buffers->in_end - buffers->in), (size_t)(buffers->out_end - buffers->out));
    memcpy(buffers->out, buffers->in, bytes);
    buffers->in += bytes;
    buffers->out += bytes;
}

static void decode(struct input *input, bool file_ended)
{
    struct decompress_buffers *buffers = &input->buffers;
    if (!input->decoder) {
        /* Zeros may pad the space after a stream. */
        while (buffers->in < buffers->in_end && !*buffers->in)
            buffers->in++;
        if (buffers->in == buffers->in_end)
            return;
        input->decoder = input->format->create();
    }
    const char *why = "corrupt data or a bad checksum";
    const uint8_t *before = buffers->out;
    enum decompress_result result = input->format->step(input->decoder, buffers, &why);
    if (result == DECOMPRESS_STREAM_END) {
        input->format->destroy(input->decoder);
        input->decoder = NULL;
    } else if (result == DECOMPRESS_DAMAGED) {
        error_format(&input->error, ERROR_INPUT, 0, "%s is damaged (%s: %s)", input->path, input->format->name, why);
        fail(input);
    } else if (file_ended && buffers->out == before) {
        error_format(&input->error, ERROR_INPUT, 0, "%s is cut off: its %s data ends early", input->path,
                     input->format->name);
        fail(input);
    }
}

static void fill(struct input *input, size_t wanted)
{
    struct decompress_buffers *buffers = &input->buffers;
    size_t kept = (size_t)(buffers->out - input->next);
    input->next = memmove(input->data, input->next, kept);
    buffers->out = input->data + kept;
    while (!input->ended && buffers->out < input->data + wanted) {
        bool file_ended = buffers->in == buffers->in_end && !read_file(input);
        if (input->failed || (file_ended && !input->decoder))
            input->ended = true;
        else if (input->format)
            decode(input, file_ended);
        else
            copy_raw(buffers);
    }
}

static const uint8_t *look_ahead(struct input *input, size_t wanted, size_t *available)
{
    assert(wanted <= INPUT_PEEK_BYTES);
    if ((size_t)(input->buffers.out - input->next) < wanted && !input->ended)
        fill(input, wanted);
    *available = (size_t)(input->buffers.out - input->next);
    return input->next;
}

const uint8_t *input_peek(struct input *input, size_t wanted, size_t *available)
{
    const uint8_t *data = look_ahead(input, wanted, available);
    input->reached = *available < wanted;
    return data;
}

void input_consume(struct input *input, size_t bytes)
{
    assert(bytes <= (size_t)(input->buffers.out - input->next));
    input->next += bytes;
}

size_t input_read(struct input *input, void *buffer, size_t bytes)
{
    size_t done = 0;
    while (done < bytes) {
        size_t available;
        const uint8_t *data = input_peek(input, 1, &available);
        if (!available)
            break;
        size_t part = min_u64(available, bytes - done);
        memcpy((char *)buffer + done, data, part);
        input->next += part;
        done += part;
    }
    return done;
}

char *input_line(struct input *input, size_t *length)
{
    size_t available;
    const uint8_t *head = look_ahead(input, INPUT_LINE_BYTES + 1, &available);
    if (!input->line_number && available >= 3 && !memcmp(head, "\xef\xbb\xbf", 3)) {
        input->next += 3;
        look_ahead(input, INPUT_LINE_BYTES + 1, &available);
    }
    char *line = (char *)input->next;
    char *end = memchr(line, '\n', min_u64(available, INPUT_LINE_BYTES + 1));
    if (!end && available > INPUT_LINE_BYTES) {
        error_format(&input->error, ERROR_INPUT, 0, "%s:%" PRIu64 ": the line is longer than %d bytes", input->path,
                     input->line_number + 1, INPUT_LINE_BYTES);
        fail(input);
    }
    input->reached = !end && (input->failed || !available);
    if (input->reached)
        return NULL;
    input->next += end ? (size_t)(end - line) + 1 : available;
    end = end ? end : line + available;
    end -= end > line && end[-1] == '\r';
    *end = '\0';
    *length = (size_t)(end - line);
    input->line_number++;
    return line;
}

uint64_t input_line_number(const struct input *input)
{
    return input->line_number;
}

bool input_status(const struct input *input, struct error *err)
{
    if (!input->failed || !input->reached)
        return true;
    *err = input->error;
    return false;
}

static bool check_content(struct input *input, struct error *err)
{
    size_t bytes;
    const uint8_t *head = look_ahead(input, TAR_MAGIC_OFFSET + 8, &bytes);
    if (!bytes) {
        input->reached = true;
        return input_status(input, err) && error_set(err, "%s is empty", input->path);
    }
    const uint8_t *magic = head + TAR_MAGIC_OFFSET;
    if (bytes >= TAR_MAGIC_OFFSET + 8 && (!memcmp(magic, "ustar", 6) || !memcmp(magic, "ustar  ", 8)))
        return error_set(err, "%s is a tar archive; unpack it and name the file inside", input->path);
    if (bytes >= 4 && !memcmp(head, "PK\3\4", 4))
        return error_set(err, "%s is a zip archive; unpack it and name the file inside", input->path);
    return true;
}

struct input *input_open(const char *path, struct error *err)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_format(err, ERROR_INPUT, errno, "cannot open %s", path);
        return NULL;
    }
    struct input *input = xcalloc(1, sizeof *input);
    input->path = xstrdup(path);
    input->descriptor = descriptor;
    input->next = input->buffers.out = input->data;
    input->buffers.out_end = input->data + DATA_BYTES;
    read_file(input);
    input->format = decompress_recognise(input->file, (size_t)(input->buffers.in_end - input->file));
    if (check_content(input, err))
        return input;
    input_close(input);
    return NULL;
}

void input_close(struct input *input)
{
    if (!input)
        return;
    if (input->decoder)
        input->format->destroy(input->decoder);
    close(input->descriptor);
    free(input->path);
    free(input);
}
