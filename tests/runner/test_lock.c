/* Another host is played by writing its line into the lock's file. */
#include "common/file.h"
#include "runner/process/lock.h"
#include "tests/support/check.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct other_host {
    char *path;
    atomic_bool dead;
};

static void write_beat(const char *path, int beat)
{
    char line[64];
    struct error ignored;
    file_write(path, line, (size_t)snprintf(line, sizeof line, "microflow-lock/1 elsewhere 42 %d\n", beat), &ignored);
}

static void *keep_beating(void *context)
{
    struct other_host *host = context;
    for (int beat = 1; !host->dead; beat++) {
        write_beat(host->path, beat);
        usleep(50000);
    }
    return NULL;
}

TEST(a_launch_on_another_host_holds_the_lock_until_it_falls_silent)
{
    struct error err;
    const char *results = check_scratch_path("results");
    REQUIRE_OK(file_make_directories(results, &err), &err);
    struct other_host host = {path_join(results, ".lock"), false};
    write_beat(host.path, 0);
    pthread_t heart;
    REQUIRE(pthread_create(&heart, NULL, keep_beating, &host) == 0);
    CU_ASSERT_PTR_NULL(lock_acquire(results, &err));
    CHECK_CONTAINS(err.text, "process 42 on elsewhere");
    host.dead = true;
    pthread_join(heart, NULL);
    free(host.path);

    struct lock *lock = lock_acquire(results, &err);
    REQUIRE_OK(lock, &err);
    CU_ASSERT(lock_is_held(results));
    lock_release(lock);
    CU_ASSERT_FALSE(lock_is_held(results));
}
