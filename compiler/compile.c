/* The directory is the only state. A compiled partition leaves a receipt in trace/, its entry for the manifest; trace/
 * goes away, by one rename, once the manifest is written. */
#include "compiler/compile.h"
#include "common/alloc.h"
#include "common/digest.h"
#include "common/file.h"
#include "common/json.h"
#include "common/number.h"
#include "common/run_files.h"
#include "compiler/mapping.h"
#include "compiler/mfir/complete.h"
#include "compiler/mfir/invariants.h"
#include "compiler/mfir/layout.h"
#include "compiler/mfir/manifest.h"
#include "compiler/software/build.h"
#include "compiler/translate.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define SPENT_TRACE "trace.compiled"
#define RECEIPT_SUFFIX ".json"

static enum compile_stage stage_of(const char *run_directory)
{
    if (path_has(run_directory, TRACE_DIRECTORY "/" TRACE_DESCRIPTION))
        return COMPILE_SEALED;
    if (path_has(run_directory, TRACE_DIRECTORY))
        return COMPILE_OPEN;
    return path_has(run_directory, MFIR_DIRECTORY "/" MFIR_MANIFEST) ? COMPILE_DONE : COMPILE_UNTRACED;
}

struct compile_progress compile_progress(const char *run_directory)
{
    struct compile_progress progress = {.stage = stage_of(run_directory)};
    char *trace = path_join(run_directory, TRACE_DIRECTORY);
    DIR *listing = opendir(trace);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char *suffix;
        if (strncmp(entry->d_name, TRACE_PARTITION_PREFIX, strlen(TRACE_PARTITION_PREFIX)) != 0)
            continue;
        uint64_t index = strtoull(entry->d_name + strlen(TRACE_PARTITION_PREFIX), &suffix, 10);
        bool compiled = !strcmp(suffix, RECEIPT_SUFFIX);
        if (compiled || !strcmp(suffix, TRACE_PARTITION_SUFFIX))
            progress.sealed = max_u64(progress.sealed, index + 1);
        progress.compiled += compiled;
    }
    if (listing)
        closedir(listing);
    free(trace);
    return progress;
}

static char *partition_file(const char *run_directory, uint64_t index, const char *suffix)
{
    char *trace = path_join(run_directory, TRACE_DIRECTORY), *path = trace_partition_path(trace, index, suffix);
    free(trace);
    return path;
}

/* The partition is looked for first, since its receipt appears before it goes. */
enum partition_state compile_partition_state(const char *run_directory, uint64_t index)
{
    char *partition = partition_file(run_directory, index, TRACE_PARTITION_SUFFIX);
    char *receipt = partition_file(run_directory, index, RECEIPT_SUFFIX);
    bool sealed = path_exists(partition), compiled = path_exists(receipt) || stage_of(run_directory) == COMPILE_DONE;
    free(partition);
    free(receipt);
    return compiled ? PARTITION_COMPILED : sealed ? PARTITION_SEALED : PARTITION_ABSENT;
}

static bool write_shard(const char *run_directory, const struct trace_partition *partition, uint64_t index,
                        struct error *err)
{
    char *mfir = path_join(run_directory, MFIR_DIRECTORY),
         *receipt = partition_file(run_directory, index, RECEIPT_SUFFIX);
    json_t *entry = file_make_directories(mfir, err) ? translate_partition(partition, mfir, index, err) : NULL;
    bool ok = entry && json_write_file(receipt, entry, err);
    if (ok)
        unlink(partition->path);
    json_decref(entry);
    free(receipt);
    free(mfir);
    return ok;
}

bool compile_partition(const char *run_directory, uint64_t index, struct error *err)
{
    if (compile_partition_state(run_directory, index) == PARTITION_COMPILED)
        return true;
    char *trace = path_join(run_directory, TRACE_DIRECTORY);
    struct trace_partition partition;
    bool ok = trace_partition_open(&partition, trace, index, err);
    if (ok) {
        /* ISA-L's bytes vary from process to process, so a shard and its receipt must come from the same one. */
        flock(partition.descriptor, LOCK_EX);
        ok = compile_partition_state(run_directory, index) == PARTITION_COMPILED ||
             write_shard(run_directory, &partition, index, err);
        trace_partition_close(&partition);
    }
    free(trace);
    /* Another process may have been quicker. */
    return ok || compile_partition_state(run_directory, index) == PARTITION_COMPILED;
}

static bool gather_shards(const char *run_directory, uint64_t count, json_t *shards, struct error *err)
{
    /* Receipts that were read between the shards would pin the heap that those have freed. */
    for (uint64_t index = 0; index < count; index++)
        if (!compile_partition(run_directory, index, err))
            return false;
    for (uint64_t index = 0; index < count; index++) {
        char *path = partition_file(run_directory, index, RECEIPT_SUFFIX);
        json_t *entry = json_read_file(path, err);
        free(path);
        if (!entry)
            return false;
        json_array_append_new(shards, entry);
    }
    return true;
}

/* Another simulator's trace is input, and is checked before any analysis relies on it. */
static bool annotate(struct mfir *mfir, const void *program, struct error *err)
{
    if (!strcmp(mfir_info(mfir)->source, "external") && !invariants_check(mfir, err))
        return false;
    return !path_exists(program) || software_build(mfir, program, NULL, err);
}

static json_t *describe(const json_t *seal, const struct trace_domains *domains)
{
    const json_t *given = json_object_get(seal, "description");
    json_t *description = json_is_object(given) ? json_deep_copy(given) : json_object();
    json_t *kinds = json_array(), *names = json_array();
    for (int i = 0; i < domains->kind_count; i++)
        json_array_append_new(kinds, json_string(domains->kinds[i].name));
    for (size_t i = 0; i < json_array_size(domains->documents); i++)
        json_array_append(names, json_object_get(json_array_get(domains->documents, i), "name"));
    json_object_set_new(description, "kinds", kinds);
    json_object_set_new(description, "domains", names);
    json_object_set_new(description, "dropped", json_integer(json_get_integer(seal, "dropped", 0)));
    return description;
}

