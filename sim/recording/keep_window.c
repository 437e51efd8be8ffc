/* Follows the window as sim/driver/fast_forward.c and sim/measure/window.c will. Where --skip-to arrives is known only
 * on arrival, so until then the latest `warm` instructions are held, and older chunks are dropped. */
#include "common/number.h"
#include "sim/recording/keeper.h"
#include <inttypes.h>

enum { DROP_EVERY_INSTRUCTIONS = 1 << 22 };

struct window_keeper {
    struct keeper keeper;
    enum recording_marker awaited; /* or MARKER_COUNT */
    uint64_t awaited_from;         /* the first position at which it counts */
    uint64_t skipped;              /* where fast-forward ends, as far as is known */
    struct recorded_range kept;
};

static void await(struct window_keeper *window, enum recording_marker marker, uint64_t from)
{
    window->awaited = marker;
    window->awaited_from = from;
}

static void open_at(struct window_keeper *window, uint64_t position)
{
    const struct recording_cut *cut = &window->keeper.context->cut;
    window->kept.end = capped_sum(capped_sum(position, cut->instructions), KEPT_TAIL);
    await(window, cut->has_stop ? MARKER_STOP : MARKER_COUNT, position + 1);
}

static void skip_at_least(struct window_keeper *window, uint64_t position)
{
    window->skipped = position;
    window->kept.start = position - min_u64(position, window->keeper.context->cut.warm);
}

static void arrive(struct window_keeper *window, uint64_t position)
{
    const struct recording_cut *cut = &window->keeper.context->cut;
    skip_at_least(window, position);
    if (cut->has_start)
        await(window, MARKER_START, capped_sum(position, cut->warmup));
    else
        open_at(window, capped_sum(position, cut->warmup));
}

static void pass_markers(struct window_keeper *window, struct keeper_step step)
{
    while (window->awaited != MARKER_COUNT) {
        int index = block_find_instruction(step.block, window->keeper.context->markers[window->awaited]);
        uint64_t position = step.position + (uint64_t)index;
        if (index < 0 || position < window->awaited_from)
            return;
        window->keeper.has_reached[window->awaited] = true;
        if (window->awaited == MARKER_SKIP_TO) {
            arrive(window, position);
        } else if (window->awaited == MARKER_START) {
            open_at(window, position);
        } else {
            window->kept.end = min_u64(window->kept.end, position + KEPT_TAIL);
            window->awaited = MARKER_COUNT;
        }
    }
}

static void drop_outside(const struct keeper *keeper, struct recorded_range kept)
{
    part_file_keep_chunks(keeper->context->file, keeper->thread, &(struct ranges){&kept, kept.start < kept.end, 1});
}

static struct keeper_decision decide(struct keeper *keeper, struct keeper_step step)
{
    struct window_keeper *window = (struct window_keeper *)keeper;
    uint64_t end = step.position + step.block->instructions;
    if (step.block->has_marker)
        pass_markers(window, step);
    bool searches = window->awaited == MARKER_SKIP_TO;
    if (searches && !keeper->context->cut.warm)
        return (struct keeper_decision){.until = UINT64_MAX};
    if (searches && step.position >= window->skipped + DROP_EVERY_INSTRUCTIONS) {
        skip_at_least(window, step.position);
        drop_outside(keeper, window->kept);
    }
    if (end <= window->kept.start)
        return (struct keeper_decision){.until = window->kept.start};
    if (step.position >= window->kept.end)
        return (struct keeper_decision){.until = UINT64_MAX};
    return (struct keeper_decision){.keeps = true,
                                    .until = searches ? window->skipped + DROP_EVERY_INSTRUCTIONS : window->kept.end};
}

static bool end(struct keeper *keeper, uint64_t instructions, bool is_busiest, struct error *err)
{
    (void)is_busiest;
    struct window_keeper *window = (struct window_keeper *)keeper;
    bool searches = window->awaited == MARKER_SKIP_TO, arrived = !searches && window->skipped < instructions;
    if (!arrived || keeper->context->cut.has_skip_to)
        drop_outside(keeper, arrived ? window->kept : (struct recorded_range){0});
    return arrived || error_set(err, "thread %" PRIu32 " ends after %" PRIu64 " instructions, %s", keeper->thread,
                                instructions, searches ? "and --skip-to was not reached" : "within --skip");
}

static void destroy(struct keeper *keeper)
{
    free(keeper);
}

struct keeper *window_keeper_create(const struct keeper_context *context, uint32_t thread)
{
    static const struct keeper_ops ops = {decide, end, destroy};
    struct window_keeper *window = xmalloc(sizeof *window);
    *window =
        (struct window_keeper){.keeper = {&ops, context, .thread = thread}, .kept.end = RECORDING_LIMIT_INSTRUCTIONS};
    uint64_t skip = capped_sum(context->cut.skip, 0);
    if (context->cut.has_skip_to) {
        skip_at_least(window, skip);
        await(window, MARKER_SKIP_TO, skip);
    } else {
        arrive(window, skip);
    }
    return &window->keeper;
}
