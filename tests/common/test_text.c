#include "common/json.h"
#include "common/number.h"
#include "common/suggest.h"
#include "tests/support/check.h"
#include <string.h>

static int64_t parsed(const char *text)
{
    uint64_t value;
    struct error err;
    return number_parse(text, &value, &err) ? (int64_t)value : -1;
}

TEST(counts_are_read_in_every_spelling)
{
    const char *spellings[] = {"2000000", "2M", "2e6", " 2_000_000 ", "0.002G", "0x1e8480", "2000 k", "0.2e7"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        CHECK_EQUAL(parsed(spellings[i]), 2000000);
    CHECK_EQUAL(parsed("1.5MiB"), 3 << 19);
    CHECK_EQUAL(parsed("9223372036854775807"), INT64_MAX);
}

TEST(what_is_not_a_whole_count_is_refused)
{
    const char *bad[] = {"", "-1", "1.5", "2MB", "M", "1e", "1e19", "9223372036854775808", "99999999999999999999999T"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        CHECK_EQUAL(parsed(bad[i]), -1);
}

TEST(json_may_have_a_bom_comments_and_trailing_commas)
{
    const char *text = "\xef\xbb\xbf{\r\n // note\r\n \"a\": \"x//y,]\", /* b */ \"b\": [1, 2,],\r\n}";
    struct error err;
    json_t *value = json_parse_text(text, strlen(text), "f", &err);
    REQUIRE_OK(value, &err);
    CHECK_TEXT(json_get_text(value, "a", ""), "x//y,]");
    CHECK_EQUAL(json_array_size(json_object_get(value, "b")), 2);
    json_decref(value);
}

TEST(a_json_error_names_its_line)
{
    const char *text = "{\n/* one\ntwo */\n\"a\": 1, \"a\": 2}";
    struct error err;
    REQUIRE(!json_parse_text(text, strlen(text), "f.json", &err));
    CHECK_CONTAINS(err.text, "f.json:4:");
    char deep[JSON_LIMIT_DEPTH + 1];
    memset(deep, '[', sizeof deep);
    REQUIRE(!json_parse_text(deep, sizeof deep, "f.json", &err));
    CHECK_CONTAINS(err.text, "nested deeper");
}

TEST(bytes_that_are_not_utf8_are_replaced)
{
    json_t *value = json_text("caf\xe9 \xc3\xa9");
    CHECK_TEXT(json_string_value(value), "caf\xef\xbf\xbd \xc3\xa9");
    json_decref(value);
}

TEST(only_a_near_word_is_suggested)
{
    struct suggestion near = {.word = "core.rbo"}, far = {.word = "banana"};
    suggestion_offer(&near, "core.iq");
    suggestion_offer(&near, "core.rob");
    suggestion_offer(&far, "core.rob");
    CHECK_TEXT(suggestion_hint(&near), "; did you mean 'core.rob'?");
    CHECK_TEXT(suggestion_hint(&far), "");
}
