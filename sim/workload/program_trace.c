#include "sim/workload/program_trace.h"
#include "common/alloc.h"
#include "common/number.h"
#include "sim/workload/tracker.h"
#include <assert.h>
#include <jansson.h>
#include <stdlib.h>

static_assert(HEAP_NO_SEQ == MT_NULL, "a block's seqs are written as they are");

struct program_trace {
    struct mt_tracer *tracer;
    const struct heap *heap;
    int allocation, frame;
    struct numbering stacks; /* the trace has only those that its blocks need, and numbers them anew */
};

/* Takes the value. */
static void describe(struct mt_tracer *tracer, const char *key, json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    if (!text)
        alloc_fail();
    mt_describe(tracer, key, text);
    free(text);
    json_decref(value);
}

static void describe_calls(struct mt_tracer *tracer, const struct call_stack *calls)
{
    size_t omitted = calls->depth - min_u64(calls->depth, TRACE_LIMIT_CALLS);
    json_t *addresses = json_array();
    for (size_t i = omitted + 1; i <= calls->depth; i++)
        json_array_append_new(addresses, json_integer((json_int_t)calls->frames[i].return_address));
    describe(tracer, "call_stack", addresses);
    describe(tracer, "omitted_calls", json_integer((json_int_t)omitted));
}

static uint64_t write_stack(struct program_trace *trace, size_t stack)
{
    size_t written = trace->stacks.count, number = numbering_add(&trace->stacks, (int64_t)stack);
    const uint64_t *addresses = trace->heap->stacks[stack].return_addresses;
    for (size_t depth = 0; number == written && depth < HEAP_FRAMES && addresses[depth]; depth++)
        mt_emit(trace->tracer, trace->frame, 0, (uint64_t[]){number, depth, addresses[depth]});
    return number;
}

static void write_block(void *context, const struct heap_block *block, uint64_t last_seq)
{
    struct program_trace *trace = context;
    uint64_t stack = write_stack(trace, block->stack);
    mt_emit(trace->tracer, trace->allocation, 0,
            (uint64_t[]){block->address, block->bytes, block->first_seq, last_seq, block->allocator, stack});
}

void program_trace_begin(struct guest *guest, struct mt_tracer *tracer)
{
    struct tracker *tracker = guest ? guest->tracker : NULL;
    if (!tracker)
        return;
    tracker->heap.ended = write_block;
    tracker->heap.context = tracker->trace = xmalloc(sizeof *tracker->trace);
    *tracker->trace = (struct program_trace){.tracer = tracer,
                                             .heap = &tracker->heap,
                                             .allocation = mt_event(tracer, "allocation"),
                                             .frame = mt_event(tracer, "allocation_frame")};
    describe_calls(tracer, &tracker->calls);
}

void program_trace_attempt(struct guest *guest, uint64_t seq)
{
    if (guest && guest->tracker)
        guest->tracker->seq = seq;
}

static void describe_range(struct mt_tracer *tracer, const char *key, struct guest_range range)
{
    if (range.end)
        describe(tracer, key, json_pack("[II]", (json_int_t)range.start, (json_int_t)range.end));
}

void program_trace_end(struct guest *guest)
{
    struct tracker *tracker = guest ? guest->tracker : NULL;
    struct program_trace *trace = tracker ? tracker->trace : NULL;
    if (!trace)
        return;
    size_t count;
    struct heap_block *blocks = heap_list(&tracker->heap, &count);
    for (size_t i = 0; i < count; i++)
        write_block(trace, &blocks[i], MT_NULL);
    free(blocks);
    describe(trace->tracer, "has_allocations", json_boolean(tracker->follows_heap));
    describe(trace->tracer, "omitted_allocations", json_integer((json_int_t)tracker->heap.omitted));
    struct guest_layout layout = guest->ops->layout ? guest->ops->layout(guest) : (struct guest_layout){0};
    describe_range(trace->tracer, "stack", layout.stack);
    describe_range(trace->tracer, "program_break", layout.program_break);

    numbering_release(&trace->stacks);
    free(trace);
    tracker->trace = NULL;
    tracker->heap.ended = NULL;
    tracker->seq = HEAP_NO_SEQ;
}
