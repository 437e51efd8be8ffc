#include "common/json.h"
#include "tests/support/check.h"
#include <string.h>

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
