/* A table in each output format. */
#include "common/alloc.h"
#include "common/file.h"
#include "common/json.h"
#include "common/number.h"
#include "common/text.h"
#include "reduce/table.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_BYTES = 48 };

struct table_layout {
    size_t width;
    bool right;
};

/* The fewest digits that read back as the same double, and always a point or an exponent. */
static void format_exact(double value, char *text)
{
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, NUMBER_BYTES, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    if (!strpbrk(text, ".en"))
        memcpy(text + strlen(text), ".0", sizeof ".0");
}

static void format_number(struct cell cell, bool exact, char *text)
{
    if (cell.type == CELL_INTEGER)
        snprintf(text, NUMBER_BYTES, "%" PRId64, cell.integer);
    else if (cell.type == CELL_ADDRESS)
        snprintf(text, NUMBER_BYTES, "0x%" PRIx64, (uint64_t)cell.integer);
    else if (exact)
        format_exact(cell.real, text);
    else if (cell.type == CELL_SHARE)
        snprintf(text, NUMBER_BYTES, "%.1f%%", 100 * cell.real);
    else if (cell.real == 0 || (__builtin_fabs(cell.real) >= 0.01 && __builtin_fabs(cell.real) < 1e15))
        snprintf(text, NUMBER_BYTES, "%.3f", cell.real);
    else
        snprintf(text, NUMBER_BYTES, "%.3g", cell.real);
}

/* Valid UTF-8 in which each C0 or C1 control character, unless it is in `kept`, has become a question mark. */
static char *printable(const char *text, const char *kept)
{
    json_t *valid = json_text(text);
    char *copy = xstrdup(json_string_value(valid)), *to = copy;
    json_decref(valid);
    for (const unsigned char *from = (unsigned char *)copy; *from; from++) {
        bool high = from[0] == 0xc2 && from[1] < 0xa0, low = (*from < ' ' || *from == 0x7f) && !strchr(kept, *from);
        from += high;
        *to++ = (char)(high || low ? '?' : *from);
    }
    *to = '\0';
    return copy;
}

char *cell_display(struct cell cell)
{
    if (cell.type == CELL_TEXT)
        return printable(cell.text, "");
    char text[NUMBER_BYTES] = "-";
    if (cell.type != CELL_NULL)
        format_number(cell, false, text);
    return xstrdup(text);
}

/* Line 0 is the header. */
static struct cell line_cell(const struct table *table, size_t line, size_t column)
{
    return line ? table_row(table, line - 1)[column] : cell_text(table->columns[column].name);
}

static bool is_right_aligned(const struct table *table, size_t column)
{
    enum cell_type type = table->columns[column].type;
    for (size_t row = 0; type == CELL_NULL && row < table->row_count; row++)
        type = table_row(table, row)[column].type;
    return type != CELL_TEXT && type != CELL_NULL;
}

