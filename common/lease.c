#include "common/lease.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/stopwatch.h"
#include "common/thread.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOLDER_FILE "holder"
#define HOLDER_FORMAT "microflow-lease/1"

/* A holder that was just killed may take DYING_SECONDS to go. */
enum { SILENT_SECONDS = 5, DYING_SECONDS = 2, RETRY_MICROSECONDS = 50000, TOKEN_DIGITS = 16, MOST_ATTEMPTS = 8 };

/* The file's one line. Process numbers mean the same to all that agree in `host` and `system`. */
struct holder {
    char host[128], system[64], pid[24], started[24], heartbeat[24];
    char inode[24]; /* of the lease's folder, which a copy of the directory does not share */
};

struct lease {
    char *folder, *file, *path;
    struct holder self;
    pthread_t thread;
    sem_t released;
    atomic_bool missed; /* the last heartbeat could not be written */
};

/* The tick at which a process started, which tells it from a later one with its number. Empty if it has ended. */
static void read_start(const char *pid, char started[24])
{
    struct error ignored;
    char *path = xformat("/proc/%s/stat", pid), *text = file_read(path, 1 << 16, NULL, &ignored), state = 'Z';
    const char *fields = text ? strrchr(text, ')') : NULL;
    if (fields)
        sscanf(fields, ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %23s", &state,
               started);
    if (state == 'Z' || state == 'X')
        *started = '\0';
    free(text);
    free(path);
}

static struct holder describe_self(void)
{
    struct holder self = {.started = "?"};
    struct error ignored;
    struct stat processes = {0};
    char *boot = file_read("/proc/sys/kernel/random/boot_id", 64, NULL, &ignored);
    stat("/proc/self/ns/pid", &processes);
    gethostname(self.host, sizeof self.host - 1);
    snprintf(self.system, sizeof self.system, "%.36s/%ju", boot ? boot : "", (uintmax_t)processes.st_ino);
    snprintf(self.pid, sizeof self.pid, "%ld", (long)getpid());
    read_start("self", self.started);
    free(boot);
    return self;
}

/* Opens the file anew, since only that makes NFS look at the server. False if the lease is gone. */
static bool read_holder(const char *folder, struct holder *holder)
{
    struct error ignored;
    char *path = path_join(folder, HOLDER_FILE), *line = file_read(path, 512, NULL, &ignored);
    *holder = (struct holder){.host = ""};
    if (line)
        sscanf(line, HOLDER_FORMAT " %23s %23s %23s %23s %63s %127s", holder->heartbeat, holder->inode, holder->pid,
               holder->started, holder->system, holder->host);
    free(line);
    free(path);
    return line != NULL;
}

/* It allocates nothing, so that it goes on in a process that is at its memory limit. */
static bool write_heartbeat(const char *file, const struct holder *self, int flags)
{
    char line[512];
    int bytes = snprintf(line, sizeof line, HOLDER_FORMAT " %ld %s %s %s %s %s\n", time(NULL), self->inode, self->pid,
                         *self->started ? self->started : "?", self->system, self->host);
    int descriptor = open(file, O_WRONLY | O_CLOEXEC | flags, 0666);
    bool written = descriptor >= 0 && write(descriptor, line, (size_t)bytes) == bytes;
    return descriptor >= 0 && close(descriptor) == 0 && written;
}

static void *keep_beating(void *context)
{
    struct lease *lease = context;
    for (;;) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec++;
        if (sem_clockwait(&lease->released, CLOCK_MONOTONIC, &until) == 0)
            return NULL;
        lease->missed = !write_heartbeat(lease->file, &lease->self, 0);
    }
}

static void read_inode(const char *folder, char inode[24])
{
    struct stat status = {0};
    stat(folder, &status);
    snprintf(inode, 24, "%ju", (uintmax_t)status.st_ino);
}

enum liveness { HOLDER_GONE, HOLDER_ALIVE, HOLDER_ELSEWHERE };

