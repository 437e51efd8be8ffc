/* JSON files that carry their own checksum, for whatever Microflow stores and reads again.
 *
 * The file is an object whose last member is "checksum": "xxh3-" and 16 hexadecimal digits. They are XXH3-64 of the
 * text before that member, without the white space between tokens, so a change of line ends or indentation does no
 * harm. An object that keeps what differs between hosts in a member "host" has that last, and the checksum in it.
 * Files that were stored before there were checksums have none, and are read as they are. */
#ifndef COMMON_CHECKED_JSON_H
#define COMMON_CHECKED_JSON_H

#include "common/json.h"

/* The text of the file. The caller frees it. */
char *checked_json_format(const json_t *object);
/* Atomic, as file_write is. */
bool checked_json_write(const char *path, const json_t *object, struct error *err);
/* The object, without its checksum. A file that is missing, cut or altered is ERROR_DAMAGED. */
json_t *checked_json_read(const char *path, struct error *err);
/* The same, as the text of the file, for a reader that parses only part of it. The caller frees it. */
char *checked_json_read_text(const char *path, struct error *err);
/* The checksum that such a text states, as a string; JSON's null if it has none. */
json_t *checked_json_stated(const char *text);

#endif
