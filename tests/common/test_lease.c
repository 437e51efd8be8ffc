/* Another host is played by writing its line into a lease's file. */
#include "common/file.h"
#include "common/lease.h"
#include "tests/support/check.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct other_host {
    char *file;
    atomic_bool silent;
};

static const char *new_directory(void)
{
    struct error err;
    const char *directory = check_scratch_path("results");
    REQUIRE_OK(file_make_directories(directory, &err), &err);
    return directory;
}

static void write_heartbeat(const char *file, int beat)
{
    char line[64];
    struct error ignored;
    file_write(file, line, (size_t)snprintf(line, sizeof line, "microflow-lease/1 %d 9 42 7 boot/1 elsewhere\n", beat),
               &ignored);
}

static void *keep_beating(void *context)
{
    struct other_host *host = context;
    for (int beat = 1; !host->silent; beat++) {
        write_heartbeat(host->file, beat);
        usleep(50000);
    }
    return NULL;
}

TEST(a_writer_on_another_host_holds_its_lease_until_it_falls_silent_and_is_then_fenced_off)
{
    struct error err;
    const char *results = new_directory();
    char *folder = path_join(results, LEASE_PREFIX "0123456789abcdef"), *fenced = path_join(folder, "../runs/a");
    struct other_host host = {path_join(folder, "holder"), false};
    REQUIRE_OK(file_make_directories(folder, &err) && file_make_directories(fenced, &err), &err);
    write_heartbeat(host.file, 0);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, keep_beating, &host) == 0);
    CU_ASSERT_PTR_NULL(lease_acquire(results, LEASE_TAKE_OVER, "launch", &err));
    CHECK_CONTAINS(err.text, "another launch (process 42 on elsewhere)");
    host.silent = true;
    pthread_join(thread, NULL);

    struct lease *lease = lease_acquire(results, LEASE_TAKE_OVER, "launch", &err);
    REQUIRE_OK(lease, &err);
    CU_ASSERT(lease_is_held(results) && !lease_is_lost(lease) && path_has(lease_path(lease), "runs/a"));
    CU_ASSERT_FALSE(path_exists(fenced) || file_make_directories(fenced, &err) || path_exists(folder));
    lease_release(lease);
    CU_ASSERT_FALSE(lease_is_held(results));
    free(host.file);
    free(fenced);
    free(folder);
}

TEST(the_lease_of_a_dead_process_has_expired_and_a_reader_leaves_it)
{
    struct error err;
    const char *results = new_directory();
    pid_t child = fork();
    if (!child)
        _exit(!lease_acquire(results, LEASE_TAKE_OVER, "launch", &err));
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    CU_ASSERT_FALSE(lease_is_held(results));
    lease_release(lease_acquire(results, LEASE_BESIDE, "launch", &err));
    CU_ASSERT(rmdir(results) != 0);
    lease_release(lease_acquire(results, LEASE_TAKE_OVER, "launch", &err));
    CU_ASSERT(rmdir(results) == 0);
}

struct contest {
    const char *directory;
    pthread_barrier_t start;
};

static void *contend(void *context)
{
    struct contest *contest = context;
    struct error err;
    pthread_barrier_wait(&contest->start);
    return lease_acquire(contest->directory, LEASE_TAKE_OVER, "launch", &err);
}

TEST(of_writers_that_start_together_one_gets_the_lease)
{
    enum { WRITERS = 8 };
    struct contest contest = {.directory = new_directory()};
    pthread_barrier_init(&contest.start, NULL, WRITERS);
    pthread_t threads[WRITERS];
    void *leases[WRITERS];
    int holders = 0;
    for (int i = 0; i < WRITERS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, contend, &contest) == 0);
    for (int i = 0; i < WRITERS; i++)
        pthread_join(threads[i], &leases[i]);
    for (int i = 0; i < WRITERS; i++) {
        holders += leases[i] && !lease_is_lost(leases[i]);
        lease_release(leases[i]);
    }
    CHECK_EQUAL(holders, 1);
}

TEST(messages_show_plain_paths)
{
    char text[] = "cannot move R/.lease-0123456789abcdef/../runs to R/.lease-0123456789abcdef/../b; R/.lease-x";
    lease_unfence_text(text);
    CHECK_TEXT(text, "cannot move R/runs to R/b; R/.lease-x");
}
