#include "reduce/sql/run_filter.h"
#include <stdlib.h>
#include <string.h>

static bool has_tests(const struct run_filter *filter, const struct key_test *tests, size_t count)
{
    if (!filter->passed || count != filter->test_count)
        return false;
    for (size_t i = 0; i < count; i++)
        if (tests[i].key != filter->tests[i].key || tests[i].passes != filter->tests[i].passes ||
            strcmp(tests[i].text, filter->tests[i].text) != 0)
            return false;
    return true;
}

void run_filter_apply(struct run_filter *filter, const struct runs *runs, size_t run_count,
                      const struct key_test *tests, size_t test_count)
{
    if (has_tests(filter, tests, test_count))
        return;
    run_filter_release(filter);
    filter->test_count = test_count;
    filter->passed = xcalloc(run_count, sizeof *filter->passed);
    filter->passed_count = 0;
    for (size_t i = 0; i < test_count; i++)
        filter->tests[i] = (struct key_test){tests[i].key, tests[i].passes, xstrdup(tests[i].text)};
    for (size_t run = 0; run < run_count; run++) {
        size_t i = 0;
        while (i < test_count && tests[i].passes(run_key(&runs->at[run], tests[i].key), tests[i].text))
            i++;
        if (i == test_count)
            filter->passed[filter->passed_count++] = run;
    }
}

void run_filter_release(struct run_filter *filter)
{
    for (size_t i = 0; i < filter->test_count; i++)
        free((char *)filter->tests[i].text);
    free(filter->passed);
}
