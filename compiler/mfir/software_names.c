#include "compiler/mfir/software_names.h"

#include "common/alloc.h"
#include "common/demangle.h"
#include "common/suggest.h"
#include <stdlib.h>
#include <string.h>

/* Compares from the last letter, which brings names with the same end together. */
static int compare_ends(const void *left, const void *right)
{
    const char *a = (*(struct software_function *const *)left)->short_name;
    const char *b = (*(struct software_function *const *)right)->short_name;
    size_t i = strlen(a), j = strlen(b);
    for (; i && j; i--, j--)
        if (a[i - 1] != b[j - 1])
            return a[i - 1] == ':' ? -1 : b[j - 1] == ':' ? 1 : a[i - 1] - b[j - 1];
    return (i > 0) - (j > 0);
}

static const char *bare_name(const char *name, const char *before, const char *after)
{
    for (const char *end = name + strlen(name); end > name; end--)
        if (name_ends_scoped(name, end) && !name_ends_scoped(before, end) && !name_ends_scoped(after, end))
            return end;
    return name;
}

void software_names_create(struct software_tables *tables)
{
    size_t count = tables->function_count;
    struct software_function **sorted = xcalloc(count + 1, sizeof(struct software_function *));
    for (size_t i = 0; i < count; i++) {
        struct software_function *function = sorted[i] = &tables->functions[i];
        function->short_name = demangle_short(function->symbol ? function->symbol : function->name);
    }
    qsort(sorted, count, sizeof(struct software_function *), compare_ends);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !strcmp(sorted[end]->short_name, sorted[first]->short_name))
            end++;
        for (size_t i = first; i < end; i++)
            sorted[i]->bare_name = bare_name(sorted[i]->short_name, first ? sorted[first - 1]->short_name : "",
                                             end < count ? sorted[end]->short_name : "");
    }
    free(sorted);
}

void software_names_release(struct software_tables *tables)
{
    for (size_t i = 0; i < tables->function_count; i++)
        free((char *)tables->functions[i].short_name);
}

bool software_is_named(const struct software_function *function, const char *name)
{
    size_t length = strlen(name);
    if (!strncmp(function->name, name, length) && (!function->name[length] || function->name[length] == '('))
        return true;
    if (function->bare_name && length >= strlen(function->bare_name) && name_ends_scoped(function->short_name, name))
        return true;
    if (!function->symbol || !strcmp(function->symbol, name))
        return function->symbol;
    /* A template's whole name starts with its return type. */
    char *plain = strchr(name, '<') && strstr(function->name, name) ? demangle(function->symbol, false) : NULL;
    bool same = plain && !strcmp(plain, name);
    free(plain);
    return same;
}

bool software_check_name(const struct software *software, const char *name, struct error *err)
{
    const struct software_tables *tables = software_tables(software);
    struct suggestion suggestion = {.word = name};
    struct candidates candidates = {0};
    for (size_t i = 0; i < tables->function_count; i++) {
        const struct software_function *function = &tables->functions[i];
        if (software_is_named(function, name))
            return true;
        if (name_ends_scoped(function->short_name, name))
            candidates_add(&candidates, function->short_name);
        suggestion_offer(&suggestion, function->short_name);
        suggestion_offer(&suggestion, function->bare_name);
    }
    if (*candidates.text)
        return error_set(err, "'%s' could be several functions: %s", name, candidates.text);
    return error_set(err, "the trace has no function '%s'%s", name, suggestion_hint(&suggestion));
}
