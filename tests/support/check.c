/* The test program: `unit-tests [FILE [TEST]]` runs the tests whose file and name contain the arguments. */
#include "tests/support/check.h"
#include "common/alloc.h"
#include "common/file.h"
#include <CUnit/Basic.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Constructors fill this before main, so it has to be global. */
static struct {
    struct entry {
        const char *file, *name;
        void (*test)(void);
    } * tests;
    size_t test_count, test_capacity;
    char *scratch;
    char **paths;
    size_t path_count, path_capacity;
} program;

void check_register(const char *file, const char *name, void (*test)(void))
{
    ARRAY_RESERVE(program.tests, program.test_capacity, program.test_count + 1);
    program.tests[program.test_count++] = (struct entry){file, name, test};
}

static bool report(bool holds, char *message, const char *file, unsigned line)
{
    CU_assertImplementation(holds, line, message, file, "", CU_FALSE);
    free(message);
    return holds;
}

void check_pass(void)
{
    CU_PASS("");
}

bool check_equal(int64_t actual, int64_t expected, const char *what, const char *file, unsigned line)
{
    if (actual == expected)
        return report(true, xstrdup(what), file, line);
    return report(false,
                  xformat("%s is %" PRId64 " (%#" PRIx64 "), not %" PRId64 " (%#" PRIx64 ")", what, actual, actual,
                          expected, expected),
                  file, line);
}

bool check_text(const char *actual, const char *expected, bool whole, const char *file, unsigned line)
{
    bool holds = actual && (whole ? strcmp(actual, expected) == 0 : strstr(actual, expected) != NULL);
    return report(holds, xformat("\"%s\" %s \"%s\"", actual ? actual : "(null)", whole ? "is not" : "lacks", expected),
                  file, line);
}

void check_abandon(const char *why, const char *file, unsigned line)
{
    CU_assertImplementation(CU_FALSE, line, why, file, "", CU_TRUE);
    abort();
}

const char *check_scratch_path(const char *name)
{
    if (!program.scratch) {
        struct error err;
        program.scratch = file_make_temporary_directory(&err);
        REQUIRE_OK(program.scratch, &err);
    }
    ARRAY_RESERVE(program.paths, program.path_capacity, program.path_count + 1);
    char *path = xformat("%s/%zu-%s", program.scratch, program.path_count, name);
    return program.paths[program.path_count++] = path;
}

int main(int argc, char **argv)
{
    if (CU_initialize_registry() != CUE_SUCCESS)
        return 2;
    CU_pSuite suite = NULL;
    for (size_t i = 0; i < program.test_count; i++) {
        const struct entry *entry = &program.tests[i];
        if ((argc > 1 && !strstr(entry->file, argv[1])) || (argc > 2 && !strstr(entry->name, argv[2])))
            continue;
        if (!suite || strcmp(suite->pName, entry->file) != 0)
            suite = CU_add_suite(entry->file, NULL, NULL);
        CU_add_test(suite, entry->name, entry->test);
    }
    CU_basic_run_tests();
    bool passed = CU_get_number_of_tests_run() > 0 && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    struct error err;
    if (program.scratch && !file_remove_tree(program.scratch, &err))
        fprintf(stderr, "%s\n", err.text);
    return passed ? 0 : 1;
}
