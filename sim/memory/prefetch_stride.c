/* Runs ahead of an instruction that has moved by the same number of lines twice in a row. */
#include "sim/memory/prefetcher.h"

enum { STREAMS = 256, DEGREE = 4 };

struct stream {
    uint64_t pc, line, stride;
};

static unsigned observe(void *state, uint64_t pc, uint64_t line, bool hit, uint64_t lines[PREFETCH_MAX_LINES])
{
    (void)hit;
    struct stream *stream = (struct stream *)state + (pc >> 1) % STREAMS;
    if (stream->pc != pc)
        *stream = (struct stream){pc, line, 0};
    uint64_t stride = line - stream->line;
    if (!stride)
        return 0;
    bool steady = stride == stream->stride;
    *stream = (struct stream){pc, line, stride};
    if (!steady)
        return 0;
    for (unsigned i = 0; i < DEGREE; i++)
        lines[i] = line + (i + 1) * stride;
    return DEGREE;
}

const struct prefetcher_ops stride_ops = {"stride", STREAMS * sizeof(struct stream), observe};
