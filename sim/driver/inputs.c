#include "sim/driver/inputs.h"
#include "common/alloc.h"
#include "common/archive.h"
#include "common/file.h"
#include "sim/netlist/certificate.h"
#include "sim/workload/champsim.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

struct executable {
    struct executable *next;
    char *path;
    json_t *hash;
    struct elf_image image;
};

struct input_cache {
    json_t *hashes, *machines, *certificates, *assumed;
    struct executable *executables;
};

struct input_cache *input_cache_create(void)
{
    struct input_cache *cache = xcalloc(1, sizeof *cache);
    cache->hashes = json_object();
    cache->machines = json_object();
    cache->certificates = json_object();
    return cache;
}

void input_cache_destroy(struct input_cache *cache)
{
    if (!cache)
        return;
    for (struct executable *next; cache->executables; cache->executables = next) {
        next = cache->executables->next;
        elf_release(&cache->executables->image);
        json_decref(cache->executables->hash);
        free(cache->executables->path);
        free(cache->executables);
    }
    json_decref(cache->hashes);
    json_decref(cache->certificates);
    json_decref(cache->assumed);
    json_decref(cache->machines);
    free(cache);
}

static json_t *hash_text(XXH128_hash_t hash)
{
    return json_sprintf("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

static XXH3_state_t *hash_begin(void)
{
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        alloc_fail();
    XXH3_128bits_reset(state);
    return state;
}

static json_t *hash_end(XXH3_state_t *state)
{
    json_t *hash = hash_text(XXH3_128bits_digest(state));
    XXH3_freeState(state);
    return hash;
}

/* Not json_dumps, which refuses an argument or a file's name that is not UTF-8. */
static void hash_value(XXH3_state_t *state, const json_t *value)
{
    int64_t head[] = {json_typeof(value), json_integer_value(value),
                      (int64_t)(json_string_length(value) + json_array_size(value) + json_object_size(value))};
    XXH3_128bits_update(state, head, sizeof head);
    if (json_is_string(value))
        XXH3_128bits_update(state, json_string_value(value), json_string_length(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        hash_value(state, json_array_get(value, i));
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)value, key, member) {
        XXH3_128bits_update(state, key, strlen(key) + 1);
        hash_value(state, member);
    }
}

static json_t *hash_json(const json_t *value)
{
    XXH3_state_t *state = hash_begin();
    hash_value(state, value);
    return hash_end(state);
}

void input_identify(char id[33], json_t *value)
{
    json_t *hash = hash_json(value);
    memcpy(id, json_string_value(hash), 33);
    json_decref(hash);
    json_decref(value);
}

static bool require_file(const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status))
        return error_system(err, ERROR_INPUT, errno, "%s", path);
    if (S_ISREG(status.st_mode) || !strcmp(path, "/dev/null"))
        return true;
    if (S_ISDIR(status.st_mode))
        return error_set(err, "%s is a directory, not a file", path);
    return error_set(err, "%s is a pipe or a device; save it to a file, whose contents can identify the run", path);
}

static json_t *hash_file(const char *path, struct error *err)
{
    if (!require_file(path, err))
        return NULL;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    XXH3_state_t *state = hash_begin();
    char buffer[1 << 16];
    ssize_t bytes = -1;
    while (file >= 0 && ((bytes = read(file, buffer, sizeof buffer)) > 0 || (bytes < 0 && errno == EINTR)))
        XXH3_128bits_update(state, buffer, bytes > 0 ? (size_t)bytes : 0);
    if (bytes < 0)
        error_format(err, ERROR_INPUT, errno, "%s", path);
    if (file >= 0)
        close(file);
    json_t *hash = hash_end(state);
    if (bytes == 0)
        return hash;
    json_decref(hash);
    return NULL;
}

