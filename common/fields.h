/* A table of fields maps a struct to a JSON object and back, so that JSON stays at files and messages.
 *
 * What the object lacks reads as absent, and what is absent is not written: a null pointer, FIELD_ABSENT for an
 * integer, NaN, false, or the first word of a vocabulary. */
#ifndef COMMON_FIELDS_H
#define COMMON_FIELDS_H

#include "common/json.h"
#include "common/vocabulary.h"

enum { FIELD_ABSENT = -1 };

enum field_type { FIELD_TEXT, FIELD_INTEGER, FIELD_REAL, FIELD_FLAG, FIELD_WORD, FIELD_JSON };

/* A table is an array of these that ends with `{0}`. */
struct field {
    const char *key;
    const char *within; /* the key of the object that holds it; null for the top */
    enum field_type type;
    size_t offset;
    const struct vocabulary *words; /* of a FIELD_WORD, whose member is an enum */
};

/* clang-format off */
#define FIELD_TYPE_OF(value) \
    _Generic(value, const char *: FIELD_TEXT, int64_t: FIELD_INTEGER, double: FIELD_REAL, bool: FIELD_FLAG, \
             json_t *: FIELD_JSON)
#define FIELD_AT(type, within, key, member) {key, within, FIELD_TYPE_OF(((type *)0)->member), offsetof(type, member), NULL}
#define FIELD(type, member) FIELD_AT(type, NULL, #member, member)
#define WORD_FIELD_AT(type, within, key, member, words) {key, within, FIELD_WORD, offsetof(type, member), &(words)}
#define WORD_FIELD(type, member, words) WORD_FIELD_AT(type, NULL, #member, member, words)
/* clang-format on */

/* Sets every field. The struct owns its text and JSON until fields_release. `object` may be null. */
void fields_read(const struct field *fields, const json_t *object, void *into);
void fields_release(const struct field *fields, void *from);
json_t *fields_to_json(const struct field *fields, const void *from);
bool field_equal(const struct field *field, const void *a, const void *b);

#endif