static enum liveness judge_holder(const char *folder, const struct holder *holder, const struct holder *self)
{
    pid_t pid = (pid_t)strtol(holder->pid, NULL, 10);
    if (pid <= 0 || strcmp(holder->host, self->host) != 0 || strcmp(holder->system, self->system) != 0)
        return HOLDER_ELSEWHERE;
    char started[24] = "", inode[24];
    read_inode(folder, inode);
    if (strcmp(inode, holder->inode) != 0)
        return HOLDER_GONE;
    read_start(holder->pid, started);
    if (!strcmp(started, holder->started))
        return HOLDER_ALIVE;
    /* /proc may hide another user's processes. */
    return !*started && kill(pid, 0) != 0 && errno == EPERM ? HOLDER_ELSEWHERE : HOLDER_GONE;
}

/* Watches a lease for as long as it takes to tell. */
static bool has_expired(const char *folder, const struct holder *self, struct holder *first)
{
    struct holder now;
    double start = stopwatch_seconds();
    for (bool exists = read_holder(folder, first); exists; exists = read_holder(folder, &now)) {
        enum liveness liveness = judge_holder(folder, first, self);
        double waited = stopwatch_seconds() - start;
        if (liveness == HOLDER_ALIVE && waited > DYING_SECONDS)
            return false;
        usleep(liveness == HOLDER_GONE ? 0 : RETRY_MICROSECONDS);
        if (liveness == HOLDER_ELSEWHERE && read_holder(folder, &now) && strcmp(now.heartbeat, first->heartbeat) != 0)
            return false;
        if (liveness == HOLDER_GONE || waited > SILENT_SECONDS)
            break;
    }
    return true;
}

static int is_lease(const struct dirent *entry)
{
    return !strncmp(entry->d_name, LEASE_PREFIX, strlen(LEASE_PREFIX));
}

/* The folders of the directory's leases. Ends with a null pointer. */
static char **list_leases(const char *directory)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, is_lease, path_compare_entries);
    char **folders = xcalloc(count < 0 ? 1 : (size_t)count + 1, sizeof *folders);
    for (int i = 0; i < count; i++) {
        folders[i] = path_join(directory, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return folders;
}

static void free_list(char **folders)
{
    for (char **folder = folders; *folder; folder++)
        free(*folder);
    free(folders);
}

/* The rename fences its holder off at once, whatever becomes of the removal. */
static bool remove_lease(const char *folder, struct error *err)
{
    char *temporary = file_temporary_name(folder);
    struct error ignored;
    bool ok = rename(folder, temporary) == 0 || errno == ENOENT ||
              error_system(err, ERROR_IO, errno, "cannot remove %s", folder);
    file_remove_tree(temporary, &ignored);
    free(temporary);
    return ok;
}

static bool await_others(const char *directory, char **others, const struct holder *self, enum lease_manner manner,
                         const char *what, struct error *err)
{
    bool ok = true;
    for (char **folder = others; ok && *folder; folder++) {
        struct holder holder;
        if (!has_expired(*folder, self, &holder))
            ok = error_set(err, "%s is in use by another %s (process %s on %s)", directory, what, holder.pid,
                           holder.host);
        else if (manner == LEASE_TAKE_OVER)
            ok = remove_lease(*folder, err);
    }
    return ok;
}

/* Of two writers that announce themselves and then look, at least one sees the other. */
static bool has_rival(const struct lease *lease, const char *directory, char **expired)
{
    char **folders = list_leases(directory);
    bool found = false;
    for (char **folder = folders; *folder; folder++) {
        char **known = expired;
        while (*known && strcmp(*known, *folder) != 0)
            known++;
        found |= !*known && strcmp(*folder, lease->folder) != 0;
    }
    free_list(folders);
    return found;
}

static void name_lease(struct lease *lease, const char *directory, uint64_t token)
{
    char *name = xformat(LEASE_PREFIX "%0*" PRIx64, TOKEN_DIGITS, token);
    free(lease->folder);
    free(lease->file);
    free(lease->path);
    lease->folder = path_join(directory, name);
    lease->file = path_join(lease->folder, HOLDER_FILE);
    lease->path = path_join(lease->folder, "..");
    free(name);
}

static bool create_folder(struct lease *lease)
{
    if (mkdir(lease->folder, 0777) != 0)
        return false;
    read_inode(lease->folder, lease->self.inode);
    return write_heartbeat(lease->file, &lease->self, O_CREAT) || errno == ENOENT;
}

/* A lease that has no file yet counts as expired. If it is removed for that, its writer finds it gone and tries again.
 */
static bool announce(struct lease *lease, const char *directory, enum lease_manner manner, const char *what,
                     struct error *err)
{
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        uint64_t token = 0;
        if (getrandom(&token, sizeof token, 0) < 0)
            return error_system(err, ERROR_IO, errno, "cannot write in %s", directory);
        name_lease(lease, directory, token);
        char **others = list_leases(directory);
        bool ok = await_others(directory, others, &lease->self, manner, what, err) &&
                  (create_folder(lease) || error_system(err, ERROR_IO, errno, "cannot write in %s", directory));
        bool alone = ok && !has_rival(lease, directory, others) && !lease_is_lost(lease);
        free_list(others);
        if (alone)
            return true;
        struct error ignored;
        remove_lease(lease->folder, &ignored);
        if (!ok)
            return false;
        usleep((useconds_t)(token % RETRY_MICROSECONDS));
    }
    return error_set(err, "%s is in use by another %s", directory, what);
}