/* A file's hash, or for a directory an object of these by name. archive_stage has already refused loops. */
static json_t *describe_tree(const char *path, struct error *err)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, path_compare_entries);
    if (count < 0)
        return hash_file(path, err);
    json_t *tree = json_object();
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (tree && strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
            char *child = path_join(path, name);
            if (json_object_set_new_nocheck(tree, name, describe_tree(child, err))) {
                json_decref(tree);
                tree = NULL;
            }
            free(child);
        }
        free(entries[i]);
    }
    free(entries);
    return tree;
}

static json_t *hash_staged(const char *path, struct error *err)
{
    json_t *tree = archive_stage(path, NULL, ARCHIVE_DEFAULT_LIMIT_BYTES, err) ? describe_tree(path, err) : NULL;
    if (!tree)
        return NULL;
    if (json_is_string(tree) && !archive_has_suffix(path)) {
        json_t *folder = json_object();
        json_object_set_new_nocheck(folder, basename(path), tree);
        tree = folder;
    }
    json_t *hash = hash_json(tree);
    json_decref(tree);
    return hash;
}

static json_t *hash_champsim(const char *path, struct error *err)
{
    struct champsim_reader *reader = require_file(path, err) ? champsim_open(path, err) : NULL;
    if (!reader)
        return NULL;
    champsim_close(reader);
    return hash_file(path, err);
}

json_t *input_hash(struct input_cache *cache, const char *path, enum input_kind kind, struct error *err)
{
    static json_t *(*const hashers[])(const char *, struct error *) = {
        [INPUT_PLAIN] = hash_file, [INPUT_CHAMPSIM] = hash_champsim, [INPUT_STAGED] = hash_staged};
    char *key = xformat("%d %s", kind, path);
    json_t *hash = json_object_get(cache->hashes, key);
    if (!hash && (hash = hashers[kind](path, err)))
        json_object_set_new_nocheck(cache->hashes, key, hash);
    free(key);
    return hash;
}

static struct executable *find_executable(const struct input_cache *cache, const char *path)
{
    struct executable *found = cache->executables;
    while (found && strcmp(found->path, path) != 0)
        found = found->next;
    return found;
}

static struct executable *add_executable(struct input_cache *cache, const char *path, struct elf_image image)
{
    struct executable *added = xmalloc(sizeof *added);
    *added =
        (struct executable){cache->executables, xstrdup(path), hash_text(XXH3_128bits(image.data, image.bytes)), image};
    return cache->executables = added;
}

/* A file's path is absolute, so it cannot be taken for a kernel's parameters. */
const struct elf_image *input_kernel(struct input_cache *cache, const struct kernel *kernel, struct error *err)
{
    char *key = xformat("%s %u %u %u %u %u %s", kernel->name, kernel->passes, kernel->size, kernel->seed,
                        kernel->distance, kernel->branch_spacing, kernel->pattern ? kernel->pattern : "");
    struct executable *found = find_executable(cache, key);
    struct elf_image image;
    if (!found && kernel_build(kernel, &image, err))
        found = add_executable(cache, key, image);
    free(key);
    return found ? &found->image : NULL;
}

const struct elf_image *input_elf(struct input_cache *cache, const char *path, json_t **hash, struct error *err)
{
    struct executable *found = find_executable(cache, path);
    if (!found) {
        struct elf_image image;
        if (!require_file(path, err) || !elf_read(&image, path, err))
            return NULL;
        found = add_executable(cache, path, image);
    }
    *hash = found->hash;
    return &found->image;
}

json_t *input_machines(struct input_cache *cache)
{
    return cache->machines;
}

void input_cache_assume_certificate(struct input_cache *cache, json_t *certificate)
{
    cache->assumed = json_incref(certificate);
}

json_t *input_certificate(struct input_cache *cache, const struct inorder_config *config)
{
    if (cache->assumed)
        return cache->assumed;
    char *key = xformat("%d %d %u %d %d", config->core, config->predictor, config->predictor_entries,
                        config->instruction_memory, config->data_memory);
    json_t *certificate = json_object_get(cache->certificates, key);
    if (!certificate)
        json_object_set_new(cache->certificates, key, certificate = certificate_create(config));
    free(key);
    return certificate;
}
