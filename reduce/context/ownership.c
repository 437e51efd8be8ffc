#include "reduce/context/ownership.h"

#include "common/alloc.h"
#include "common/demangle.h"
#include "common/numbering.h"
#include "common/sorted.h"

struct ownership {
    const struct software_tables *tables;
    struct numbering files; /* by pointer, since the layer's rows share them */
    bool *system;
    size_t capacity;
    enum { UNDECIDED, USERS, LIBRARYS } * functions; /* by row */
    bool user_has_lines;
};

/* Where compilers look for <headers> by default: a distribution's folders, a sysroot's, and a toolchain's own. */
static bool is_system_path(const char *file)
{
    static const char *const folders[] = {
        "/usr/include/", "/usr/local/include/", "/usr/lib/",     "/include/c++/",  "/lib/gcc/", "/lib/gcc-cross/",
        "/lib/clang/",   "-gnu/include/",       "-elf/include/", "-musl/include/", "/rustc/",
    };
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (strstr(file, folders[i]))
            return true;
    return false;
}

static bool is_system_file(struct ownership *ownership, const char *file)
{
    size_t known = ownership->files.count, number = numbering_add(&ownership->files, (intptr_t)file);
    ARRAY_RESERVE(ownership->system, ownership->capacity, number + 1);
    if (number == known)
        ownership->system[number] = is_system_path(file);
    return ownership->system[number];
}

bool ownership_is_users(struct ownership *ownership, const struct software_function *function, const char *file)
{
    if (function && function->runtime == 1)
        return false;
    if (file)
        return !is_system_file(ownership, file);
    return !ownership->user_has_lines && !(function && name_is_reserved(function->short_name));
}

/* The file in which the real function has the line that a site comes from. */
static const char *outermost_file(const struct software_tables *tables, const struct software_site *site)
{
    const char *file = site->file;
    for (int64_t row = site->inlined; row != MFIR_NULL; row = tables->inlines[row].parent)
        file = tables->inlines[row].file;
    return file;
}

/* Without inlined calls, a function of the user's shows lines of headers, and a template's shows the user's. */
static bool judge_function(struct ownership *ownership, const struct software_function *function)
{
    const struct software_tables *tables = ownership->tables;
    bool users = false, others = false;
    for (size_t i = SORTED_BELOW(tables->sites, tables->site_count, function->pc);
         i < tables->site_count && tables->sites[i].pc < function->end_pc; i++) {
        const char *file = outermost_file(tables, &tables->sites[i]);
        if (file)
            *(ownership_is_users(ownership, function, file) ? &users : &others) = true;
    }
    if (users && others)
        return !name_is_reserved(function->short_name);
    return users || (!others && ownership_is_users(ownership, function, NULL));
}

bool ownership_has_function(struct ownership *ownership, const struct software_function *function)
{
    if (!function)
        return ownership_is_users(ownership, NULL, NULL);
    size_t row = (size_t)(function - ownership->tables->functions);
    if (ownership->functions[row] == UNDECIDED)
        ownership->functions[row] = judge_function(ownership, function) ? USERS : LIBRARYS;
    return ownership->functions[row] == USERS;
}

struct ownership *ownership_create(const struct software *software)
{
    struct ownership *ownership = xcalloc(1, sizeof *ownership);
    const struct software_tables *tables = ownership->tables = software_tables(software);
    ownership->functions = xcalloc(tables->function_count + 1, sizeof *ownership->functions);
    for (size_t i = 0; i < tables->site_count && !ownership->user_has_lines; i++) {
        const struct software_site *site = &tables->sites[i];
        ownership->user_has_lines = site->file && site->function != MFIR_NULL &&
                                    ownership_is_users(ownership, &tables->functions[site->function], site->file);
    }
    return ownership;
}

void ownership_destroy(struct ownership *ownership)
{
    numbering_release(&ownership->files);
    free(ownership->system);
    free(ownership->functions);
    free(ownership);
}
