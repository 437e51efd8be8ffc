#include "common/alloc.h"
#include "common/number.h"
#include "tests/support/check.h"

static int64_t parsed(const char *text)
{
    uint64_t value;
    struct error err;
    return number_parse(text, &value, &err) ? (int64_t)value : -1;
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