static void destroy(struct lease *lease)
{
    free(lease->folder);
    free(lease->file);
    free(lease->path);
    free(lease);
}

struct lease *lease_acquire(const char *directory, enum lease_manner manner, const char *what, struct error *err)
{
    struct lease *lease = xcalloc(1, sizeof *lease);
    lease->self = describe_self();
    sem_init(&lease->released, 0, 0);
    if (announce(lease, directory, manner, what, err)) {
        if (thread_start_small(&lease->thread, keep_beating, lease, err))
            return lease;
        struct error ignored;
        remove_lease(lease->folder, &ignored);
    }
    destroy(lease);
    return NULL;
}

void lease_release(struct lease *lease)
{
    if (!lease)
        return;
    sem_post(&lease->released);
    pthread_join(lease->thread, NULL);
    struct error ignored; /* the lease then expires */
    remove_lease(lease->folder, &ignored);
    destroy(lease);
}

const char *lease_path(const struct lease *lease)
{
    return lease->path;
}

const char *lease_folder(const struct lease *lease)
{
    return lease->folder;
}

bool lease_is_lost(const struct lease *lease)
{
    return !path_exists(lease->file) && (errno == ENOENT || errno == ESTALE);
}

bool lease_was_lost(const struct lease *lease)
{
    return lease->missed && lease_is_lost(lease);
}

bool lease_is_held(const char *directory)
{
    struct holder self = describe_self(), holder;
    char **folders = list_leases(directory);
    bool held = false;
    for (char **folder = folders; !held && *folder; folder++) {
        enum liveness liveness = read_holder(*folder, &holder) ? judge_holder(*folder, &holder, &self) : HOLDER_GONE;
        held = liveness == HOLDER_ALIVE ||
               (liveness == HOLDER_ELSEWHERE && time(NULL) - strtoll(holder.heartbeat, NULL, 10) <= SILENT_SECONDS);
    }
    free_list(folders);
    return held;
}

void lease_unfence_text(char *text)
{
    const size_t name_bytes = strlen("/" LEASE_PREFIX) + TOKEN_DIGITS, fence_bytes = name_bytes + strlen("/..");
    for (char *at = text; (at = strstr(at, "/" LEASE_PREFIX));) {
        if (strlen(at) >= fence_bytes && !strncmp(at + name_bytes, "/..", strlen("/..")))
            memmove(at, at + fence_bytes, strlen(at + fence_bytes) + 1);
        else
            at++;
    }
}
