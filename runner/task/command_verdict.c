#include "runner/task/command_verdict.h"
#include "runner/process/host.h"
#include "sim/linux/expectation.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

bool command_judge_exit(const struct run_options *options, int signal_number, int exit_code, struct outcome *outcome)
{
    if (signal_number)
        outcome_set(outcome, host_is_stop_signal(signal_number) ? STATUS_INTERRUPTED : STATUS_CRASHED,
                    "the command ended on signal %d (%s)%s", signal_number, strsignal(signal_number),
                    signal_number == SIGKILL ? "; the host may have run out of memory" : "");
    else if (exit_code != options->expect_exit)
        outcome_set(outcome, STATUS_FAILED, "the command exited with status %d, not %d; see its stderr.txt", exit_code,
                    (int)options->expect_exit);
    return !signal_number && exit_code == options->expect_exit;
}

bool command_judge_output(const struct run_options *options, const char *path, struct outcome *outcome,
                          struct error *err)
{
    struct expectation expected = {0};
    if (!options->expect_stdout || !expectation_load(&expected, options->expect_stdout, err))
        return !options->expect_stdout;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    char buffer[1 << 16];
    ssize_t bytes = -1;
    while (file >= 0 && (bytes = read(file, buffer, sizeof buffer)) > 0)
        expectation_feed(&expected, buffer, (size_t)bytes);
    bool ok = !bytes || error_system(err, ERROR_IO, errno, "cannot read %s", path);
    if (file >= 0)
        close(file);
    uint64_t line = expectation_differing_line(&expected);
    if (ok && line)
        outcome_set(outcome, STATUS_FAILED, "standard output differs from the expected output at line %" PRIu64, line);
    expectation_release(&expected);
    return ok;
}
