#include "runner/campaign/keys.h"
#include "runner/campaign/host_kind.h"
#include <string.h>

#define HOST_CHOICE(name) "|" #name

const struct option_spec campaign_options[] = {
    {"name", .type = OPTION_TEXT, .role = OPTION_NEUTRAL, .help = "names a benchmark or a machine, and its directory"},
    {"args", .type = OPTION_TEXT, .list = true, .help = "the program's arguments"},
    {"command", .type = OPTION_TEXT, .list = true, .help = "the words that start another simulator"},
    {"host", .type = OPTION_CHOICE, .choices = &HOST_KINDS(HOST_CHOICE)[1],
     .help = "the kind of another simulator that is built with Microflow's listeners"},
    {"binary", .type = OPTION_PATH, .help = "that host's executable"},
    {"config", .type = OPTION_TEXT, .list = true,
     .help = "for gem5: your configuration script and its arguments (default: Microflow's run.py)"},
    {"record", .type = OPTION_TEXT, .list = true,
     .help = "the words of a command, which is recorded once and then simulated on every machine"},
    {"process", .type = OPTION_TEXT, .placeholder = "N|NAME", .help = "which of that command's processes is recorded"},
    {"timeout-seconds", .type = OPTION_COUNT, .unit = IN_SECONDS, .least = 1, .most = 100000000, .role = OPTION_BUDGET,
     .help = "host time for one simulation or recording"},
    {"regions", .type = OPTION_TEXT, .placeholder = "auto|FILE",
     .help = "measure SimPoint regions of `instructions` each: auto, or a .simpoints file with its .weights beside it"},
    {"max-regions", .type = OPTION_COUNT, .least = 1, .most = 100, .help = "the most regions that auto picks"},
    {"repetitions", .type = OPTION_COUNT, .most = 1000, .role = OPTION_NEUTRAL,
     .help = "further untraced runs, in fresh processes, that are timed and must agree"},
    {"host-warmups", .type = OPTION_COUNT, .most = 1000, .role = OPTION_NEUTRAL,
     .help = "runs before the repetitions that must agree, but are not timed"},
    {"confirm", .type = OPTION_COUNT, .most = 100, .role = OPTION_NEUTRAL,
     .help = "simulate this many of each run's best suggested changes"},
    {0},
};

const struct option_spec *const campaign_entry_tables[] = {sim_options, campaign_options, NULL};

const struct campaign_top_key campaign_top_keys[] = {
    {"name", JSON_STRING, .help = "names the campaign, and its results directory unless -o does"},
    {"description", JSON_STRING, .help = "for its readers"},
    {"budget", JSON_OBJECT, .help = "the limits of every run; a benchmark may override them"},
    {"defaults", JSON_OBJECT, .help = "options of every run"},
    {"benchmarks", JSON_ARRAY, .help = "a workload and its window"},
    {"machines", JSON_ARRAY, .help = "a core and its settings; lists under set sweep"},
    {"baseline", JSON_STRING, .help = "the machine that the others are compared with (default: the first)"},
    {"confirm", .hoisted = true},
    {"repetitions", .hoisted = true},
    {"host_warmups", .hoisted = true},
    {"$schema", JSON_STRING, .help = "where an editor finds the output of 'microflow schema'"},
    {0},
};

bool campaign_key_is_words(const struct option_spec *spec)
{
    return !strcmp(spec->name, "args") || !strcmp(spec->name, "command") || !strcmp(spec->name, "record") ||
           !strcmp(spec->name, "config");
}

json_t *campaign_sim_options(const json_t *options)
{
    json_t *own = json_copy((json_t *)options);
    for (const struct option_spec *spec = campaign_options; spec->name; spec++) {
        struct option_key key = option_key(spec);
        if (strcmp(key.text, "args") != 0)
            json_object_del(own, key.text);
    }
    return own;
}
