/* Hashes travel between caches with their stamps, and a run never uses other bytes than those that were hashed. */
#include "common/file.h"
#include "sim/driver/inputs.h"
#include "sim/driver/staging.h"
#include "tests/support/check.h"
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* In place, so that the inode stays. */
static const char *put(const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    REQUIRE(file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text) && close(file) == 0);
    return path;
}

static const char *hash(struct input_cache *cache, const char *path, enum input_kind kind)
{
    struct error err;
    const json_t *found = input_hash(cache, path, kind, &err);
    REQUIRE_OK(found, &err);
    return json_string_value(found);
}

/* A cache that has been told of `path`, but with a hash that no reading of the file would give. */
static struct input_cache *told_of(const struct input_cache *first, const char *path)
{
    json_t *options = json_pack("{s[ss]}", "command", "word", path), *known = input_cache_known(first, options);
    CHECK_EQUAL(json_object_size(known), 1);
    json_object_set_new(json_object_iter_value(json_object_iter(known)), "hash", json_string("assumed"));
    struct input_cache *second = input_cache_create();
    input_cache_assume(second, known);
    json_decref(known);
    json_decref(options);
    return second;
}

TEST(a_known_file_is_not_read_again_unless_it_was_touched)
{
    const char *path = put(check_scratch_path("named"), "abc");
    struct input_cache *first = input_cache_create();
    const char *real = hash(first, path, INPUT_PLAIN);
    hash(first, put(check_scratch_path("not-named"), "def"), INPUT_PLAIN);
    struct input_cache *early = told_of(first, path), *late = told_of(first, path);
    CHECK_TEXT(hash(early, path, INPUT_PLAIN), "assumed");
    put(path, "abc");
    CHECK_TEXT(hash(late, path, INPUT_PLAIN), real);
    struct error err;
    REQUIRE_OK(input_cache_verify(late, &err), &err);
    REQUIRE(!input_cache_verify(early, &err));
    input_cache_destroy(first);
    input_cache_destroy(early);
    input_cache_destroy(late);
}

static void check_blamed(struct input_cache *cache, const char *path)
{
    struct error err;
    REQUIRE(!input_cache_verify(cache, &err));
    CHECK_EQUAL(err.kind, ERROR_IO);
    CHECK_CONTAINS(err.text, path);
    input_cache_destroy(cache);
}

TEST(a_change_in_the_instant_after_hashing_shows_though_it_is_undone)
{
    const char *path = check_scratch_path("quick");
    for (int i = 0; i < 5; i++) {
        struct stat before;
        struct input_cache *cache = input_cache_create();
        REQUIRE(stat(put(path, "abc"), &before) == 0);
        hash(cache, path, INPUT_PLAIN);
        put(put(path, "xyz"), "abc");
        REQUIRE(utimensat(AT_FDCWD, path, (struct timespec[]){before.st_atim, before.st_mtim}, 0) == 0);
        check_blamed(cache, path);
    }
}

TEST(a_link_that_was_made_anew_shows)
{
    const char *target = put(check_scratch_path("target"), "abc"), *link = check_scratch_path("link");
    struct input_cache *cache = input_cache_create();
    REQUIRE(symlink(target, link) == 0);
    hash(cache, link, INPUT_PLAIN);
    REQUIRE(unlink(link) == 0 && symlink(target, link) == 0);
    check_blamed(cache, link);
}

TEST(a_tree_has_its_size_and_names_the_file_that_changed)
{
    struct error err;
    const char *tree = check_scratch_path("tree");
    char *inner = path_join(tree, "inner"), *deep = path_join(inner, "deep"), *top = path_join(tree, "top");
    REQUIRE_OK(file_make_directories(inner, &err), &err);
    put(deep, "12345");
    json_t *files = json_pack("[ss]", tree, put(top, "67"));
    struct input_cache *cache = input_cache_create();
    CHECK_EQUAL(input_staged_bytes(cache, files), 5 + 2 + 2);
    put(deep, "54321");
    check_blamed(cache, deep);
    json_decref(files);
    free(inner);
    free(deep);
    free(top);
}

static void check_run(const struct run_plan *plan, const char *status, const char *reason)
{
    struct error err;
    json_t *result = driver_execute(plan, check_scratch_path("run"), NULL, &err);
    REQUIRE_OK(result, &err);
    CHECK_TEXT(json_get_text(result, "status", ""), status);
    CHECK_CONTAINS(json_get_text(result, "reason", ""), reason);
    json_decref(result);
}

TEST(a_trace_may_be_touched_before_its_run_but_not_changed)
{
    struct error err;
    const char *path = check_scratch_path("trace");
    REQUIRE_OK(file_write(path, (char[64]){'a'}, 64, &err), &err);
    json_t *options = json_pack("{ss}", "champsim", path);
    struct input_cache *cache = input_cache_create();
    struct run_plan *plan = driver_resolve(options, cache, &err);
    REQUIRE_OK(plan, &err);
    put(path, "a");
    check_run(plan, "passed", "the trace ended");
    put(path, "b");
    check_run(plan, "io-error", path);
    run_plan_destroy(plan);
    input_cache_destroy(cache);
    json_decref(options);
}

TEST(a_plan_names_the_settings_that_its_source_cannot_use)
{
    struct error err;
    const char *path = check_scratch_path("trace");
    REQUIRE_OK(file_write(path, (char[64]){'a'}, 64, &err), &err);
    json_t *options = json_pack("[{ss s{ss}} {si s{ss}}]", "champsim", path, "set", "latency.mul", "9", "program", 1,
                                "set", "latency.mul", "9");
    struct input_cache *cache = input_cache_create();
    struct run_plan *trace = driver_resolve(json_array_get(options, 0), cache, &err),
                    *program = driver_resolve(json_array_get(options, 1), cache, &err);
    REQUIRE_OK(trace && program, &err);
    CHECK_CONTAINS(trace->unused_settings, "latency.mul has no effect");
    CU_ASSERT_PTR_NULL(program->unused_settings);
    run_plan_destroy(trace);
    run_plan_destroy(program);
    input_cache_destroy(cache);
    json_decref(options);
}

TEST(nothing_is_staged_once_a_folder_on_the_way_is_gone)
{
    struct error err;
    const char *results = check_scratch_path("results");
    char *fence = path_join(results, "fence"), *work = path_join(fence, "../work");
    const char *data = put(check_scratch_path("data"), "abc");
    char *direct = path_join(results, "work");
    json_t *files = json_pack("[s]", data);
    REQUIRE_OK(file_make_directories(fence, &err), &err);
    struct staging *staging = staging_create(files, work, &err);
    REQUIRE_OK(staging, &err);
    REQUIRE(rmdir(fence) == 0);
    staging_destroy(staging);
    REQUIRE(path_has(direct, basename(data)));
    REQUIRE(!staging_create(files, work, &err));
    json_decref(files);
    free(direct);
    free(fence);
    free(work);
}
