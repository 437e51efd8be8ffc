/* The columns of the vocabulary's tables agree with what the words' names say. */
#include "common/alloc.h"
#include "common/vocabulary.h"
#include "tests/support/check.h"
#include <stdlib.h>
#include <string.h>

TEST(a_stall_lies_under_the_branch_that_its_path_starts_with)
{
    for (enum stall stall = 0; stall < STALL_COUNT; stall++) {
        char *branch = xformat("%.*s", (int)strcspn(stall_words.names[stall], "/"), stall_words.names[stall]);
        CHECK_TEXT(topdown_words.names[stall_topdown(stall)], branch);
        free(branch);
    }
}

TEST(each_squash_has_the_recovery_of_its_name)
{
    for (enum squash_cause cause = SQUASH_NONE + 1; cause < SQUASH_COUNT; cause++) {
        char *path = xformat("bad-speculation/recovery/%s", squash_words.names[cause]);
        CHECK_TEXT(stall_words.names[stall_of_recovery(cause)], path);
        free(path);
    }
}

TEST(traits_follow_the_names_and_a_null_has_none)
{
    for (int unit = 0; unit < UNIT_COUNT; unit++) {
        const char *name = unit_words.names[unit];
        CHECK_EQUAL(unit_loads(unit), strstr(name, "load") || strstr(name, "atomic"));
        CHECK_EQUAL(unit_stores(unit), strstr(name, "store") != NULL);
    }
    for (int control = 0; control < CONTROL_COUNT; control++)
        CHECK_EQUAL(control_is_call(control), strstr(control_words.names[control], "call") != NULL);
    CU_ASSERT(!unit_accesses_memory(-1) && !control_is_call(-1));
    CHECK_EQUAL(control_squash_cause(-1), SQUASH_UNKNOWN);
}
