#include "common/unit.h"
#include "common/alloc.h"
#include <inttypes.h>

#define KIBI UINT64_C(1024)
#define KILO UINT64_C(1000)

/* clang-format off */
static const struct unit_suffix decimal[] = {
    {"K", KILO}, {"M", KILO * KILO}, {"G", KILO * KILO * KILO}, {"T", KILO * KILO * KILO * KILO}, {0}};
static const struct unit_suffix binary[] = {
    {"Ki|KiB", KIBI}, {"Mi|MiB", KIBI * KIBI}, {"Gi|GiB", KIBI * KIBI * KIBI}, {"Ti|TiB", KIBI * KIBI * KIBI * KIBI},
    {0}};
static const struct unit_suffix entries[] = {{"K", KIBI}, {"M", KIBI * KIBI}, {0}};
static const struct unit_suffix sizes[] = {
    {"B|byte|bytes", 1}, {"K|KB", KIBI}, {"M|MB", KIBI * KIBI}, {"G|GB", KIBI * KIBI * KIBI},
    {"T|TB", KIBI * KIBI * KIBI * KIBI}, {0}};
static const struct unit_suffix cycles[] = {{"cycle|cycles", 1}, {0}};
/* Here and for a frequency, a K alone is a thousand of the key's own unit, as it is in a count. */
static const struct unit_suffix milliseconds[] = {
    {"ms", 1}, {"s|sec|secs|second|seconds", KILO}, {"m|min|mins|minute|minutes", 60 * KILO},
    {"h|hr|hrs|hour|hours", 3600 * KILO}, {"d|day|days", 86400 * KILO}, {"K", KILO * KILO}, {0}};
static const struct unit_suffix picoseconds[] = {
    {"ps", 1}, {"ns", KILO}, {"us|\u00b5s|\u03bcs", KILO * KILO}, {"ms", KILO * KILO * KILO}, {0}};
static const struct unit_suffix hertz[] = {
    {"Hz", 1}, {"kHz", KILO}, {"M|MHz", KILO * KILO}, {"G|GHz|K", KILO * KILO * KILO}, {0}};

const struct unit_facts unit_facts[NUMBER_UNIT_COUNT] = {
    [IN_ITEMS] = {"", "a count", "N", "2000000, 2M or 2e6", 1, .suffixes = {decimal, binary}},
    [IN_ENTRIES] = {"", "a number of entries", "N", "16384 or 16K", 1, .suffixes = {entries, binary}},
    [IN_CYCLES] = {"cycles", "a number of cycles", "N", "14 or 2M", 1, .suffixes = {decimal, binary, cycles}},
    [IN_BYTES] = {"bytes", "a size", "SIZE", "64, 32K or 1.5MiB", 1, .suffixes = {sizes, binary}},
    [IN_ADDRESS] = {"", "an address", "ADDRESS", "0x10d7a", 1, .suffixes = {sizes, binary}},
    [IN_MIB] = {"MiB", "a size", "SIZE", "512 (MiB), 512M or 2G", KIBI * KIBI, .suffixes = {sizes, binary},
                .explained = true},
    [IN_SECONDS] = {"seconds", "a time", "TIME", "90 (seconds), 10m, 1.5h or 1:30:00", KILO,
                    .suffixes = {milliseconds}, .ambiguous = "M", .readings = "minutes or millions of seconds",
                    .duration = true, .explained = true},
    [IN_PICOSECONDS] = {"ps", "a time", "TIME", "14160 (ps) or 14.16ns", 1, .suffixes = {picoseconds, decimal},
                        .explained = true},
    [IN_MHZ] = {"MHz", "a frequency", "FREQUENCY", "3500 (MHz) or 3.5GHz", KILO * KILO, .suffixes = {hertz},
                .explained = true},
};
/* clang-format on */

char *unit_explain(enum number_unit unit, const char *help)
{
    const struct unit_facts *facts = &unit_facts[unit];
    return facts->explained ? xformat("%s; %s such as %s", help, facts->noun, facts->examples) : xstrdup(help);
}

char *unit_describe_range(enum number_unit unit, uint64_t least, uint64_t most)
{
    const char *name = unit_facts[unit].name;
    return xformat("%" PRIu64 " to %" PRIu64 "%s%s", least, most, *name ? " " : "", name);
}
