#include "reduce/report/encode.h"
#include "common/alloc.h"
#include "common/json.h"
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const char *const type_names[] = {[CELL_NULL] = "any",    [CELL_INTEGER] = "integer", [CELL_REAL] = "real",
                                         [CELL_SHARE] = "share", [CELL_ADDRESS] = "address", [CELL_TEXT] = "text"};

/* Takes the word. */
static json_t *intern(json_t *words, json_t *places, json_t *word)
{
    json_t *place = json_object_get(places, json_string_value(word));
    if (!place) {
        place = json_integer((json_int_t)json_array_size(words));
        json_object_set_new(places, json_string_value(word), place);
        json_array_append(words, word);
    }
    json_decref(word);
    return json_incref(place);
}

json_t *encode_table(const struct table *table, size_t rows)
{
    json_t *columns = json_array(), *words = json_array(), *places = json_object();
    json_t *encoded = json_array(), *notes = json_array();
    for (size_t i = 0; i < table->column_count; i++)
        json_array_append_new(columns, json_pack("[ss]", table->columns[i].name, type_names[table->columns[i].type]));
    for (size_t row = 0; row < table->row_count && row < rows; row++) {
        json_t *cells = json_array();
        for (size_t i = 0; i < table->column_count; i++) {
            json_t *value = cell_to_json(table_row(table, row)[i]);
            bool is_word = table->columns[i].type == CELL_TEXT && json_is_string(value);
            json_array_append_new(cells, is_word ? intern(words, places, value) : value);
        }
        json_array_append_new(encoded, cells);
    }
    for (size_t i = 0; i < table->note_count; i++)
        json_array_append_new(notes, json_text(table->notes[i]));
    json_decref(places);
    return json_pack("{so so so so sI}", "columns", columns, "words", words, "rows", encoded, "notes", notes, "total",
                     (json_int_t)table->row_count);
}

json_t *encode_meanings(const struct table_column *columns, size_t count)
{
    json_t *meanings = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(meanings, columns[i].name, json_text(columns[i].meaning));
    return meanings;
}

static json_t *base64(const unsigned char *bytes, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    char *text = xcalloc(count / 3 + 2, 4), *next = text;
    for (size_t at = 0; at < count; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < count ? bytes[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            *next++ = digits[at + i <= count ? group >> (18 - 6 * i) & 63 : 64];
    }
    json_t *string = json_string(text);
    free(text);
    return string;
}

static json_t *pack(const json_t *value, size_t style)
{
    char *text = json_dumps(value, style);
    if (!text)
        alloc_fail();
    uLongf bytes = compressBound(strlen(text));
    unsigned char *deflated = xmalloc(bytes);
    if (compress(deflated, &bytes, (const Bytef *)text, strlen(text)) != Z_OK)
        alloc_fail();
    json_t *packed = base64(deflated, bytes);
    free(deflated);
    free(text);
    return packed;
}

json_t *encode_packed(const json_t *value)
{
    return pack(value, JSON_COMPACT | JSON_REAL_PRECISION(6));
}

json_t *encode_packed_precisely(const json_t *value)
{
    return pack(value, ENCODE_STYLE);
}