static size_t characters(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

/* Line 0 is written once. */
static size_t first_line(const struct table_writer *writer)
{
    return writer->started;
}

static void write_terminal(struct table_writer *writer, const struct table *table)
{
    struct table_layout *layout = writer->layout;
    for (size_t i = 0; i < table->column_count; i++) {
        for (size_t line = first_line(writer); line <= table->row_count; line++) {
            char *text = cell_display(line_cell(table, line, i));
            layout[i].width = max_u64(layout[i].width, characters(text));
            free(text);
        }
    }
    for (size_t line = first_line(writer); line <= table->row_count; line++) {
        size_t owed = 0;
        for (size_t i = 0; i < table->column_count; i++) {
            char *text = cell_display(line_cell(table, line, i));
            size_t padding = layout[i].width - characters(text);
            fprintf(writer->out, "%*s%s", (int)(owed + (layout[i].right ? padding : 0)), "", text);
            owed = 2 + (layout[i].right ? 0 : padding);
            free(text);
        }
        fputc('\n', writer->out);
    }
}

/* A spreadsheet evaluates a field that starts as a formula does, quoted or not; an apostrophe keeps it text. */
static void write_csv_text(const char *raw, FILE *out)
{
    char *text = printable(raw, "\t\n");
    char first = text[strspn(text, " \t\n")];
    bool formula = first && strchr("=+-@", first), quoted = !*text || strpbrk(text, ",\"\n\t");
    fputs(quoted ? "\"" : "", out);
    fputs(formula ? "'" : "", out);
    for (const char *at = text; *at; at++) {
        if (*at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    fputs(quoted ? "\"" : "", out);
    free(text);
}

static void write_csv(struct table_writer *writer, const struct table *table)
{
    FILE *out = writer->out;
    for (size_t line = first_line(writer); line <= table->row_count; line++) {
        for (size_t i = 0; i < table->column_count; i++) {
            struct cell cell = line_cell(table, line, i);
            char text[NUMBER_BYTES];
            fputs(i ? "," : "", out);
            if (cell.type == CELL_TEXT) {
                write_csv_text(cell.text, out);
            } else if (cell.type != CELL_NULL) {
                format_number(cell, true, text);
                fputs(text, out);
            } else if (table->column_count == 1) {
                fputs("\"\"", out); /* readers skip an empty line */
            }
        }
        fputc('\n', out);
    }
}

static void write_json_cell(struct cell cell, FILE *out)
{
    char text[NUMBER_BYTES] = "null";
    if (cell.type == CELL_TEXT) {
        json_t *value = json_text(cell.text);
        char *encoded = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        if (!encoded)
            alloc_fail();
        fputs(encoded, out);
        free(encoded);
        json_decref(value);
        return;
    }
    if (cell.type != CELL_NULL)
        format_number(cell, true, text);
    fprintf(out, cell.type == CELL_ADDRESS ? "\"%s\"" : "%s", text);
}

static void write_json(struct table_writer *writer, const struct table *table)
{
    FILE *out = writer->out;
    fputs(writer->started ? "" : "[", out);
    for (size_t line = 1; line <= table->row_count; line++) {
        fputs(line > 1 || writer->has_rows ? ",\n {" : "\n {", out);
        for (size_t i = 0; i < table->column_count; i++) {
            fputs(i ? ", " : "", out);
            write_json_cell(line_cell(table, 0, i), out);
            fputs(": ", out);
            write_json_cell(line_cell(table, line, i), out);
        }
        fputc('}', out);
    }
}

static void put_markdown(char c, FILE *out)
{
    if (strchr("\\`*_[]<>|&~$", c))
        fputc('\\', out);
    fputc(c, out);
}

static void put_latex(char c, FILE *out)
{
    if (strchr("#$%&_{}", c))
        fprintf(out, "\\%c", c);
    else if (strchr("\\~^<>|", c))
        fprintf(out, "\\texttt{\\char%d}", c);
    else if (strchr("[*", c)) /* after a line's end, LaTeX would take them for its arguments */
        fprintf(out, "{%c}", c);
    else
        fputc(c, out);
}

static void write_markup_line(const struct table *table, size_t line, bool latex, FILE *out)
{
    for (size_t i = 0; i < table->column_count; i++) {
        char *text = cell_display(line_cell(table, line, i));
        fputs(latex ? (i ? " & " : "") : (i ? " | " : "| "), out);
        for (const char *at = text; *at; at++)
            (latex ? put_latex : put_markdown)(*at, out);
        free(text);
    }
    fputs(latex ? " \\\\\n" : " |\n", out);
}

static void write_markdown(struct table_writer *writer, const struct table *table)
{
    if (!writer->started) {
        write_markup_line(table, 0, false, writer->out);
        for (size_t i = 0; i < table->column_count; i++)
            fputs(writer->layout[i].right ? "|--:" : "|---", writer->out);
        fputs("|\n", writer->out);
    }
    for (size_t line = 1; line <= table->row_count; line++)
        write_markup_line(table, line, false, writer->out);
}

static void write_latex(struct table_writer *writer, const struct table *table)
{
    if (!writer->started) {
        fputs("\\begin{tabular}{", writer->out);
        for (size_t i = 0; i < table->column_count; i++)
            fputc(writer->layout[i].right ? 'r' : 'l', writer->out);
        fputs("}\n\\hline\n", writer->out);
        write_markup_line(table, 0, true, writer->out);
        fputs("\\hline\n", writer->out);
    }
    for (size_t line = 1; line <= table->row_count; line++)
        write_markup_line(table, line, true, writer->out);
}

#define LATEX_END "\\hline\n\\end{tabular}\n"

static const struct {
    const char *name;
    void (*write)(struct table_writer *writer, const struct table *part);
    const char *end, *end_when_empty;
} formats[] = {
    [TABLE_TERMINAL] = {"table", write_terminal, "", ""},
    [TABLE_CSV] = {"csv", write_csv, "", ""},
    [TABLE_JSON] = {"json", write_json, "\n]\n", "]\n"},
    [TABLE_MARKDOWN] = {"markdown", write_markdown, "", ""},
    [TABLE_LATEX] = {"latex", write_latex, LATEX_END, LATEX_END},
};

bool table_format_parse(const char *name, enum table_format *format, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!strcmp(name, formats[i].name)) {
            *format = (enum table_format)i;
            return true;
        }
    }
    return error_set(err, "unknown format '%s'; the formats are table, csv, json, markdown and latex", name);
}

void table_writer_add(struct table_writer *writer, const struct table *part, bool last)
{
    if (!writer->layout) {
        writer->layout = xcalloc(part->column_count + 1, sizeof *writer->layout);
        for (size_t i = 0; i < part->column_count; i++)
            writer->layout[i].right = is_right_aligned(part, i);
    }
    formats[writer->format].write(writer, part);
    writer->started = true;
    writer->has_rows |= part->row_count > 0;
    if (last)
        fputs(writer->has_rows ? formats[writer->format].end : formats[writer->format].end_when_empty, writer->out);
}

void table_writer_release(struct table_writer *writer)
{
    free(writer->layout);
}

void table_write_part(const struct table *table, enum table_format format, bool first, bool last, FILE *out)
{
    struct table_writer writer = {format, out, .started = !first, .has_rows = !first};
    table_writer_add(&writer, table, last);
    table_writer_release(&writer);
}

void table_write(const struct table *table, enum table_format format, FILE *out)
{
    table_write_part(table, format, true, true, out);
}

bool table_write_file(const struct table *table, enum table_format format, const char *path, struct error *err)
{
    struct text_stream stream;
    table_write(table, format, text_open(&stream));
    char *text = text_close(&stream);
    bool written = file_write(path, text, stream.bytes, err);
    free(text);
    return written;
}
