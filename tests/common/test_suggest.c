#include "common/suggest.h"
#include "tests/support/check.h"

TEST(only_a_near_word_is_suggested)
{
    struct suggestion near = {.word = "core.rbo"}, far = {.word = "banana"};
    suggestion_offer(&near, "core.iq");
    suggestion_offer(&near, "core.rob");
    suggestion_offer(&far, "core.rob");
    CHECK_TEXT(suggestion_hint(&near), "; did you mean 'core.rob'?");
    CHECK_TEXT(suggestion_hint(&far), "");
}
