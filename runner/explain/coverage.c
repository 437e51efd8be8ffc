#include "runner/explain/coverage.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/number.h"
#include "common/text.h"
#include "runner/process/host.h"
#include "sim/driver/setup.h"
#include "sim/regions/regions.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A walk looks up after so many. */
enum { STRIDE_INSTRUCTIONS = 10000000 };

static uint64_t count_of(const struct subject_request *request, const char *key)
{
    return (uint64_t)json_get_integer(request->options, key, 0);
}

bool coverage_is_marked(const struct subject_request *request)
{
    struct error ignored;
    return !subject_forbid(request, COVERAGE_MARKER_KEYS, "", &ignored);
}

uint64_t coverage_most_instructions(const struct subject_request *request)
{
    uint64_t length = count_of(request, "instructions"), regions = count_of(request, "max_regions");
    if (coverage_is_marked(request) && json_object_get(request->given, "instructions"))
        return length;
    return min_u64(length, INT64_MAX / regions) * regions;
}

bool coverage_check(const struct subject_request *request, struct error *err)
{
    return !coverage_is_marked(request) ||
           subject_forbid(request, "max_regions", "cannot go with --skip, --skip-to, --start-pc or --stop-pc", err);
}

bool walk_to(struct walk *walk, uint64_t pc, uint64_t until)
{
    struct source *source = walk->source;
    while (!walk->ended && source_position(source) < until) {
        uint64_t stride_end = min_u64(until, source_position(source) + STRIDE_INSTRUCTIONS);
        bool running = pc == WINDOW_UNSET ? source->ops->skip(source, stride_end, &walk->outcome)
                                          : source->ops->skip_to(source, pc, stride_end, &walk->outcome);
        walk->request->progress(walk->request->context, source_position(source));
        walk->ended = !running || host_stop_requested() || (walk->gives_up && walk->gives_up(source));
        if (source_position(source) < stride_end)
            break;
    }
    return !walk->ended;
}

static bool reach(struct walk *walk, const char *option, const char *marker, uint64_t pc, struct error *err)
{
    return !marker || walk_to(walk, pc, UINT64_MAX) ||
           error_set(err, "%s: %s was not reached; the %s ends after %" PRIu64 " instructions", option, marker,
                     walk->source->ops->noun, source_position(walk->source));
}

bool walk_window(struct walk *walk, const struct run_plan *plan, struct coverage_window *window, struct error *err)
{
    const struct run_setup *setup = plan->setup;
    if (!walk_to(walk, WINDOW_UNSET, setup->skip))
        return error_set(err, "--skip: the %s ends after %" PRIu64 " instructions", walk->source->ops->noun,
                         source_position(walk->source));
    if (!reach(walk, "--skip-to", setup->skip_marker, setup->skip_pc, err) ||
        !reach(walk, "--start-pc", setup->start_marker, setup->window.start_pc, err))
        return false;
    *window = (struct coverage_window){source_position(walk->source), UINT64_MAX};
    if (setup->stop_marker) {
        walk_to(walk, WINDOW_UNSET, window->start + 1); /* both markers may be one place */
        walk_to(walk, setup->window.stop_pc, UINT64_MAX);
        window->end = source_position(walk->source);
    }
    return true;
}

void coverage_set_window(const struct subject_request *request, struct subject *subject, struct coverage_window window)
{
    const char *stop = json_get_text(request->options, "stop_pc", NULL);
    uint64_t length = min_u64(window.end, subject->instructions) - window.start;
    uint64_t most = coverage_most_instructions(request);
    if (stop && window.end >= subject->instructions)
        subject_note(subject, "%s was not reached after the window opened, so the window goes on to the end", stop);
    if (length > most && !json_object_get(request->given, "instructions"))
        subject_note(subject,
                     "only the window's first %" PRIu64 " instructions are measured; --instructions says how many",
                     most);
    json_object_set_new(subject->benchmark, "instructions", json_integer((json_int_t)min_u64(length, most)));
    if (window.start)
        json_object_update_new(subject->benchmark,
                               json_pack("{sI ss}", "skip", (json_int_t)window.start, "warm", "auto"));
}

void coverage_set_regions(const struct subject_request *request, struct subject *subject)
{
    uint64_t length = count_of(request, "instructions"), least = subject->instructions / REGIONS_LIMIT_INTERVALS + 1;
    if (length < least)
        subject_note(subject, "a program has at most %d intervals, so the regions are of %" PRIu64 " instructions",
                     REGIONS_LIMIT_INTERVALS, least);
    json_object_update_new(subject->benchmark, json_pack("{ss sI sI}", "regions", "auto", "instructions",
                                                         (json_int_t)max_u64(length, least), "max_regions",
                                                         (json_int_t)count_of(request, "max_regions")));
}

/* The last region is the last whole interval, so that the counts cover nearly all of the program. */
bool coverage_set_even_regions(const struct subject_request *request, struct subject *subject, struct error *err)
{
    uint64_t length = count_of(request, "instructions"), intervals = subject->instructions / length;
    uint64_t count = min_u64(count_of(request, "max_regions"), intervals);
    char *points = xstrdup(""), *weights = xstrdup("");
    for (uint64_t i = 0; i < count; i++) {
        text_append(&points, "%" PRIu64 " %" PRIu64 "\n", (i + 1) * intervals / count - 1, i);
        text_append(&weights, "1 %" PRIu64 "\n", i);
    }
    char *points_path = path_join(request->directory, "even.simpoints");
    char *weights_path = path_join(request->directory, "even.weights");
    bool ok =
        file_write(points_path, points, strlen(points), err) && file_write(weights_path, weights, strlen(weights), err);
    json_object_update_new(subject->benchmark,
                           json_pack("{ss sI}", "regions", points_path, "instructions", (json_int_t)length));
    subject_note(subject, "the regions are at even steps, since only a program that exits can be profiled");
    free(weights_path);
    free(points_path);
    free(weights);
    free(points);
    return ok;
}
