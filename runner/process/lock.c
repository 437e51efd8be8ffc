#include "runner/process/lock.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/stopwatch.h"
#include "runner/process/host.h"
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A holder that was just killed may take DYING_SECONDS to go. */
enum { SILENT_SECONDS = 5, DYING_SECONDS = 2, RETRY_MICROSECONDS = 50000 };

static const char leader_file[] = ".lock", workers_file[] = ".lock-workers";

struct lock {
    int descriptor;
    pthread_t heart;
    sem_t released;
};

/* The file's one line. The host is empty when the last holder let go. */
struct holder {
    char host[128], pid[24], beat[24];
};

static int open_in(const char *results, const char *name, int flags)
{
    char *path = path_join(results, name);
    int descriptor = open(path, flags | O_CLOEXEC, 0666), number = errno;
    free(path);
    errno = number;
    return descriptor;
}

/* Opens the file anew, since only that makes NFS look at the server. */
static struct holder read_holder(const char *results)
{
    struct holder holder = {{0}, {0}, {0}};
    char line[256] = "";
    int descriptor = open_in(results, leader_file, O_RDONLY);
    if (descriptor >= 0 && read(descriptor, line, sizeof line - 1) > 0)
        sscanf(line, "microflow-lock/1 %127s %23s %23s", holder.host, holder.pid, holder.beat);
    if (descriptor >= 0)
        close(descriptor);
    return holder;
}

static bool is_here(const struct holder *holder)
{
    struct host_name name = host_name();
    return !strcmp(holder->host, name.text);
}

static bool beat(const struct lock *lock)
{
    char line[256];
    struct host_name name = host_name();
    int bytes = snprintf(line, sizeof line, "microflow-lock/1 %s %ld %ld\n", name.text, (long)getpid(), time(NULL));
    return pwrite(lock->descriptor, line, (size_t)bytes, 0) == bytes && fdatasync(lock->descriptor) == 0;
}

static void *keep_beating(void *context)
{
    struct lock *lock = context;
    for (;;) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec++;
        if (sem_clockwait(&lock->released, CLOCK_MONOTONIC, &until) == 0)
            return NULL;
        beat(lock);
    }
}

static bool is_beating(const char *results, const struct holder *before)
{
    for (double end = stopwatch_seconds() + SILENT_SECONDS; stopwatch_seconds() < end; usleep(RETRY_MICROSECONDS)) {
        struct holder now = read_holder(results);
        if (memcmp(&now, before, sizeof now) != 0)
            return *now.host;
    }
    return false;
}

/* 0, EWOULDBLOCK, or the error of a file system that has no flock. */
static int take_flock(int descriptor, double seconds)
{
    for (double end = stopwatch_seconds() + seconds; flock(descriptor, LOCK_EX | LOCK_NB) != 0;
         usleep(RETRY_MICROSECONDS))
        if (errno != EWOULDBLOCK || stopwatch_seconds() > end)
            return errno;
    return 0;
}

static bool refuse(const char *results, struct error *err)
{
    struct holder holder = read_holder(results);
    return error_set(err, "%s is in use by another launch (process %s on %s)", results, holder.pid, holder.host);
}

static bool claim(struct lock *lock, const char *results, struct error *err)
{
    struct holder holder = read_holder(results);
    bool elsewhere = *holder.host && !is_here(&holder);
    if (elsewhere && is_beating(results, &holder))
        return refuse(results, err);
    lock->descriptor = open_in(results, leader_file, O_RDWR | O_CREAT);
    if (lock->descriptor < 0)
        return error_system(err, ERROR_IO, errno, "cannot lock %s", results);
    int number = take_flock(lock->descriptor, DYING_SECONDS);
    struct holder now = read_holder(results);
    bool host_died = elsewhere && !memcmp(&now, &holder, sizeof now);
    if (number && !host_died && (number == EWOULDBLOCK || (*now.host && is_beating(results, &now))))
        return refuse(results, err);
    if (!beat(lock))
        return error_system(err, ERROR_IO, errno, "cannot lock %s", results);
    /* The slots of a launch whose leader died are ending their tasks. One that takes longer is on a dead host. */
    int workers = open_in(results, workers_file, O_RDWR | O_CREAT);
    if (workers >= 0) {
        take_flock(workers, DYING_SECONDS);
        close(workers);
    }
    return true;
}

struct lock *lock_acquire(const char *results, struct error *err)
{
    struct lock *lock = xmalloc(sizeof *lock);
    lock->descriptor = -1;
    sem_init(&lock->released, 0, 0);
    if (claim(lock, results, err)) {
        int number = pthread_create(&lock->heart, NULL, keep_beating, lock);
        if (!number)
            return lock;
        error_format(err, ERROR_IO, number, "cannot lock %s", results);
    }
    if (lock->descriptor >= 0)
        close(lock->descriptor);
    free(lock);
    return NULL;
}

void lock_release(struct lock *lock)
{
    if (!lock)
        return;
    sem_post(&lock->released);
    pthread_join(lock->heart, NULL);
    /* Should this fail, the next launch only waits for the silence. */
    if (ftruncate(lock->descriptor, 0) == 0)
        fdatasync(lock->descriptor);
    close(lock->descriptor);
    free(lock);
}

void lock_join(const char *results)
{
    int descriptor = open_in(results, workers_file, O_RDONLY);
    if (descriptor >= 0)
        flock(descriptor, LOCK_SH | LOCK_NB);
}

bool lock_is_held(const char *results)
{
    struct holder holder = read_holder(results);
    int descriptor = *holder.host && is_here(&holder) ? open_in(results, leader_file, O_RDONLY) : -1;
    int number = descriptor < 0 ? ENOSYS : flock(descriptor, LOCK_SH | LOCK_NB) == 0 ? 0 : errno;
    if (descriptor >= 0)
        close(descriptor);
    if (number == 0 || number == EWOULDBLOCK)
        return number;
    return *holder.host && time(NULL) - strtoll(holder.beat, NULL, 10) <= SILENT_SECONDS;
}
