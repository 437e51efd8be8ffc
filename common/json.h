/* JSON files as people save them, on top of jansson. */
#ifndef COMMON_JSON_H
#define COMMON_JSON_H

#include "common/error.h"
#include <jansson.h>

/* How json_write_file writes, for whatever must print the same text. */
#define JSON_FILE_STYLE (JSON_INDENT(2) | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))
#include <stdint.h>

enum { JSON_LIMIT_BYTES = 64 << 20, JSON_LIMIT_DEPTH = 64 };

/* Accepts a byte-order mark, comments and trailing commas, and refuses a repeated key.
 * An error names `name`, the line and the column. */
json_t *json_parse_text(const char *text, size_t bytes, const char *name, struct error *err);
json_t *json_read_file(const char *path, struct error *err);
/* Indented, and atomic as file_write is. */
bool json_write_file(const char *path, const json_t *value, struct error *err);

/* A string from any bytes: what is not UTF-8 becomes U+FFFD. A null pointer gives JSON's null. */
json_t *json_text(const char *text);
/* A member of an object, or `fallback` when it is absent or of another type. */
const char *json_get_text(const json_t *object, const char *key, const char *fallback);
int64_t json_get_integer(const json_t *object, const char *key, int64_t fallback);

#endif
