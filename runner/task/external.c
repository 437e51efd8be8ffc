/* Runs another simulator in the run's work/ directory, under the run's budget. */
#include "runner/campaign/external.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/run_files.h"
#include "common/stopwatch.h"
#include "compiler/compile.h"
#include "runner/task/task.h"
#include "sim/driver/inputs.h"
#include "sim/driver/source.h"
#include "sim/linux/expectation.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WATCH_NANOSECONDS = 20000000, EXIT_CANNOT_START = 127 };

struct command {
    const json_t *options;
    json_t *words;
    int streams[3];
    pid_t pid;
    struct rusage usage;
    struct outcome outcome;
};

static bool check_inputs(const json_t *task, struct error *err)
{
    struct input_cache *cache = input_cache_create();
    json_t *identity = external_identify(json_object_get(task, "options"), cache, err);
    char id[33] = "";
    if (identity)
        input_identify(id, identity);
    input_cache_destroy(cache);
    return !strcmp(id, task_run_id(task)) || task_refuse_changed_input(err);
}

/* Leaves this process in the run's directory. */
static bool furnish(struct command *command, const char *directory, struct error *err)
{
    if (chdir(directory) != 0)
        return error_system(err, ERROR_IO, errno, "cannot enter %s", directory);
    bool ok = file_make_directories(TRACE_DIRECTORY, err) &&
              source_stage_files(json_object_get(command->options, "files"), WORK_DIRECTORY, err);
    const char *names[] = {json_get_text(command->options, "stdin", "/dev/null"), STDOUT_FILE, STDERR_FILE};
    for (size_t i = 0; ok && i < COUNT_OF(names); i++) {
        command->streams[i] = open(names[i], O_CLOEXEC | (i ? O_RDWR | O_CREAT | O_TRUNC : O_RDONLY), 0666);
        ok = command->streams[i] >= 0 || error_system(err, ERROR_IO, errno, "cannot open %s", names[i]);
    }
    char *trace = path_join(directory, TRACE_DIRECTORY);
    ok = ok && (command->words = external_words(command->options, trace, err));
    free(trace);
    return ok;
}

static _Noreturn void become_command(const struct command *command, const sigset_t *former)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, former, NULL);
    for (int i = 0; i < 3; i++)
        dup2(command->streams[i], i);
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(command->options, "env"), name, value)
        setenv(name, json_string_value(value), 1);
    const char **words = xcalloc(json_array_size(command->words) + 1, sizeof *words);
    for (size_t i = 0; i < json_array_size(command->words); i++)
        words[i] = json_string_value(json_array_get(command->words, i));
    task_limit_allocation(command->options);
    if (words[0] && chdir(WORK_DIRECTORY) == 0)
        execv(words[0], (char *const *)words);
    dprintf(STDERR_FILENO, "cannot start the command: %s\n", strerror(errno));
    _exit(EXIT_CANNOT_START);
}

static bool has_printed_too_much(const struct command *command)
{
    struct stat out, errors;
    int64_t limit_mib = json_get_integer(command->options, "max_output_mib", -1);
    return limit_mib >= 0 && fstat(command->streams[1], &out) == 0 && fstat(command->streams[2], &errors) == 0 &&
           out.st_size + errors.st_size > limit_mib << 20;
}

static int await_exit(struct command *command, const sigset_t *children)
{
    int status = 0;
    while (wait4(command->pid, &status, WNOHANG, &command->usage) == 0) {
        if (has_printed_too_much(command))
            kill(command->pid, SIGKILL);
        sigtimedwait(children, NULL, &(struct timespec){0, WATCH_NANOSECONDS});
    }
    return status;
}

static bool judge_output(struct command *command, struct error *err)
{
    const char *path = json_get_text(command->options, "expect_stdout", NULL);
    struct expectation expected = {0};
    if (!path || !expectation_load(&expected, path, err))
        return !path;
    char buffer[1 << 16];
    ssize_t bytes;
    for (off_t at = 0; (bytes = pread(command->streams[1], buffer, sizeof buffer, at)) > 0; at += bytes)
        expectation_feed(&expected, buffer, (size_t)bytes);
    uint64_t line = expectation_differing_line(&expected);
    if (line)
        outcome_set(&command->outcome, STATUS_FAILED,
                    "standard output differs from the expected output at line %" PRIu64, line);
    expectation_release(&expected);
    return true;
}

static void judge_exit(struct command *command, int status)
{
    struct outcome *outcome = &command->outcome;
    int expected = (int)json_get_integer(command->options, "expect_exit", 0);
    if (has_printed_too_much(command))
        outcome_set(outcome, STATUS_OUTPUT_LIMIT, "the command printed more than its limit");
    else if (WIFSIGNALED(status))
        outcome_set(outcome, STATUS_CRASHED, "the command ended on signal %d (%s)", WTERMSIG(status),
                    strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) != expected)
        outcome_set(outcome, STATUS_FAILED, "the command exited with status %d, not %d; see its stderr.txt",
                    WEXITSTATUS(status), expected);
    else if (compile_progress(".").stage != COMPILE_SEALED)
        outcome_set(outcome, STATUS_FAILED, "the command left no complete trace in {trace}; it must call mt_close");
    else
        outcome_set(outcome, STATUS_PASSED, "the command exited with status %d", expected);
}

bool task_external(const json_t *task, struct error *err)
{
    struct command command = {.options = json_object_get(task, "options")};
    if (!check_inputs(task, err) || !furnish(&command, json_get_text(task, "directory", ""), err))
        return false;
    sigset_t children, former;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, &former);
    double start = stopwatch_seconds();
    if ((command.pid = fork()) == 0)
        become_command(&command, &former);
    json_decref(command.words);
    if (command.pid < 0)
        return error_system(err, ERROR_IO, errno, "cannot start the command");
    judge_exit(&command, await_exit(&command, &children));
    double seconds = stopwatch_seconds() - start;
    if (!judge_output(&command, err))
        return false;
    json_t *result = task_plain_result(task, &command.outcome);
    json_object_update_new(result, json_pack("{s{sf} sI}", "host", "execution_seconds", seconds, "peak_rss_kib",
                                             (json_int_t)command.usage.ru_maxrss));
    return task_write_result(task, result, err);
}
