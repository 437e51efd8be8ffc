#include "compiler/mfir/software_names.h"

#include "common/alloc.h"
#include "common/demangle.h"
#include "common/suggest.h"
#include <stdlib.h>
#include <string.h>

struct naming {
    const char *name, **bare;
};

/* Compares from the last letter, which brings names with the same end together. */
static int compare_ends(const void *left, const void *right)
{
    const char *a = ((const struct naming *)left)->name, *b = ((const struct naming *)right)->name;
    if (a == b)
        return 0;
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

static void add_short_name(struct software_function *function)
{
    const char *symbol = function->symbol;
    if (!symbol || !symbol[symbol_stub_length(symbol)]) {
        function->short_name = symbol ? demangle_short(symbol) : xstrdup(function->name);
        return;
    }
    char *callee = xformat("%.*s", (int)symbol_stub_length(symbol), symbol);
    function->stub_for = demangle_short(callee);
    function->short_name = xformat("%s" STUB_SUFFIX, function->stub_for);
    free(callee);
}

void software_names_create(struct software_tables *tables)
{
    struct naming *sorted = xcalloc(tables->function_count + tables->inline_count + 1, sizeof *sorted);
    size_t count = 0;
    for (size_t i = 0; i < tables->function_count; i++) {
        struct software_function *function = &tables->functions[i];
        add_short_name(function);
        sorted[count++] = (struct naming){function->short_name, &function->bare_name};
    }
    for (size_t i = 0; i < tables->inline_count; i++)
        sorted[count++] = (struct naming){tables->inlines[i].name, &tables->inlines[i].bare_name};
    qsort(sorted, count, sizeof *sorted, compare_ends);
    for (size_t first = 0, end = 0; first < count;) {
        while (end < count && !compare_ends(&sorted[end], &sorted[first]))
            end++;
        const char *bare =
            bare_name(sorted[first].name, first ? sorted[first - 1].name : "", end < count ? sorted[end].name : "");
        while (first < end)
            *sorted[first++].bare = bare;
    }
    free(sorted);
}

void software_names_release(struct software_tables *tables)
{
    for (size_t i = 0; i < tables->function_count; i++) {
        free((char *)tables->functions[i].short_name);
        free((char *)tables->functions[i].stub_for);
    }
}

static bool answers(const char *short_name, const char *bare, const char *name)
{
    return bare && strlen(name) >= strlen(bare) && name_ends_scoped(short_name, name);
}

bool software_is_named(const struct software_function *function, const char *name)
{
    size_t length = strlen(name);
    if (!strncmp(function->name, name, length) && (!function->name[length] || function->name[length] == '('))
        return true;
    if (answers(function->short_name, function->bare_name, name))
        return true;
    if (!function->symbol || !strcmp(function->symbol, name))
        return function->symbol;
    /* A template's whole name starts with its return type. */
    char *plain = strchr(name, '<') && strstr(function->name, name) ? demangle(function->symbol, false) : NULL;
    bool same = plain && !strcmp(plain, name);
    free(plain);
    return same;
}

bool software_is_within(const struct software *software, int64_t pc, const char *name)
{
    const struct software_tables *tables = software_tables(software);
    const struct software_site *site = software_site(software, pc);
    for (int64_t row = site ? site->inlined : MFIR_NULL; row != MFIR_NULL; row = tables->inlines[row].parent)
        if (answers(tables->inlines[row].name, tables->inlines[row].bare_name, name))
            return true;
    return site && site->function != MFIR_NULL && software_is_named(&tables->functions[site->function], name);
}

static void offer(struct suggestion *suggestion, struct candidates *candidates, const char *name, const char *bare)
{
    if (name_ends_scoped(name, suggestion->word))
        candidates_add(candidates, name);
    suggestion_offer(suggestion, name);
    suggestion_offer(suggestion, bare);
}

bool software_check_name(const struct software *software, const char *name, struct error *err)
{
    const struct software_tables *tables = software_tables(software);
    struct suggestion suggestion = {.word = name};
    struct candidates candidates = {0};
    for (size_t i = 0; i < tables->function_count; i++) {
        if (software_is_named(&tables->functions[i], name))
            return true;
        offer(&suggestion, &candidates, tables->functions[i].short_name, tables->functions[i].bare_name);
    }
    for (size_t i = 0; i < tables->inline_count; i++) {
        if (answers(tables->inlines[i].name, tables->inlines[i].bare_name, name))
            return true;
        offer(&suggestion, &candidates, tables->inlines[i].name, tables->inlines[i].bare_name);
    }
    if (*candidates.text)
        return error_set(err, "'%s' could be several functions: %s", name, candidates.text);
    return error_set(err, "the trace has no function '%s'%s", name, suggestion_hint(&suggestion));
}

static bool is_main_piece(const struct software_tables *tables, const struct software_function *function,
                          const char *name)
{
    for (size_t i = 0; function->symbol && i < tables->function_count; i++) {
        const struct software_function *other = &tables->functions[i];
        if (other->symbol && software_is_named(other, name) && symbol_stands_for(other->symbol, function->symbol))
            return false;
    }
    return true;
}

const struct software_function *software_require_function(const struct software *software, const char *name,
                                                          struct error *err)
{
    if (!software_check_name(software, name, err))
        return NULL;
    const struct software_tables *tables = software_tables(software);
    const struct software_function *found = NULL;
    struct candidates candidates = {0};
    size_t count = 0;
    for (size_t i = 0; i < tables->function_count; i++) {
        const struct software_function *function = &tables->functions[i];
        if (software_is_named(function, name) && is_main_piece(tables, function, name)) {
            candidates_add_function(&candidates, function->symbol ? function->symbol : function->name,
                                    (uint64_t)function->pc);
            found = function;
            count++;
        }
    }
    if (!count)
        error_format(err, ERROR_INPUT, 0, "'%s' is inlined wherever it ran; name its caller, or an address", name);
    else if (count > 1)
        error_format(err, ERROR_INPUT, 0, "several functions are named '%s': %s", name, candidates.text);
    return count == 1 ? found : NULL;
}
