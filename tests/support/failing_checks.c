/* The program `failing-checks`: each of these tests must fail, which e2e/test_checkers.py requires. */
#include "tests/support/check.h"

TEST(unequal_numbers)
{
    CHECK_EQUAL(INT64_C(1) << 32, 0);
}

TEST(longer_text)
{
    CHECK_TEXT("abc", "ab");
}

TEST(null_text)
{
    CHECK_TEXT(NULL, "");
}

TEST(missing_part)
{
    CHECK_CONTAINS("abc", "ac");
}

TEST(false_requirement)
{
    REQUIRE(sizeof(char) == 2);
}

TEST(failed_call)
{
    struct error err;
    REQUIRE_OK(error_set(&err, "the cause"), &err);
}
