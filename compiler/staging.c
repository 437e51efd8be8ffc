#include "compiler/staging.h"
#include "common/alloc.h"
#include "common/checked_json.h"
#include "common/file.h"
#include "common/run_files.h"
#include "tracer/partition.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECEIPT "receipt.json"
#define RETIRED_TRACE TRACE_DIRECTORY ".compiled"
enum { RECEIPT_VERSION = 1, OPEN_ATTEMPTS = 3 };

/* A process number could come again, and bring a removed directory back to life. */
static char *unique_path(const char *directory, const char *prefix)
{
    uint64_t token;
    while (getrandom(&token, sizeof token, 0) != sizeof token)
        continue;
    return xformat("%s/%s-%016" PRIx64 ".tmp", directory, prefix, token);
}

/* 0, or an errno value. It never makes a parent, which may have been removed in order to stop this process. */
static int make_directory(const struct staging *staging, const char *path, struct error *err)
{
    int number = mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : errno;
    if (number == EACCES || number == EPERM || number == EROFS)
        error_format(err, ERROR_IO, 0,
                     "%s must be compiled first, and is read-only (%s); copy it to a place where you can write",
                     staging->run_directory, strerror(number));
    else if (number)
        error_format(err, ERROR_IO, number, "cannot compile %s", staging->run_directory);
    return number;
}

static int try_to_open(struct staging *staging, const char *run_directory, struct error *err)
{
    char *trace = path_join(run_directory, TRACE_DIRECTORY);
    struct stat status;
    bool is_link = lstat(trace, &status) == 0 && S_ISLNK(status.st_mode);
    staging->run_directory = run_directory;
    staging->directory = unique_path(trace, TRACE_PARTITION_PREFIX "staging");
    free(trace);
    staging->files = path_join(staging->directory, "files");
    /* Through a link, ".." leads somewhere else. */
    staging->fenced_run = is_link ? xstrdup(run_directory) : path_join(staging->directory, "../..");
    char *mfir = path_join(staging->fenced_run, MFIR_DIRECTORY);
    const char *needed[] = {staging->directory, staging->files, mfir};
    int number = 0;
    for (size_t i = 0; !number && i < COUNT_OF(needed); i++)
        number = make_directory(staging, needed[i], err);
    free(mfir);
    if (number)
        staging_close(staging);
    return number;
}

/* The trace may be replaced between one directory and the next. */
bool staging_open(struct staging *staging, const char *run_directory, struct error *err)
{
    int number = ENOENT;
    for (int attempt = 0; number == ENOENT && attempt < OPEN_ATTEMPTS; attempt++)
        number = try_to_open(staging, run_directory, err);
    return number == 0;
}

bool staging_close(struct staging *staging)
{
    struct error ignored; /* what is left goes with the trace */
    bool was_there = path_exists(staging->files);
    file_remove_tree(staging->directory, &ignored);
    free(staging->directory);
    free(staging->fenced_run);
    free(staging->files);
    return was_there;
}

bool staging_publish(const struct staging *staging, const char *step, const json_t *receipt, struct error *err)
{
    char *path = path_join(staging->files, RECEIPT), *published = xformat("%s/../%s", staging->directory, step);
    json_t *file = json_pack("{si sO?}", "version", RECEIPT_VERSION, "receipt", receipt);
    bool ok = checked_json_write(path, file, err);
    json_decref(file);
    if (ok && rename(staging->files, published) != 0) {
        int number = errno;
        ok = path_exists(published) ? file_remove_tree(staging->files, err)
                                    : error_system(err, ERROR_IO, number, "cannot write %s/" TRACE_DIRECTORY "/%s",
                                                   staging->run_directory, step);
    }
    free(published);
    free(path);
    return ok && make_directory(staging, staging->files, err) == 0;
}

/* A trace that is a link may lie on another file system. */
static bool copy_across(const char *from, const char *to, struct error *err)
{
    size_t bytes;
    char *data = file_read(from, SIZE_MAX, &bytes, err);
    bool ok = data && file_write(to, data, bytes, err);
    if (ok)
        unlink(from);
    free(data);
    return ok;
}

static bool install_file(const struct staging *staging, const char *published, const char *name, struct error *err)
{
    char *from = path_join(published, name), *to = xformat("%s/" MFIR_DIRECTORY "/%s", staging->fenced_run, name);
    bool moved = rename(from, to) == 0 ||
                 (errno == EXDEV ? copy_across(from, to, err)
                                 : error_system(err, ERROR_IO, errno, "cannot write %s/" MFIR_DIRECTORY "/%s",
                                                staging->run_directory, name));
    /* Another process may have been quicker. */
    bool ok = moved || !path_exists(from);
    free(from);
    free(to);
    return ok;
}

static int is_made_file(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strcmp(entry->d_name, RECEIPT) != 0;
}

bool staging_install(const struct staging *staging, const char *step, struct error *err)
{
    char *published = xformat("%s/../%s", staging->directory, step);
    struct dirent **entries = NULL;
    int count = scandir(published, &entries, is_made_file, path_compare_entries);
    bool ok = count >= 0 ||
              error_system(err, ERROR_IO, errno, "cannot read %s/" TRACE_DIRECTORY "/%s", staging->run_directory, step);
    for (int i = 0; i < count; i++) {
        ok = ok && install_file(staging, published, entries[i]->d_name, err);
        free(entries[i]);
    }
    free(entries);
    free(published);
    return ok;
}

json_t *staging_read_receipt(const char *run_directory, const char *step, struct error *err)
{
    char *path = xformat("%s/" TRACE_DIRECTORY "/%s/" RECEIPT, run_directory, step);
    json_t *file = checked_json_read(path, err);
    json_t *receipt =
        json_get_integer(file, "version", 0) == RECEIPT_VERSION ? json_incref(json_object_get(file, "receipt")) : NULL;
    if (file && !receipt)
        error_format(err, ERROR_DAMAGED, 0, "%s is not a receipt of version %d", path, RECEIPT_VERSION);
    json_decref(file);
    free(path);
    return receipt;
}

void staging_unlink(const struct staging *staging, const char *folder, const char *name)
{
    char *path = xformat("%s/%s/%s", staging->fenced_run, folder, name);
    unlink(path);
    free(path);
}

bool staging_retire_trace(const struct staging *staging, struct error *err)
{
    char *trace = path_join(staging->fenced_run, TRACE_DIRECTORY);
    char *retired = unique_path(staging->run_directory, RETIRED_TRACE);
    bool ok = rename(trace, retired) == 0 ||
              error_system(err, ERROR_IO, errno, "cannot remove %s/" TRACE_DIRECTORY, staging->run_directory);
    free(retired);
    free(trace);
    return ok;
}

void staging_sweep(const char *run_directory)
{
    DIR *listing = opendir(run_directory);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strncmp(entry->d_name, RETIRED_TRACE, strlen(RETIRED_TRACE)) != 0 ||
            !(file_is_temporary(entry->d_name) || !strcmp(entry->d_name, RETIRED_TRACE)))
            continue;
        struct error ignored; /* nothing reads it, and the next reader tries again */
        char *path = path_join(run_directory, entry->d_name);
        file_remove_tree(path, &ignored);
        free(path);
    }
    if (listing)
        closedir(listing);
}
