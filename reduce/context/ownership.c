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

static bool is_reserved(const struct software_function *function)
{
    const char *name = function->short_name;
    if (function->module && name[0] == '_' && name[1] != '_')
        return !strcmp(name, "_start");
    return name_is_reserved(name);
}

bool ownership_is_users(struct ownership *ownership, const struct software_function *function, const char *file)
{
    if (function && function->runtime == 1)
        return false;
    if (file)
        return !is_system_file(ownership, file);
    return !ownership->user_has_lines && !(function && is_reserved(function));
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
        return !is_reserved(function);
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

static bool has_users_line(struct ownership *ownership, const struct software_function *function)
{
    const struct software_tables *tables = ownership->tables;
    for (size_t i = SORTED_BELOW(tables->sites, tables->site_count, function->pc);
         i < tables->site_count && tables->sites[i].pc < function->end_pc; i++)
        if (tables->sites[i].file && ownership_is_users(ownership, function, tables->sites[i].file))
            return true;
    return false;
}

/* Where there are modules, `main` must have them, or most functions of one module. A module's functions are neighbours.
 */
static bool user_has_lines(struct ownership *ownership)
{
    const struct software_tables *tables = ownership->tables;
    int64_t votes = 0;
    for (size_t i = 0; i < tables->function_count; i++) {
        const struct software_function *function = &tables->functions[i];
        bool has_line = has_users_line(ownership, function);
        if (has_line && (!function->module || !strcmp(function->name, "main")))
            return true;
        votes += has_line ? 1 : function->runtime == 1 || is_reserved(function) ? 0 : -1;
        if (i + 1 < tables->function_count && function[1].module == function->module)
            continue;
        if (votes > 0)
            return true;
        votes = 0;
    }
    return false;
}

struct ownership *ownership_create(const struct software *software)
{
    struct ownership *ownership = xcalloc(1, sizeof *ownership);
    ownership->tables = software_tables(software);
    ownership->functions = xcalloc(ownership->tables->function_count + 1, sizeof *ownership->functions);
    ownership->user_has_lines = user_has_lines(ownership);
    return ownership;
}

void ownership_destroy(struct ownership *ownership)
{
    numbering_release(&ownership->files);
    free(ownership->system);
    free(ownership->functions);
    free(ownership);
}
