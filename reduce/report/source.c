#include "reduce/report/source.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/json.h"
#include "common/number.h"
#include "common/run_files.h"
#include "reduce/summary/record.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FILE_LIMIT_BYTES = 16 << 20, LINE_LIMIT_BYTES = 160, SEARCHED_FOLDERS = 4 };

static const struct table_column columns[] = {
    {"file", CELL_TEXT, "as the debug information names it"},
    {"line", CELL_INTEGER, "from 1"},
    {"text", CELL_TEXT, "of the line, or of its start"},
    {"problem", CELL_TEXT, "why the file is not shown: words that follow its name"},
};

static double modified_seconds(const struct stat *status)
{
    return (double)status->st_mtim.tv_sec + 1e-9 * (double)status->st_mtim.tv_nsec;
}

/* What the run tells of the program that it simulated. */
struct origin {
    char *program;           /* its real path, or null */
    double compiled_seconds; /* no later than this */
};

/* The program was compiled before the run's files were written. Its own may have been rebuilt since. */
static struct origin origin_of(const char *run_directory)
{
    json_t *result = record_file(run_directory, RESULT_FILE);
    char *witness = path_join(run_directory, result ? RESULT_FILE : MFIR_DIRECTORY);
    const char *program = json_get_text(json_object_get(result, "options"), "elf", "");
    struct stat status;
    struct origin origin = {*program == '/' ? realpath(program, NULL) : NULL,
                            stat(witness, &status) ? 0 : modified_seconds(&status)};
    if (origin.program && !stat(program, &status) && modified_seconds(&status) < origin.compiled_seconds)
        origin.compiled_seconds = modified_seconds(&status);
    free(witness);
    json_decref(result);
    return origin;
}

/* A reproducible build names its sources from the top of its tree, within which the program usually lies. Null if no
 * folder has the file. The caller frees it. */
static char *locate(const char *name, const char *program)
{
    if (*name == '/')
        return xstrdup(name);
    char *folder = program ? path_directory(program) : NULL, *found = NULL;
    for (int level = 0; folder && !found && level < SEARCHED_FOLDERS; level++) {
        char *parent = path_directory(folder);
        found = path_has(folder, name) ? path_join(folder, name) : NULL;
        free(folder);
        folder = parent;
    }
    free(folder);
    return found;
}

/* Returns the problem, or null and sets `text`. The files of /proc are regular, but have no size. */
static const char *read_source(const char *path, double compiled_seconds, char **text)
{
    struct stat status;
    struct error ignored;
    size_t bytes = 0;
    if (!path || stat(path, &status))
        return "was not found";
    if (!S_ISREG(status.st_mode) || !status.st_size || status.st_size > FILE_LIMIT_BYTES)
        return "is not a regular file of 1 byte to 16 MiB";
    if (modified_seconds(&status) > compiled_seconds)
        return "is newer than the program that ran, and may have changed";
    if (!(*text = file_read(path, FILE_LIMIT_BYTES, &bytes, &ignored)))
        return "could not be read";
    return strlen(*text) == bytes ? NULL : "is not text";
}

static bool has_code(const char *line)
{
    line += strspn(line, " \t\r");
    return *line && *line != '\n' && strncmp(line, "//", 2) != 0;
}

static void add_line(struct table *table, struct cell file, int64_t number, const char *line)
{
    size_t length = strcspn(line, "\r\n"), kept = min_u64(length, LINE_LIMIT_BYTES);
    while (kept && kept < length && (line[kept] & 0xc0) == 0x80) /* within a character of UTF-8 */
        kept--;
    char *text = xformat("%.*s%s", (int)kept, line, kept < length ? "…" : "");
    TABLE_ROW(table, file, cell_integer(number), cell_text(text), cell_null());
    free(text);
}

/* The places from `first` up to `end` are of one file. False if one of them has no code there. */
static bool add_lines(struct table *table, const char *text, const struct table *places, size_t first, size_t end)
{
    struct cell file = table_get(places, first, "file");
    int64_t shown_until = 0;
    for (int64_t number = 1; *text && (first < end || number <= shown_until); number++) {
        for (; first < end && table_get(places, first, "line").integer == number; first++) {
            if (!has_code(text))
                return false;
            shown_until = number + SOURCE_CONTEXT_LINES;
        }
        if (number <= shown_until ||
            (first < end && table_get(places, first, "line").integer - number <= SOURCE_CONTEXT_LINES))
            add_line(table, file, number, text);
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
    return first == end;
}

static void add_file(struct table *table, const struct table *places, size_t first, size_t end,
                     const struct origin *origin)
{
    struct cell file = table_get(places, first, "file");
    struct table *lines = table_top(table, 0);
    char *text = NULL, *path = locate(file.text, origin->program);
    const char *problem = read_source(path, origin->compiled_seconds, &text);
    if (!problem && !add_lines(lines, text, places, first, end))
        problem = "has no code on a line that ran, so it has changed since it was compiled";
    if (problem)
        TABLE_ROW(table, file, cell_null(), cell_null(), cell_text(problem));
    for (size_t row = 0; !problem && row < lines->row_count; row++)
        table_add_row(table, table_row(lines, row), lines->column_count);
    table_destroy(lines);
    free(path);
    free(text);
}

struct table *source_excerpts(const struct table *places, const char *run_directory)
{
    struct table *table = table_create(columns, COUNT_OF(columns));
    struct origin origin = origin_of(run_directory);
    for (size_t first = 0, end = 0; first < places->row_count; first = end) {
        while (end < places->row_count &&
               !cell_compare(table_get(places, first, "file"), table_get(places, end, "file")))
            end++;
        add_file(table, places, first, end, &origin);
    }
    free(origin.program);
    return table;
}
