/* Declaring CUnit tests, and checks that print the values which they compare. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include "common/error.h"
#include <CUnit/CUnit.h>
#include <stdint.h>

/* TEST(a_sentence_that_names_the_behaviour) { ... } joins the suite of its file. */
#define TEST(name)                                                 \
    static void name(void);                                        \
    __attribute__((constructor)) static void name##_register(void) \
    {                                                              \
        check_register(__FILE__, #name, name);                     \
    }                                                              \
    static void name(void)

#define CHECK_EQUAL(actual, expected) check_equal((int64_t)(actual), (int64_t)(expected), #actual, __FILE__, __LINE__)
#define CHECK_TEXT(actual, expected) check_text(actual, expected, true, __FILE__, __LINE__)
#define CHECK_CONTAINS(actual, part) check_text(actual, part, false, __FILE__, __LINE__)
/* These two end the test when they fail; REQUIRE_OK prints the error of a call that should have succeeded. */
#define REQUIRE(holds) ((holds) ? check_pass() : check_abandon(#holds, __FILE__, __LINE__))
#define REQUIRE_OK(call, err) ((call) ? check_pass() : check_abandon((err)->text, __FILE__, __LINE__))

void check_register(const char *file, const char *name, void (*test)(void));
bool check_equal(int64_t actual, int64_t expected, const char *what, const char *file, unsigned line);
bool check_text(const char *actual, const char *expected, bool whole, const char *file, unsigned line);
void check_pass(void);
_Noreturn void check_abandon(const char *why, const char *file, unsigned line);

/* A path that does not exist yet and ends in `name`, inside a directory that is removed when the tests end. */
const char *check_scratch_path(const char *name);

#endif
