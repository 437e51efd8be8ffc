/* The program's side of a recording's trace.
 *
 * A recording gives the lives of the heap's blocks in positions, and a trace wants seqs. A mark is a position at which
 * a life starts, or the one after its end. The marks are read a stretch ahead, each takes the seq of the first
 * instruction to retire at or after it, and the blocks are written when the trace ends. */
#include "common/alloc.h"
#include "common/number.h"
#include "common/sorted.h"
#include "sim/source/recorded_reader.h"
#include "sim/workload/heap.h"
#include "sim/workload/program_trace.h"
#include <assert.h>
#include <stdlib.h>

static_assert((int)RECORDED_FRAMES == (int)HEAP_FRAMES, "call stacks are written as they are");

enum { STRETCH_INSTRUCTIONS = 1 << 23 };

struct mark {
    int64_t position;
    uint64_t seq;
};

struct fresh_range {
    int64_t start, end;
};

struct recorded_trace {
    struct program_trace *writer;    /* null once it has ended */
    struct recorded_range positions; /* of the instructions that have retired in it */
    struct recorded_range stretch;   /* whose marks were read last */
    struct mark *marks;
    size_t mark_count, mark_capacity, marks_passed;
    /* Memory that the kernel gave after warming began, and that fast-forward therefore never used. */
    uint64_t warm_from;
    struct fresh_range *fresh;
    size_t fresh_count, fresh_capacity;
    bool failed;
    struct error failure;
};

static void add_mark(struct recorded_trace *trace, uint64_t position)
{
    if (position < trace->stretch.start || position >= trace->stretch.end)
        return;
    ARRAY_RESERVE(trace->marks, trace->mark_capacity, trace->mark_count + 1);
    trace->marks[trace->mark_count++] = (struct mark){(int64_t)position, MT_NULL};
}

static void note_allocation(void *context, const struct recorded_allocation *allocation)
{
    struct recorded_trace *trace = context;
    add_mark(trace, allocation->first);
    if (allocation->last != RECORDED_FOR_EVER)
        add_mark(trace, allocation->last + 1);
    uint64_t unseen_from = trace->stretch.start == trace->positions.start ? trace->warm_from : trace->stretch.start;
    if (allocation->allocator == ALLOCATOR_MALLOC || allocation->first < unseen_from)
        return;
    ARRAY_RESERVE(trace->fresh, trace->fresh_capacity, trace->fresh_count + 1);
    trace->fresh[trace->fresh_count++] =
        (struct fresh_range){(int64_t)allocation->address, (int64_t)(allocation->address + allocation->bytes)};
}

static void visit_allocations(struct recorded_reader *reader, struct recorded_range positions,
                              void (*visit)(void *context, const struct recorded_allocation *allocation))
{
    struct recorded_trace *trace = reader->trace;
    if (!trace->failed && positions.start < positions.end)
        trace->failed =
            !recording_allocations(reader->recording, reader->thread->number, positions, visit, trace, &trace->failure);
}

static void read_stretch(struct recorded_reader *reader)
{
    struct recorded_trace *trace = reader->trace;
    uint64_t start = trace->stretch.end;
    const struct recorded_range *span = recorded_span_from(reader->thread, start);
    trace->stretch = (struct recorded_range){start, start + STRETCH_INSTRUCTIONS};
    if (!span)
        return;
    size_t known = trace->mark_count;
    uint64_t from = start - (start > trace->positions.start); /* for the lives that ended just before */
    visit_allocations(reader, (struct recorded_range){from, min_u64(trace->stretch.end, span->end)}, note_allocation);
    if (trace->mark_count > known)
        SORT_BY_KEY(trace->marks + known, trace->mark_count - known);
    SORT_BY_KEY(trace->fresh, trace->fresh_count);
}

static void begin(struct source *source, struct mt_tracer *tracer, uint64_t position)
{
    struct recorded_reader *reader = (struct recorded_reader *)source;
    struct recorded_trace *trace = reader->trace = xmalloc(sizeof *trace);
    *trace = (struct recorded_trace){.writer = program_trace_create(tracer),
                                     .positions = {position, position},
                                     .stretch = {position, position},
                                     .warm_from = reader->skipped_to};
    const struct recorded_range *span = recorded_span_from(reader->thread, position);
    if (!span || position < span->start) /* nothing will retire */
        return;
    uint64_t *calls = NULL;
    size_t count = 0, omitted = 0;
    trace->failed = !recording_calls(reader->recording, reader->thread->number, position, &calls, &count, &omitted,
                                     &trace->failure);
    if (!trace->failed) {
        program_trace_calls(tracer, calls, count, omitted);
        free(calls);
    }
    read_stretch(reader);
}

static void attempt(struct source *source, uint64_t position, uint64_t seq)
{
    struct recorded_reader *reader = (struct recorded_reader *)source;
    struct recorded_trace *trace = reader->trace;
    if (position >= trace->stretch.end)
        read_stretch(reader);
    for (; trace->marks_passed < trace->mark_count && trace->marks[trace->marks_passed].position <= (int64_t)position;
         trace->marks_passed++)
        trace->marks[trace->marks_passed].seq = seq;
    trace->positions.end = position + 1;
}

static uint64_t seq_at(const struct recorded_trace *trace, uint64_t position)
{
    const struct mark *mark = SORTED_FIND(trace->marks, trace->marks_passed, (int64_t)position);
    return mark ? mark->seq : MT_NULL;
}

/* A life that starts and ends within one group of rounds, as another thread's can, has no seq of its own. */
static void write_allocation(void *context, const struct recorded_allocation *allocation)
{
    struct recorded_trace *trace = context;
    uint64_t first = seq_at(trace, allocation->first);
    uint64_t after = allocation->last == RECORDED_FOR_EVER ? MT_NULL : seq_at(trace, allocation->last + 1);
    if (after == 0 || (after != MT_NULL && after == first))
        return;
    program_trace_block(trace->writer,
                        &(struct traced_block){allocation->address, allocation->bytes, first,
                                               after == MT_NULL ? MT_NULL : after - 1, allocation->allocator,
                                               allocation->stack, allocation->return_addresses});
}

static void end(struct source *source, struct outcome *outcome)
{
    struct recorded_reader *reader = (struct recorded_reader *)source;
    struct recorded_trace *trace = reader->trace;
    if (!trace || !trace->writer)
        return;
    visit_allocations(reader, trace->positions, write_allocation);
    const struct recording_info *info = recording_info(reader->recording);
    struct guest_layout layout = {.stack = {reader->thread->stack.start, reader->thread->stack.end},
                                  .program_break = {info->program_break.start, info->program_break.end}};
    program_trace_finish(trace->writer, layout, info->has_allocations, info->omitted_allocations);
    trace->writer = NULL;
    if (trace->failed)
        outcome_set(outcome, STATUS_FAILED, "%s", trace->failure.text);
}

static bool may_have_skipped(const struct source *source, uint64_t address)
{
    const struct recorded_reader *reader = (const struct recorded_reader *)source;
    const struct recorded_trace *trace = reader->trace;
    const struct fresh_range *range = SORTED_FLOOR(trace->fresh, trace->fresh_count, (int64_t)address);
    return trace->warm_from && !(range && (int64_t)address < range->end);
}

void recorded_trace_destroy(struct recorded_trace *trace)
{
    if (!trace)
        return;
    assert(!trace->writer);
    free(trace->marks);
    free(trace->fresh);
    free(trace);
}

const struct source_trace_ops recorded_trace_ops = {begin, attempt, end, may_have_skipped};
