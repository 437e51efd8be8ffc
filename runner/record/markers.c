#include "runner/record/markers.h"
#include "common/alloc.h"
#include "common/elf.h"
#include "common/file.h"
#include "runner/record/child.h"
#include "runner/record/symbols.h"
#include <stdlib.h>
#include <string.h>

/* The program, and then its libraries. */
struct files {
    const struct record_request *request;
    struct elf_image *images;
    size_t count, capacity;
};

/* False if it cannot be read, or may bring more code. */
static bool add_file(struct files *files, const char *path)
{
    const char *directory = files->request->directory;
    char *here = directory ? path_join(directory, path) : xstrdup(path);
    struct error ignored;
    ARRAY_RESERVE(files->images, files->capacity, files->count + 1);
    bool ok = !code_file_may_load_more(here, files->count > 0) &&
              elf_read_module(&files->images[files->count], here, SET_X86_64, &ignored);
    files->count += ok;
    free(here);
    return ok;
}

/* The line is "\tNAME => PATH (0xADDRESS)" or "\tPATH (0xADDRESS)". The vDSO has no file. */
static bool add_listed(struct files *files, char *line)
{
    char *address = strrchr(line, '('), *arrow = strstr(line, " => ");
    if (*line != '\t' || !address || address[-1] != ' ')
        return false;
    address[-1] = '\0';
    return !strncmp(line, "\tlinux-vdso.", strlen("\tlinux-vdso.")) ||
           add_file(files, arrow ? arrow + strlen(" => ") : line + 1);
}

/* True if these files are all the code that the process can have. */
static bool add_all(struct files *files, const char *path)
{
    if (!add_file(files, path))
        return false;
    if (!files->images->interpreter)
        return true;
    char *listing = recorded_child_list_libraries(files->request, files->images->interpreter, path), *rest;
    bool ok = listing && *listing;
    for (char *line = ok ? strtok_r(listing, "\n", &rest) : NULL; ok && line; line = strtok_r(NULL, "\n", &rest))
        ok = add_listed(files, line);
    free(listing);
    return ok;
}

bool record_check_markers(const struct record_request *request, const struct record_plan *plan, const char *path,
                          struct error *err)
{
    bool has_names = false, ok = true;
    for (size_t i = 0; i < MARKER_COUNT; i++)
        has_names |= plan->markers[i].symbol != NULL;
    struct files files = {.request = request};
    bool is_known = has_names && !plan->is_process_given && add_all(&files, path);
    for (size_t i = 0; is_known && ok && i < MARKER_COUNT; i++) {
        const struct record_marker *marker = &plan->markers[i];
        uint64_t address;
        ok = !marker->symbol || elf_require_address(files.images, files.count, marker->symbol, &address, err) ||
             error_wrap(err, "%s", marker->option);
    }
    for (size_t i = 0; i < files.count; i++)
        elf_release(&files.images[i]);
    free(files.images);
    return ok;
}
