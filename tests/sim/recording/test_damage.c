#include "common/file.h"
#include "sim/recording/layout.h"
#include "tests/sim/recording/program.h"
#include "tests/support/check.h"
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void ignore(void *context, const struct recorded_allocation *allocation)
{
    (void)context, (void)allocation;
}

static bool read_all(const char *path, struct error *err)
{
    struct recording *recording = recording_open(path, err);
    size_t bytes;
    json_t *regions = NULL;
    bool ok = recording && recording_map(recording, &bytes, err) &&
              recording_allocations(recording, 1, (struct recorded_range){0, UINT64_MAX}, ignore, NULL, err) &&
              (regions = recording_regions(recording, 1, 100, 2, err));
    json_decref(regions);
    recording_close(recording);
    return ok;
}

static bool is_refused(const char *path, const void *data, size_t bytes, const char *words)
{
    struct error err;
    int file = open(path, O_WRONLY | O_CREAT, 0666); /* emptying it each time would wait for the disk */
    REQUIRE(file >= 0 && write(file, data, bytes) == (ssize_t)bytes && !ftruncate(file, (off_t)bytes) && !close(file));
    return !read_all(path, &err) && strstr(err.text, path) && strstr(err.text, words);
}

static char *small_file(size_t *bytes)
{
    struct error err;
    struct made_program *program = made_create(1, recording_cut_whole());
    made_run(program, 1, 300);
    recording_writer_allocate(program->writer, ALLOCATOR_MALLOC, 0x1000, 8);
    made_run(program, 1, 300);
    struct recording *recording = made_finish(program);
    char *data = file_read(program->path, 1 << 20, bytes, &err);
    REQUIRE_OK(data && read_all(program->path, &err), &err);
    made_destroy(program, recording);
    return data;
}

TEST(every_truncation_and_every_flipped_bit_is_an_error_that_names_the_file)
{
    size_t bytes, missed = 0;
    char *data = small_file(&bytes);
    const char *path = check_scratch_path("damaged");
    for (size_t i = 0; i < bytes; i++) {
        missed += !is_refused(path, data, i, i ? "is cut off" : "is empty");
        for (unsigned bit = 0; bit < 8; bit++) {
            data[i] = (char)(data[i] ^ 1 << bit);
            missed += !is_refused(path, data, bytes, i < 8 ? "is not a recording" : " byte ");
            data[i] = (char)(data[i] ^ 1 << bit);
        }
    }
    CHECK_EQUAL(missed, 0);
    free(data);
}

TEST(a_newer_file_and_a_directory_say_what_they_are)
{
    size_t bytes;
    char *data = small_file(&bytes);
    memcpy(data, &(struct file_header){RECORDING_MAGIC, 2, ~2U}, sizeof(struct file_header));
    CU_ASSERT(
        is_refused(check_scratch_path("newer"), data, bytes, "version 2, and this Microflow reads up to version 1"));
    struct error err;
    CU_ASSERT_PTR_NULL(recording_open(SOURCE_DIRECTORY, &err));
    CHECK_CONTAINS(err.text, "is not a regular file");
    free(data);
}

TEST(a_full_disk_is_an_error_and_leaves_nothing)
{
    struct made_program *program = made_create(1, recording_cut_whole());
    struct rlimit former;
    getrlimit(RLIMIT_FSIZE, &former);
    void (*handler)(int) = signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, former.rlim_max});
    made_run(program, 1, 2500000);
    setrlimit(RLIMIT_FSIZE, &former);
    signal(SIGXFSZ, handler);
    CU_ASSERT(recording_writer_failed(program->writer));
    struct error err;
    CU_ASSERT_FALSE(recording_writer_finish(program->writer, NULL, 0, NULL, &err));
    CHECK_EQUAL(err.kind, ERROR_IO);
    CHECK_CONTAINS(err.text, "made.recording: File too large");
    char *temporary = file_temporary_name(program->path);
    CU_ASSERT_FALSE(path_exists(program->path) || path_exists(temporary));
    free(temporary);
    made_destroy(program, NULL);
}

TEST(the_digest_follows_the_contents)
{
    char digests[3][64];
    for (size_t i = 0; i < 3; i++) {
        struct made_program *program = made_create(1, recording_cut_whole());
        program->latest[1][0] = program->latest[8][0] = program->latest[2][0] = i / 2;
        made_run(program, 1, 100000);
        struct recording *recording = made_finish(program);
        snprintf(digests[i], sizeof digests[i], "%s", recording_digest(recording));
        made_destroy(program, recording);
    }
    CHECK_TEXT(digests[0], digests[1]);
    CU_ASSERT(strcmp(digests[0], digests[2]) != 0);
}
