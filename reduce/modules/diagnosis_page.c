#include "reduce/modules/diagnosis_page.h"
#include "common/text.h"
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { LABEL_WIDTH = 10, LINE_WIDTH = 110 };

void page_say(struct page *page, const char *label, const char *format, ...)
{
    struct text_stream stream;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(text_open(&stream), format, arguments);
    va_end(arguments);
    char *raw = text_close(&stream), *text = cell_display(cell_text(raw));
    for (const char *line = text; *line; label = "") {
        size_t length = strcspn(line, " ");
        while (line[length] && length + 1 + strcspn(line + length + 1, " ") <= LINE_WIDTH - LABEL_WIDTH)
            length += 1 + strcspn(line + length + 1, " ");
        fprintf(page->out, "%-*s%.*s\n", LABEL_WIDTH, label, (int)length, line);
        line += length + (line[length] != '\0');
    }
    free(text);
    free(raw);
}

double page_percent(const struct page *page, int64_t cycles)
{
    return 100 * cell_number(cell_share(cycles, page->view->scale.from));
}
