#include "runner/record/plan.h"
#include "common/number.h"
#include "recorder/protocol.h"
#include "runner/record/record.h"
#include "sim/driver/fast_forward.h"
#include "sim/regions/regions.h"
#include <ctype.h>
#include <string.h>

enum { USUAL_REGION_INSTRUCTIONS = 2000000 };

const struct option_spec record_options[] = {
    {"skip", .type = OPTION_COUNT, .group = "Window", .help = "leave out this many instructions"},
    {"skip-to", .type = OPTION_TEXT, .placeholder = "ADDRESS|SYMBOL",
     .help = "then leave out all until the program first gets here"},
    {"warm", .type = OPTION_TEXT, .placeholder = "N|all|auto",
     .help = "but keep the last N of those, to warm with (default: 0; for regions, auto)"},
    {"warmup", .type = OPTION_COUNT, .help = "instructions to keep before those that are measured"},
    {"instructions", .type = OPTION_COUNT, .least = 1,
     .help = "keep this many to measure; with --regions, in each region (default there: 2M)"},
    {"start-pc", .type = OPTION_TEXT, .placeholder = "ADDRESS|SYMBOL",
     .help = "what is measured starts at the first instruction here"},
    {"stop-pc", .type = OPTION_TEXT, .placeholder = "ADDRESS|SYMBOL",
     .help = "keep nothing after the next instruction here"},
    {"regions", .type = OPTION_CHOICE, .choices = "auto", .help = "keep only representative regions of the whole run"},
    {"max-regions", .type = OPTION_COUNT, .least = 1, .most = 100, .help = "the most regions to keep"},
    {"thread", .type = OPTION_COUNT, .least = 1, .most = UINT32_MAX, .group = "Threads and processes",
     .help = "keep only this thread; they are numbered from 1 as they start (default: all)"},
    {"process", .type = OPTION_TEXT, .placeholder = "N|NAME",
     .help = "record the Nth process to start, or the first to run a program of this name (default: 1)"},
    {0},
};

static uint64_t count_of(const json_t *options, const char *key, uint64_t fallback)
{
    return json_object_get(options, key) ? (uint64_t)json_get_integer(options, key, 0) : fallback;
}

static bool read_marker(struct record_marker *marker, const char *option, const char *text, struct error *err)
{
    *marker = (struct record_marker){.option = option, .is_given = text};
    if (text && isdigit((unsigned char)text[strspn(text, " ")]))
        return number_parse_in(text, IN_ADDRESS, &marker->address, err) || error_wrap(err, "%s", option);
    marker->symbol = text;
    return true;
}

static bool read_process(struct record_plan *plan, const char *text, struct error *err)
{
    uint64_t number;
    if (!*text || text[strspn(text, "0123456789")]) {
        plan->process_name = text;
        return (*text && !strchr(text, '/') && strlen(text) < PROCESS_NAME_BYTES) ||
               error_set(err, "--process takes a number, or a file's name with no directory, of at most %d bytes",
                         PROCESS_NAME_BYTES - 1);
    }
    if (!number_parse(text, &number, err) || !number || number >= CHANNEL_PROCESSES)
        return error_set(err, "--process %s: processes are numbered from 1 to %d", text, CHANNEL_PROCESSES - 1);
    plan->process = (uint32_t)number;
    return true;
}

static bool check_combination(const struct record_plan *plan, const json_t *options, struct error *err)
{
    if (!plan->cut.most_regions && json_object_get(options, "max_regions"))
        return error_set(err, "--max-regions needs --regions auto");
    if (plan->cut.has_stop && json_object_get(options, "instructions"))
        return error_set(err, "--instructions cannot go with --stop-pc: each of them ends the window");
    const char *window = plan->cut.skip ? "--skip" : NULL;
    for (size_t i = 0; !window && i < MARKER_COUNT; i++)
        window = plan->markers[i].is_given ? plan->markers[i].option : NULL;
    return !plan->cut.most_regions || !window ||
           error_set(err, "%s cannot go with --regions, which choose their own windows", window);
}

bool record_plan_read(struct record_plan *plan, const json_t *options, struct error *err)
{
    bool regions = json_object_get(options, "regions");
    const char *skip_to = json_get_text(options, "skip_to", NULL), *start = json_get_text(options, "start_pc", NULL),
               *stop = json_get_text(options, "stop_pc", NULL);
    *plan = (struct record_plan){.is_process_given = json_object_get(options, "process")};
    plan->cut = (struct recording_cut){
        .thread = (uint32_t)count_of(options, "thread", 0),
        .skip = count_of(options, "skip", 0),
        .warm = count_of(options, "warm", 0),
        .warmup = count_of(options, "warmup", 0),
        .instructions = count_of(options, "instructions", regions ? USUAL_REGION_INSTRUCTIONS : CUT_UNSET),
        .has_skip_to = skip_to,
        .has_start = start,
        .has_stop = stop,
        .most_regions = regions ? count_of(options, "max_regions", REGIONS_USUAL_MOST) : 0,
    };
    const char *warm = json_get_text(options, "warm", regions && !json_object_get(options, "warm") ? "auto" : NULL);
    return (!warm || fast_forward_parse_warm(warm, WARM_AUTO_LEAST, &plan->cut.warm, err)) &&
           read_marker(&plan->markers[MARKER_SKIP_TO], "--skip-to", skip_to, err) &&
           read_marker(&plan->markers[MARKER_START], "--start-pc", start, err) &&
           read_marker(&plan->markers[MARKER_STOP], "--stop-pc", stop, err) &&
           read_process(plan, json_get_text(options, "process", "1"), err) && check_combination(plan, options, err);
}
