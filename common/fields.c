#include "common/fields.h"
#include "common/alloc.h"
#include <math.h>
#include <stdlib.h>

static void read_value(const struct field *field, json_t *value, void *member)
{
    const char *text = json_string_value(value);
    switch (field->type) {
    case FIELD_TEXT:
        *(char **)member = text ? xstrdup(text) : NULL;
        break;
    case FIELD_INTEGER:
        *(int64_t *)member = json_is_integer(value) ? json_integer_value(value) : FIELD_ABSENT;
        break;
    case FIELD_REAL:
        *(double *)member = json_is_number(value) ? json_number_value(value) : NAN;
        break;
    case FIELD_FLAG:
        *(bool *)member = json_is_true(value);
        break;
    case FIELD_JSON:
        *(json_t **)member = json_is_null(value) ? NULL : json_incref(value);
        break;
    case FIELD_WORD: {
        int word = text ? vocabulary_find(field->words, text) : 0;
        *(int *)member = word < 0 ? 0 : word;
    }
    }
}

void fields_read(const struct field *fields, const json_t *object, void *into)
{
    for (const struct field *field = fields; field->key; field++) {
        const json_t *holder = field->within ? json_object_get(object, field->within) : object;
        read_value(field, json_object_get(holder, field->key), (char *)into + field->offset);
    }
}

void fields_release(const struct field *fields, void *from)
{
    for (const struct field *field = fields; field->key; field++) {
        void *member = (char *)from + field->offset;
        if (field->type == FIELD_TEXT)
            free(*(char **)member);
        else if (field->type == FIELD_JSON)
            json_decref(*(json_t **)member);
        read_value(field, NULL, member);
    }
}

/* Null for what is absent. */
static json_t *make_value(const struct field *field, const void *from)
{
    const void *member = (const char *)from + field->offset;
    switch (field->type) {
    case FIELD_TEXT:
        return *(char *const *)member ? json_text(*(char *const *)member) : NULL;
    case FIELD_INTEGER:
        return *(const int64_t *)member != FIELD_ABSENT ? json_integer(*(const int64_t *)member) : NULL;
    case FIELD_REAL:
        return json_real(*(const double *)member);
    case FIELD_FLAG:
        return *(const bool *)member ? json_true() : NULL;
    case FIELD_JSON:
        return json_incref(*(json_t *const *)member);
    case FIELD_WORD:
        return *(const int *)member ? json_string(field->words->names[*(const int *)member]) : NULL;
    }
    return NULL;
}

json_t *fields_to_json(const struct field *fields, const void *from)
{
    json_t *object = json_object();
    for (const struct field *field = fields; field->key; field++) {
        json_t *value = make_value(field, from);
        if (value && field->within && !json_object_get(object, field->within))
            json_object_set_new(object, field->within, json_object());
        if (value)
            json_object_set_new(field->within ? json_object_get(object, field->within) : object, field->key, value);
    }
    return object;
}

bool field_equal(const struct field *field, const void *a, const void *b)
{
    json_t *first = make_value(field, a), *second = make_value(field, b);
    bool equal = first == second || json_equal(first, second);
    json_decref(first);
    json_decref(second);
    return equal;
}
