#include "sim/driver/recording_window.h"
#include "common/alloc.h"
#include "common/number.h"
#include "sim/driver/fast_forward.h"
#include "sim/driver/setup.h"
#include "sim/regions/regions.h"
#include "sim/source/recorded.h"
#include <inttypes.h>
#include <stdlib.h>

static bool has_any(const struct run_plan *plan, const char *keys)
{
    struct error ignored;
    return !rules_forbid(plan, keys, "", &ignored);
}

static uint64_t noted_count(const json_t *cut, const char *key, uint64_t fallback)
{
    int64_t count = json_get_integer(cut, key, -1);
    return count < 0 ? fallback : (uint64_t)count;
}

/* `name` receives what messages call the marker, or null if the cut has none. */
static uint64_t noted_marker(const json_t *cut, const char *key, const char **name)
{
    const char *text = json_get_text(cut, key, NULL);
    *name = text ? "of the recording's own window" : NULL;
    return text ? strtoull(text, NULL, 16) : WINDOW_UNSET;
}

static void adopt_warming(struct run_plan *plan, const json_t *cut)
{
    struct run_setup *setup = plan->setup;
    if (!plan_has(plan, "warm") && json_object_get(cut, "warm"))
        setup->warm = noted_count(cut, "warm", 0);
    if (!plan_has(plan, "warmup"))
        setup->window.warmup = noted_count(cut, "warmup", 0);
}

static void adopt_window(struct run_plan *plan, const json_t *cut)
{
    struct run_setup *setup = plan->setup;
    adopt_warming(plan, cut);
    setup->skip = noted_count(cut, "skip", 0);
    setup->skip_pc = noted_marker(cut, "skip_to", &setup->skip_marker);
    setup->window.start_pc = noted_marker(cut, "start_pc", &setup->start_marker);
    if (!has_any(plan, "instructions stop_pc")) {
        setup->window.instructions = max_u64(noted_count(cut, "instructions", WINDOW_UNSET), 1);
        setup->window.stop_pc = noted_marker(cut, "stop_pc", &setup->stop_marker);
    }
    setup->chosen_window = "as recorded";
}

static bool adopt_heaviest_region(struct run_plan *plan, struct recording *recording, uint32_t thread,
                                  const json_t *cut, struct error *err)
{
    struct run_setup *setup = plan->setup;
    uint64_t length = recording_info(recording)->region_length;
    json_t *regions = recording_regions(recording, thread, length, REGIONS_LIMIT, err);
    if (!regions)
        return false;
    const json_t *heaviest = NULL;
    for (size_t i = 0; i < json_array_size(regions); i++)
        if (json_get_integer(json_array_get(regions, i), "weight", 0) > json_get_integer(heaviest, "weight", 0))
            heaviest = json_array_get(regions, i);
    uint64_t start = (uint64_t)json_get_integer(heaviest, "interval", 0) * length;
    json_decref(regions);
    adopt_warming(plan, cut);
    setup->window.warmup = min_u64(setup->window.warmup, start);
    setup->skip = start - setup->window.warmup;
    if (!has_any(plan, "instructions stop_pc"))
        setup->window.instructions = length;
    setup->chosen_window = "heaviest region";
    return true;
}

static uint64_t add_within(uint64_t position, uint64_t count, uint64_t end)
{
    return position + min_u64(count, end - position);
}

/* Where a marker lies is found only by the run, which fails if it then leaves the span. */
static struct recorded_range surely_needed(const struct run_setup *setup, uint64_t end)
{
    uint64_t opens = add_within(setup->skip, setup->window.warmup, end);
    uint64_t measured = setup->stop_marker ? 1 : setup->window.instructions;
    uint64_t warm = setup->skip_marker || setup->start_marker ? 0 : min_u64(setup->skip, setup->warm);
    bool has_budget = setup->budget.cycles != UINT64_MAX || setup->budget.events != UINT64_MAX;
    uint64_t last = min_u64(add_within(opens, has_budget ? 1 : measured, end), setup->budget.instructions);
    return (struct recorded_range){max_u64(setup->skip - warm, setup->least_warm_from), max_u64(last, setup->skip + 1)};
}

static bool check_held(struct run_plan *plan, const struct recorded_thread *thread, struct error *err)
{
    struct run_setup *setup = plan->setup;
    const char *path = plan_text(plan, "recording");
    if (setup->skip >= thread->instructions)
        return error_set(err, "--skip: thread %" PRIu32 " of %s ends after %" PRIu64 " instructions", thread->number,
                         path, thread->instructions);
    const struct recorded_range *span = recorded_span_from(thread, setup->skip);
    bool any_warming = setup->warm >= INT64_MAX || setup->warm == fast_forward_automatic_warming(&setup->core);
    if (span && span->start <= setup->skip && any_warming)
        setup->least_warm_from = span->start;
    struct recorded_range needed = surely_needed(setup, thread->instructions);
    if (span && span->start <= needed.start && needed.end <= span->end)
        return true;
    char *held = recorded_describe_spans(path, thread);
    error_format(err, ERROR_INPUT, 0,
                 "this window needs instructions %" PRIu64 " to %" PRIu64
                 ", but %s; give a window within that, or none",
                 needed.start, needed.end, held);
    free(held);
    return false;
}

/* The recorder has searched what it left out for its own --skip-to, so the search can go on from what it kept. */
static void resume_search(struct run_setup *setup, const struct recorded_thread *thread, const json_t *cut)
{
    const char *name;
    if (setup->skip_marker && setup->skip_pc == noted_marker(cut, "skip_to", &name) &&
        setup->skip >= noted_count(cut, "skip", 0))
        setup->skip = max_u64(setup->skip, thread->spans[0].start);
}

bool recording_window_fit(struct run_plan *plan, struct recording *recording, uint32_t thread, struct error *err)
{
    const struct recording_info *info = recording_info(recording);
    const json_t *cut = json_object_get(info->notes, "cut");
    bool is_placed = has_any(plan, "skip skip_to start_pc");
    if (!is_placed && info->region_length && !adopt_heaviest_region(plan, recording, thread, cut, err))
        return false;
    if (!is_placed && !info->region_length && cut)
        adopt_window(plan, cut);
    resume_search(plan->setup, recording_thread(recording, thread), cut);
    return check_held(plan, recording_thread(recording, thread), err);
}
