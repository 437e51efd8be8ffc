#include "runner/cli/progress_bar.h"
#include "common/stopwatch.h"
#include "runner/cli/progress.h"
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_COLUMNS = 24, USUAL_COLUMNS = 80, REDRAWS_A_SECOND = 5, LOG_SECONDS = 30 };

struct round_count round_count(uint64_t count)
{
    struct round_count rounded;
    double value = (double)count;
    const char *suffix = " KMGTPE";
    for (; value >= 999.95; suffix++)
        value /= 1000;
    snprintf(rounded.text, sizeof rounded.text, "%.*f%.*s", *suffix != ' ', value, *suffix != ' ', suffix);
    return rounded;
}

struct progress_bar progress_bar_begin(void)
{
    struct progress usual = progress_begin();
    return (struct progress_bar){.terminal = usual.terminal, .started_seconds = usual.started_seconds};
}

static int terminal_columns(void)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

static bool is_due(struct progress_bar *bar)
{
    double now = stopwatch_seconds();
    if (now - bar->shown_seconds < (bar->terminal ? 1.0 / REDRAWS_A_SECOND : LOG_SECONDS))
        return false;
    bar->shown_seconds = now;
    return true;
}

void progress_bar_clear(struct progress_bar *bar)
{
    if (bar->drawn_column == 1)
        fputs("\r\033[K", stderr);
    else if (bar->drawn_column)
        fprintf(stderr, "\0337\033[%dG\033[K\0338", bar->drawn_column);
    bar->drawn_column = 0;
}

/* In a log a line could land within one of the program's, so there is none. */
void progress_bar_count(struct progress_bar *bar, const char *activity, uint64_t instructions)
{
    if (!bar->terminal || !is_due(bar))
        return;
    char text[64];
    int length = snprintf(text, sizeof text, "%s: %6s instructions", activity, round_count(instructions).text);
    if (terminal_columns() <= 2 * length)
        return;
    bar->drawn_column = terminal_columns() - length;
    fprintf(stderr, "\0337\033[%dG%s\0338", bar->drawn_column, text);
}

static const char *describe_stage(struct launch_progress now)
{
    if (!now.simulations)
        return "picking regions";
    if (now.confirming)
        return "confirming fixes";
    return now.finished_simulations < now.simulations ? "simulating" : "diagnosing";
}

void progress_bar_launch(struct progress_bar *bar, struct launch_progress now)
{
    char text[sizeof bar->shown];
    bool counts = now.simulations > 1 && now.finished_simulations < now.simulations;
    snprintf(text, sizeof text, counts ? "%s: %zu of %zu done" : "%s", describe_stage(now), now.finished_simulations,
             now.simulations);
    if (!is_due(bar) && !strcmp(text, bar->shown))
        return;
    memcpy(bar->shown, text, sizeof text);
    int seconds = (int)(stopwatch_seconds() - bar->started_seconds);
    if (!bar->terminal) {
        fprintf(stderr, "[%d:%02d] %s\n", seconds / 60, seconds % 60, text);
        return;
    }
    /* The diagnosis counts as one more step. */
    char cells[BAR_COLUMNS + 1] = "", line[160];
    memset(cells, '-', BAR_COLUMNS);
    memset(cells, '#', BAR_COLUMNS * now.finished_simulations / (now.simulations + 1));
    snprintf(line, sizeof line, "[%s] %d:%02d %s", cells, seconds / 60, seconds % 60, text);
    fprintf(stderr, "\r\033[K%.*s", terminal_columns() - 1, line);
    bar->drawn_column = 1;
}