static bool write_manifest(const char *run_directory, const json_t *seal, const struct trace_domains *domains,
                           struct error *err)
{
    char *mfir = path_join(run_directory, MFIR_DIRECTORY),
         *program = path_join(run_directory, TRACE_DIRECTORY "/" TRACED_PROGRAM_FILE);
    json_t *shards = json_array(), *description = describe(seal, domains);
    struct mapping mapping;
    bool ok = mapping_init(&mapping, domains, err) || error_wrap(err, "%s/" TRACE_DIRECTORY, run_directory);
    struct mfir_parts parts = {shards, description, mapping.own, mapping.own_count, {annotate, program}};
    ok = ok && file_make_directories(mfir, err) &&
         gather_shards(run_directory, (uint64_t)json_get_integer(seal, "partitions", 0), shards, err) &&
         mfir_complete(mfir, &parts, err);
    mapping_release(&mapping);
    json_decref(description);
    json_decref(shards);
    free(program);
    free(mfir);
    return ok;
}

static bool finish_sealed(const char *run_directory, struct error *err)
{
    char *path = path_join(run_directory, TRACE_DIRECTORY "/" TRACE_DESCRIPTION);
    json_t *seal = json_read_file(path, err);
    struct trace_domains *domains = NULL;
    if (seal && (json_get_integer(seal, "version", 0) != TRACE_VERSION || json_get_integer(seal, "partitions", -1) < 0))
        error_format(err, ERROR_DAMAGED, 0, "%s is not a trace description of version %d", path, TRACE_VERSION);
    else if (seal && !(domains = trace_domains_create(json_object_get(seal, "domains"), NULL, err)))
        error_prefix(err, "%s", path);
    if (!domains)
        err->kind = ERROR_DAMAGED;
    bool ok = domains && write_manifest(run_directory, seal, domains, err);
    trace_domains_destroy(domains);
    json_decref(seal);
    free(path);
    return ok;
}

static bool refuse_untraced(const char *run_directory, struct error *err)
{
    char *path = path_join(run_directory, RESULT_FILE);
    struct error ignored;
    json_t *result = json_read_file(path, &ignored);
    if (!json_is_true(json_object_get(json_object_get(result, "options"), "trace")))
        error_format(err, ERROR_INPUT, 0, "%s has no trace; simulate it with --trace", run_directory);
    else
        error_format(err, ERROR_INPUT, 0, "%s has no trace; it ended as %s: %s", run_directory,
                     json_get_text(result, "status", ""), json_get_text(result, "reason", ""));
    json_decref(result);
    free(path);
    return false;
}

static bool finish_locked(const char *run_directory, struct error *err)
{
    enum compile_stage stage = stage_of(run_directory);
    if (stage == COMPILE_OPEN)
        return error_damaged(err,
                             "%s/" TRACE_DIRECTORY " is not complete: its simulation is still running, or was cut off",
                             run_directory);
    if (stage == COMPILE_UNTRACED && path_has(run_directory, MFIR_DIRECTORY))
        return error_damaged(err, "%s/" MFIR_DIRECTORY "/" MFIR_MANIFEST " is missing", run_directory);
    if (stage == COMPILE_UNTRACED)
        return refuse_untraced(run_directory, err);
    char *trace = path_join(run_directory, TRACE_DIRECTORY), *spent = path_join(run_directory, SPENT_TRACE);
    bool ok = file_remove_tree(spent, err);
    if (ok && stage == COMPILE_SEALED)
        ok = finish_sealed(run_directory, err) &&
             (rename(trace, spent) == 0 || error_system(err, ERROR_IO, errno, "cannot remove %s", trace)) &&
             file_remove_tree(spent, err);
    free(trace);
    free(spent);
    return ok;
}

/* Where the file system has no locks, two processes do the same work, and the slower one finds it done. */
bool compile_finish(const char *run_directory, struct error *err)
{
    int directory = open(run_directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return error_system(err, ERROR_INPUT, errno, "cannot read the run %s", run_directory);
    flock(directory, LOCK_EX);
    bool ok = finish_locked(run_directory, err) || stage_of(run_directory) == COMPILE_DONE;
    close(directory);
    return ok;
}

bool compile_run(const char *run_directory, struct error *err)
{
    if (stage_of(run_directory) == COMPILE_UNTRACED && path_has(run_directory, CAMPAIGN_FILE))
        return error_set(err, "%s is a campaign's results; name one of its runs, %s/runs/BENCHMARK/MACHINE",
                         run_directory, run_directory);
    if (stage_of(run_directory) == COMPILE_UNTRACED && path_has(run_directory, REGIONS_DIRECTORY))
        return error_set(err, "%s was simulated in regions; name one of them, %s/regions/N", run_directory,
                         run_directory);
    return compile_finish(run_directory, err);
}

bool compile_verify(const char *run_directory, bool whole, struct error *err)
{
    if (path_has(run_directory, TRACE_DIRECTORY))
        return error_damaged(err, "%s/" TRACE_DIRECTORY " has not been compiled", run_directory);
    char *mfir = path_join(run_directory, MFIR_DIRECTORY);
    json_t *manifest = manifest_read(mfir, err);
    bool ok = manifest && digest_check_files(mfir, json_object_get(manifest, "shards"), whole, err) &&
              digest_check_files(mfir, json_object_get(manifest, "files"), whole, err);
    json_decref(manifest);
    free(mfir);
    return ok;
}
