#include "runner/cli/progress.h"
#include "common/stopwatch.h"
#include "reduce/table.h"
#include "runner/cli/print.h"
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { LOG_SECONDS = 30, REDRAWS_A_SECOND = 4 };

struct duration {
    char text[32];
};

static struct duration describe_duration(double seconds)
{
    struct duration duration;
    long long whole = seconds < 1e9 ? (long long)seconds : 1000000000;
    snprintf(duration.text, sizeof duration.text, "%lld:%02lld:%02lld", whole / 3600, whole / 60 % 60, whole % 60);
    return duration;
}

struct progress progress_begin(void)
{
    const char *kind = getenv("TERM"), *no_colour = getenv("NO_COLOR");
    bool terminal = isatty(STDERR_FILENO) && kind && strcmp(kind, "dumb") != 0;
    double now = stopwatch_seconds();
    return (struct progress){terminal, terminal && !(no_colour && *no_colour), false, now, now};
}

void progress_end(struct progress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}

static void show_news(struct progress *progress, struct launch_progress now, const struct launch_news *news)
{
    bool good = status_is_good(news->outcome.status);
    const char *colour = good ? "\033[32m" : "\033[31m";
    char *reason = cell_display(cell_text(news->outcome.reason));
    progress_end(progress);
    fprintf(stderr, "[%zu/%zu] %s on %s: %s%s%s%s%s\n", now.finished, now.runs, news->run->entry.benchmark,
            news->run->entry.machine, progress->colour ? colour : "",
            vocabulary_name(&status_words, news->outcome.status), progress->colour ? "\033[0m" : "", good ? "" : ": ",
            good ? "" : reason);
    free(reason);
}

static void show_warning(struct progress *progress, const char *warning)
{
    char *text = cell_display(cell_text(warning));
    progress_end(progress);
    cli_warn("%s", text);
    free(text);
}

static void show_rate(struct progress *progress, struct launch_progress now, double elapsed)
{
    char line[160];
    struct duration spent = describe_duration(elapsed);
    int length = snprintf(line, sizeof line, "%zu of %zu runs, %d tasks running, %s elapsed", now.finished, now.runs,
                          now.busy_slots, spent.text);
    if (now.finished_guessed_seconds > 0) {
        struct duration left = describe_duration(elapsed * (now.guessed_seconds / now.finished_guessed_seconds - 1));
        snprintf(line + length, sizeof line - (size_t)length, ", %.1f runs/min, about %s left",
                 60 * (double)now.finished / elapsed, left.text);
    }
    /* A line that wraps could not be redrawn. */
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    if (progress->terminal)
        fprintf(stderr, "\r\033[K%.*s", size.ws_col ? size.ws_col - 1 : (int)sizeof line, line);
    else
        fprintf(stderr, "%s\n", line);
    progress->drawn = progress->terminal;
}

void progress_show(struct progress *progress, struct launch_progress now, const struct launch_news *news)
{
    double seconds = stopwatch_seconds(), period = progress->terminal ? 1.0 / REDRAWS_A_SECOND : LOG_SECONDS;
    if (news && news->warning)
        show_warning(progress, news->warning);
    else if (news)
        show_news(progress, now, news);
    if (seconds - progress->shown_seconds < period && (progress->drawn || !progress->terminal))
        return;
    progress->shown_seconds = seconds;
    show_rate(progress, now, seconds - progress->started_seconds);
}
