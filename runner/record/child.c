#include "runner/record/child.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/stopwatch.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STANDARD_STREAMS = 3, STOP_SECONDS = 2, STOP_POLL_MICROSECONDS = 10000, EXIT_NOT_STARTED = 127 };

/* Valgrind would give the first thread 16 MiB at the most, whatever the limit. */
#define STACK_MOST_BYTES ((rlim_t)1 << 30)

struct words {
    char **list; /* ends with a null pointer */
    size_t count, capacity;
};

static void add_word(struct words *words, char *word)
{
    ARRAY_RESERVE(words->list, words->capacity, words->count + 2);
    words->list[words->count++] = word;
}

static void release_words(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->list[i]);
    free(words->list);
}

static struct words make_arguments(const struct record_request *request, const char *recorder, const char *path,
                                   int channel)
{
    static const char *const fixed[] = {"--command-line-only=yes",
                                        "--tool=microflow",
                                        "--quiet",
                                        "--trace-children=yes",
                                        "--vgdb=no",
                                        "--fair-sched=try",
                                        "--max-threads=1025",
                                        "--sigill-diagnostics=no"};
    struct words words = {0};
    add_word(&words, xstrdup(recorder));
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        add_word(&words, xstrdup(fixed[i]));
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0)
        add_word(&words,
                 xformat("--main-stacksize=%llu",
                         (unsigned long long)(stack.rlim_cur < STACK_MOST_BYTES ? stack.rlim_cur : STACK_MOST_BYTES)));
    add_word(&words, xformat("--log-fd=%d", channel));
    add_word(&words, xformat("--channel=%d", channel));
    add_word(&words, xformat("--first-argument=%s", request->command[0]));
    add_word(&words, xformat("%s%s", *path == '-' ? "./" : "", path));
    for (const char *const *argument = request->command + 1; *argument; argument++)
        add_word(&words, xstrdup(*argument));
    return words;
}

static bool is_set_in(const char *const *variables, const char *variable)
{
    for (; variables && *variables; variables++)
        if (!strncmp(*variables, variable, strcspn(variable, "=") + 1))
            return true;
    return false;
}

static struct words make_environment(const char *const *added)
{
    struct words words = {0};
    ARRAY_RESERVE(words.list, words.capacity, 1);
    for (char **variable = environ; variable && *variable; variable++)
        if (!is_set_in(added, *variable))
            add_word(&words, xstrdup(*variable));
    for (; added && *added; added++)
        if (!is_set_in(added + 1, *added))
            add_word(&words, xstrdup(*added));
    return words;
}

struct launch {
    struct words arguments, environment;
    const char *directory;
    int streams[STANDARD_STREAMS]; /* -1 to inherit */
    int channel;                   /* or -1 */
    pid_t parent;
};

static bool open_streams(struct launch *launch, const struct record_request *request, struct error *err)
{
    const char *paths[] = {request->stdin_path, request->stdout_path, request->stderr_path};
    for (int i = 0; i < STANDARD_STREAMS; i++) {
        int flags = i == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
        if (paths[i] && (launch->streams[i] = open(paths[i], flags | O_CLOEXEC, 0666)) < 0)
            return error_system(err, i == STDIN_FILENO ? ERROR_INPUT : ERROR_IO, errno, "cannot open %s", paths[i]);
    }
    return true;
}

/* In the new process. Returns only if it fails. */
static void become_command(const struct launch *launch)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* The core would be Valgrind's, under a name of its own. */
    struct rlimit core;
    if (getrlimit(RLIMIT_CORE, &core) == 0)
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, core.rlim_max});
    for (int i = 0; i < STANDARD_STREAMS; i++)
        if (launch->streams[i] >= 0 && (dup2(launch->streams[i], i) < 0 || fcntl(i, F_SETFD, 0) != 0))
            return;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == launch->parent &&
        (launch->channel < 0 || fcntl(launch->channel, F_SETFD, 0) == 0) &&
        (!launch->directory || chdir(launch->directory) == 0))
        execve(launch->arguments.list[0], launch->arguments.list, launch->environment.list);
}

