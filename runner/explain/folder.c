#include "runner/explain/folder.h"
#include "common/alloc.h"
#include "common/file.h"
#include "reduce/summary/speedup.h"
#include "runner/schedule/claim.h"
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPLAIN_NAME "explain"
#define EXPLAIN_FILE "explain.json"
#define INPUTS_DIRECTORY "program"

enum { NAME_BYTES = 64 };

char *explain_name(const char *path)
{
    const char *base = basename(path) + strspn(basename(path), ".");
    char *name = xformat("%.*s%s", NAME_BYTES, base, !*base || speedup_is_mean_name(base) ? "_" : "");
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("._-", *at))
            *at = '_';
    return name;
}

/* Two processes that look at once take different ones. The first has `first_suffix`, and the others a number. */
static char *make_first_free(const char *stem, const char *first_suffix, const char *separator, struct error *err)
{
    for (unsigned number = 1;; number++) {
        char *path = number == 1 ? xformat("%s%s", stem, first_suffix) : xformat("%s%s%u", stem, separator, number);
        if (mkdir(path, 0777) == 0)
            return path;
        bool taken = errno == EEXIST || error_system(err, ERROR_INPUT, errno, "cannot make %s", path);
        free(path);
        if (!taken)
            return NULL;
    }
}

static bool make_usual(struct explain_folder *folder, const char *name, struct error *err)
{
    folder->made_levels = 1 + !path_exists("results");
    char *stem = xformat("results/" EXPLAIN_NAME "-%s", name);
    folder->path = file_make_directories("results", err) ? make_first_free(stem, "", "-", err) : NULL;
    free(stem);
    return folder->path || error_wrap(err, "choose a directory with -o");
}

static bool is_ours(const char *directory, const char *file)
{
    struct error ignored;
    char *path = path_join(directory, file);
    json_t *campaign = json_read_file(path, &ignored);
    bool ours = !strcmp(json_get_text(campaign, "name", ""), EXPLAIN_NAME) && json_object_get(campaign, "benchmarks");
    json_decref(campaign);
    free(path);
    return ours;
}

static bool make_given(struct explain_folder *folder, const char *given, struct error *err)
{
    static const char *const files[] = {EXPLAIN_FILE, CAMPAIGN_FILE};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (path_has(given, files[i]) && !is_ours(given, files[i]))
            return error_set(err, "%s/%s is not from an earlier explain; choose another directory with -o", given,
                             files[i]);
    folder->made_levels = !path_exists(given);
    folder->path = xstrdup(given);
    for (size_t length = strlen(given); length > 1 && given[length - 1] == '/';)
        folder->path[--length] = '\0';
    return claim_check(given, err) && file_make_directories(given, err);
}

bool explain_folder_open(struct explain_folder *folder, const char *given, const char *name, struct error *err)
{
    *folder = (struct explain_folder){0};
    if (!(given ? make_given(folder, given, err) : make_usual(folder, name, err)) ||
        !(folder->absolute = path_absolute_text(folder->path, err)) ||
        !(folder->lease = lease_acquire(folder->absolute, LEASE_TAKE_OVER, "launch", err)))
        return false;
    char *stem = path_join(folder->absolute, INPUTS_DIRECTORY);
    folder->inputs = make_first_free(stem, "", "-", err);
    folder->campaign = path_join(folder->path, EXPLAIN_FILE);
    free(stem);
    return folder->inputs;
}

/* So that the folder can be moved. */
static void make_relative(json_t *value, const char *directory)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        make_relative(json_array_get(value, i), directory);
    const char *path = json_string_value(value);
    size_t length = strlen(directory);
    if (path && !strncmp(path, directory, length) && path[length] == '/')
        json_string_set(value, path + length + 1);
}

bool explain_folder_write_campaign(struct explain_folder *folder, const json_t *benchmark, const json_t *keys,
                                   struct error *err)
{
    json_t *own = json_deep_copy(benchmark), *value;
    const char *key;
    json_object_foreach(own, key, value)
        if (strcmp(key, "args") != 0)
            make_relative(value, folder->absolute);
    /* The benchmark is known to end, so the budget only stops a simulator that hangs. */
    json_t *campaign = json_pack("{ss s{ss ss} s{sb} s[o]}", "name", EXPLAIN_NAME, "budget", "max_cycles", "1T",
                                 "timeout_seconds", "1d", "defaults", "trace", true, "benchmarks", own);
    json_object_update(campaign, (json_t *)keys);
    bool ok = json_write_file(folder->campaign, campaign, err);
    json_decref(campaign);
    lease_release(folder->lease);
    folder->lease = NULL;
    return ok;
}

void explain_folder_abandon(struct explain_folder *folder)
{
    struct error ignored;
    if (folder->inputs)
        file_remove_tree(folder->inputs, &ignored);
    lease_release(folder->lease);
    folder->lease = NULL;
    char *path = xstrdup(folder->path ? folder->path : "");
    for (int level = 0; level < folder->made_levels && rmdir(path) == 0; level++) {
        char *parent = path_directory(path);
        free(path);
        path = parent;
    }
    free(path);
}

void explain_folder_close(struct explain_folder *folder)
{
    lease_release(folder->lease);
    free(folder->inputs);
    free(folder->campaign);
    free(folder->absolute);
    free(folder->path);
}
