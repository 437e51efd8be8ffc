#include "reduce/report/page.h"
#include "common/alloc.h"
#include "common/embedded.h"
#include "common/file.h"
#include "common/text.h"
#include "reduce/report/encode.h"
#include <stdlib.h>
#include <string.h>

#define ASSETS "reduce/report/assets/"

/* In JSON a '<' occurs only within strings. Without one, no name can end the script element that holds the data. */
static int put_json(const char *text, size_t bytes, void *out)
{
    for (const char *end = text + bytes, *stop; text < end; text = stop + 1) {
        if (!(stop = memchr(text, '<', (size_t)(end - text))))
            return fwrite(text, (size_t)(end - text), 1, out) == 1 ? 0 : -1;
        fprintf(out, "%.*s\\u003c", (int)(stop - text), text);
    }
    return 0;
}

static void put_assets(const char *extension, size_t length, FILE *out)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        const char *dot = strrchr(file->path, '.');
        if (!strncmp(file->path, ASSETS, strlen(ASSETS)) && dot && strlen(dot + 1) == length &&
            !strncmp(dot + 1, extension, length))
            fputs(file->text, out);
    }
}

/* In page.html, {{data}} stands for the data, and {{css}} and {{js}} for every asset with that extension. */
static void fill_template(const json_t *data, FILE *out)
{
    const char *text = embedded_find(ASSETS "page.html")->text;
    for (const char *mark; (mark = strstr(text, "{{"));) {
        fwrite(text, 1, (size_t)(mark - text), out);
        size_t length = strcspn(mark + 2, "}");
        if (strncmp(mark + 2, "data", length) != 0)
            put_assets(mark + 2, length, out);
        else if (json_dump_callback(data, put_json, out, ENCODE_STYLE))
            alloc_fail();
        text = mark + length + 4;
    }
    fputs(text, out);
}

bool page_write(const json_t *data, const char *path, struct error *err)
{
    struct text_stream stream;
    FILE *out = text_open(&stream);
    fill_template(data, out);
    char *text = text_close(&stream);
    bool ok = file_write(path, text, stream.bytes, err);
    free(text);
    return ok;
}