/* A pipe that the exec closes brings back the errno of a failure. */
static bool spawn(struct recorded_child *child, const struct launch *launch, struct error *err)
{
    int report[2], failure = 0;
    if (pipe2(report, O_CLOEXEC) != 0)
        return error_system(err, ERROR_IO, errno, "cannot start the recorder");
    pid_t pid = fork();
    if (!pid) {
        become_command(launch);
        failure = errno;
        _exit(write(report[1], &failure, sizeof failure) < 0 ? EXIT_FAILURE : EXIT_NOT_STARTED);
    }
    if (pid < 0)
        failure = errno;
    close(report[1]);
    if (pid > 0 && TEMP_FAILURE_RETRY(read(report[0], &failure, sizeof failure)) > 0)
        waitpid(pid, NULL, 0);
    close(report[0]);
    *child = (struct recorded_child){.pid = failure ? 0 : pid};
    return !failure ||
           error_system(err, ERROR_IO, failure, "cannot start the recorder %s in %s", launch->arguments.list[0],
                        launch->directory ? launch->directory : "this directory");
}

bool recorded_child_start(struct recorded_child *child, const struct record_request *request, const char *recorder,
                          const char *path, int channel, struct error *err)
{
    struct launch launch = {.arguments = make_arguments(request, recorder, path, channel),
                            .environment = make_environment(request->environment),
                            .directory = request->directory,
                            .streams = {-1, -1, -1},
                            .channel = channel,
                            .parent = getpid()};
    bool ok = open_streams(&launch, request, err) && spawn(child, &launch, err);
    for (int i = 0; i < STANDARD_STREAMS; i++)
        if (launch.streams[i] >= 0)
            close(launch.streams[i]);
    release_words(&launch.arguments);
    release_words(&launch.environment);
    return ok;
}

char *recorded_child_list_libraries(const struct record_request *request, const char *interpreter, const char *path)
{
    int listing = memfd_create("libraries", MFD_CLOEXEC), status = -1;
    if (listing < 0)
        return NULL;
    struct launch launch = {.environment = make_environment(request->environment),
                            .directory = request->directory,
                            .streams = {listing, listing, listing},
                            .channel = -1,
                            .parent = getpid()};
    add_word(&launch.arguments, xstrdup(interpreter));
    add_word(&launch.arguments, xstrdup("--list"));
    add_word(&launch.arguments, xformat("%s%s", *path == '-' ? "./" : "", path));
    struct recorded_child loader;
    struct error ignored;
    if (spawn(&loader, &launch, &ignored))
        TEMP_FAILURE_RETRY(waitpid(loader.pid, &status, 0));
    off_t bytes = status ? -1 : lseek(listing, 0, SEEK_END);
    char *text = bytes < 0 ? NULL : xcalloc((size_t)bytes + 1, 1);
    if (text && !file_read_at(listing, text, (size_t)bytes, 0, "the list of libraries", &ignored)) {
        free(text);
        text = NULL;
    }
    close(listing);
    release_words(&launch.arguments);
    release_words(&launch.environment);
    return text;
}

bool recorded_child_has_ended(struct recorded_child *child)
{
    int status = 0;
    if (child->pid && waitpid(child->pid, &status, WNOHANG) != 0)
        *child = (struct recorded_child){.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                                         .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
    return !child->pid;
}

void recorded_child_stop(struct recorded_child *child)
{
    double deadline = stopwatch_seconds() + STOP_SECONDS;
    if (child->pid)
        kill(child->pid, SIGTERM);
    while (!recorded_child_has_ended(child)) {
        if (stopwatch_seconds() > deadline)
            kill(child->pid, SIGKILL);
        usleep(STOP_POLL_MICROSECONDS);
    }
}

void held_signals_hold(struct held_signals *signals, bool interrupts)
{
    static const int numbers[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    sigemptyset(&signals->held);
    sigaddset(&signals->held, SIGXFSZ);
    for (size_t i = 0; interrupts && i < COUNT_OF(numbers); i++)
        sigaddset(&signals->held, numbers[i]);
    pthread_sigmask(SIG_BLOCK, &signals->held, &signals->former);
}

void held_signals_forward(struct held_signals *signals, const struct recorded_child *child)
{
    siginfo_t sent;
    while (sigtimedwait(&signals->held, &sent, &(struct timespec){0}) > 0) {
        struct sigaction action;
        signals->has_interrupted |=
            sent.si_signo != SIGXFSZ && sigaction(sent.si_signo, NULL, &action) == 0 && action.sa_handler != SIG_IGN;
        bool from_keyboard = sent.si_code == SI_KERNEL && sent.si_signo != SIGHUP;
        if (child->pid && !from_keyboard && sent.si_signo != SIGXFSZ)
            kill(child->pid, sent.si_signo);
    }
}

void held_signals_release(struct held_signals *signals)
{
    held_signals_forward(signals, &(struct recorded_child){0});
    pthread_sigmask(SIG_SETMASK, &signals->former, NULL);
}
