#include "common/alloc.h"
#include "common/number.h"
#include "tests/support/check.h"
#include <stdio.h>

static int64_t parsed(const char *text)
{
    uint64_t value;
    struct error err;
    return number_parse(text, &value, &err) ? (int64_t)value : -1;
}

static int64_t parsed_in(const char *text, enum number_unit unit)
{
    uint64_t value;
    struct error err;
    return number_parse_in(text, unit, &value, &err) ? (int64_t)value : -1;
}

TEST(counts_are_read_in_every_spelling)
{
    const char *spellings[] = {"2000000", "2M", "2e6", " 2_000_000 ", "0.002G", "0x1e8480", "2000 k", "0.2e7"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        CHECK_EQUAL(parsed(spellings[i]), 2000000);
    CHECK_EQUAL(parsed("1.5MiB"), 3 << 19);
    CHECK_EQUAL(parsed("9223372036854775807"), INT64_MAX);
}

TEST(what_is_not_a_whole_count_is_refused)
{
    const char *bad[] = {"", "-1", "1.5", "2MB", "M", "1e", "1e19", "9223372036854775808", "99999999999999999999999T"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        CHECK_EQUAL(parsed(bad[i]), -1);
}

TEST(a_size_is_in_powers_of_1024_however_it_is_spelled)
{
    const char *spellings[] = {"65536", "64K", "64k", "64KB", "64 kB", "64KiB", "64Ki", "0.0625M", "65536B", "0x10000"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        CHECK_EQUAL(parsed_in(spellings[i], IN_BYTES), 64 * 1024);
    CHECK_EQUAL(parsed_in("512M", IN_BYTES), 512 << 20);
    CHECK_EQUAL(parsed_in("2G", IN_BYTES), INT64_C(2) << 30);
    CHECK_EQUAL(parsed_in("256K", IN_ADDRESS), 0x40000);
    CHECK_EQUAL(parsed_in("0x1b", IN_ADDRESS), 27);
    CHECK_EQUAL(parsed_in("16K", IN_ENTRIES), 16384);
}

TEST(a_key_in_mib_takes_a_bare_number_or_a_size)
{
    const char *spellings[] = {"1536", "1536M", "1536MiB", "1536 MB", "1.5G", "1.5GiB", "1572864K"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        CHECK_EQUAL(parsed_in(spellings[i], IN_MIB), 1536);
    CHECK_EQUAL(parsed_in("9223372036854775807", IN_MIB), INT64_MAX);
}

TEST(a_time_is_read_with_units_or_as_slurm_writes_it)
{
    const char *spellings[] = {"5400",     "5400s",   "5.4K",    "90m",      "90 min", "1.5h",      "1.5H",     "1h30m",
                               "1h 1800s", "0.0625d", "1:30:00", "01:30:00", "0-1:30", "0-1:30:00", "5400000ms"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        CHECK_EQUAL(parsed_in(spellings[i], IN_SECONDS), 90 * 60);
    CHECK_EQUAL(parsed_in("2-12", IN_SECONDS), 60 * 3600);
    CHECK_EQUAL(parsed_in("48:00:07", IN_SECONDS), 48 * 3600 + 7);
    CHECK_EQUAL(parsed_in("14.16ns", IN_PICOSECONDS), 14160);
    CHECK_EQUAL(parsed_in("7.8\xc2\xb5s", IN_PICOSECONDS), 7800000);
    CHECK_EQUAL(parsed_in("7.8M", IN_PICOSECONDS), 7800000);
}

TEST(a_frequency_is_in_megahertz)
{
    const char *spellings[] = {"3200", "3200MHz", "3200M", "3.2GHz", "3.2 ghz", "3.2G", "3.2K", "3.2e9Hz"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        CHECK_EQUAL(parsed_in(spellings[i], IN_MHZ), 3200);
}

TEST(a_refusal_says_why_and_how_to_write_the_value)
{
    static const struct {
        const char *text;
        enum number_unit unit;
        const char *why, *how;
    } cases[] = {
        {"10M", IN_SECONDS, "ambiguous: M may mean minutes or millions", "10m"},
        {"1h30M", IN_SECONDS, "ambiguous", "10m"},
        {"1:30", IN_SECONDS, "ambiguous: it may mean hours and minutes", "H:MM:SS"},
        {"1.5", IN_SECONDS, "not a whole number of seconds", "1.5h"},
        {"100K", IN_MIB, "not a whole number of MiB", "512M"},
        {"1.5M", IN_MIB, "not a whole number of MiB", "512M"},
        {"0.1K", IN_BYTES, "not a whole number of bytes", "32K"},
        {"3.5", IN_MHZ, "not a whole number of MHz", "3.5GHz"},
        {"2h", IN_MIB, "not a size", "2G"},
        {"2GB", IN_SECONDS, "not a time", "10m"},
        {"64KB", IN_ITEMS, "not a count", "2M"},
        {"10s", IN_CYCLES, "not a number of cycles", "2M"},
        {"1e40", IN_MIB, "too large", "1e40"},
        {"999999999999999999999:00:00", IN_SECONDS, "too large", "999"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t value;
        struct error err;
        REQUIRE(!number_parse_in(cases[i].text, cases[i].unit, &value, &err));
        CHECK_CONTAINS(err.text, cases[i].why);
        CHECK_CONTAINS(err.text, cases[i].how);
    }
}

TEST(what_only_looks_like_a_time_or_a_size_is_refused)
{
    const char *bad[] = {"1h30",    "30m1h", "1m1m", "1 30",  "-5", "1:60:00",
                         "1:2:3:4", "1:",    "1-",   "1-2-3", "h",  "1:30:00h"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        CHECK_EQUAL(parsed_in(bad[i], IN_SECONDS), -1);
    CHECK_EQUAL(parsed_in("1M512K", IN_BYTES), -1);
    CHECK_EQUAL(parsed_in("1:30:00", IN_ITEMS), -1);
}

TEST(every_spelling_of_a_random_time_gives_its_seconds)
{
    uint64_t seed = 1;
    for (int i = 0; i < 500; i++) {
        unsigned seconds = (unsigned)(random_next(&seed) % 1000000), minutes = seconds / 60, hours = minutes / 60;
        char texts[3][48];
        snprintf(texts[0], sizeof texts[0], "%u:%02u:%02u", hours, minutes % 60, seconds % 60);
        snprintf(texts[1], sizeof texts[1], "%u-%02u:%02u:%02u", hours / 24, hours % 24, minutes % 60, seconds % 60);
        snprintf(texts[2], sizeof texts[2], "%ud%uh%um%us", hours / 24, hours % 24, minutes % 60, seconds % 60);
        for (size_t form = 0; form < COUNT_OF(texts); form++)
            CHECK_EQUAL(parsed_in(texts[form], IN_SECONDS), seconds);
    }
}
