/* An error that gathers context as it rises. Functions that can fail return false or NULL and fill one in. */
#ifndef COMMON_ERROR_H
#define COMMON_ERROR_H

#include <stdbool.h>

enum error_kind {
    ERROR_INPUT,   /* bad usage or input */
    ERROR_DAMAGED, /* stored data is missing or fails its checks */
    ERROR_IO,      /* the host could not write or read */
};

struct error {
    enum error_kind kind;
    char text[1024];
};

void error_format(struct error *err, enum error_kind kind, int number, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void error_prefix(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool error_false(void)
{
    return false;
}

/* Each of these is false, so that `return error_set(...)` reports and fails in one step. */
#define error_set(err, ...) (error_format(err, ERROR_INPUT, 0, __VA_ARGS__), error_false())
#define error_damaged(err, ...) (error_format(err, ERROR_DAMAGED, 0, __VA_ARGS__), error_false())
/* Appends the text of the errno value `number`. */
#define error_system(err, kind, number, ...) (error_format(err, kind, number, __VA_ARGS__), error_false())
/* Puts "context: " in front of the text, and keeps the kind. */
#define error_wrap(err, ...) (error_prefix(err, __VA_ARGS__), error_false())

#endif
