/* Compares a program's standard output with a file, as it is written. The file may match as it is, or as an editor
 * saved it: with a byte-order mark and CRLF line ends. */
#ifndef SIM_LINUX_EXPECTATION_H
#define SIM_LINUX_EXPECTATION_H

#include "common/error.h"
#include <stddef.h>
#include <stdint.h>

/* Zeroed, it expects nothing and is always met. */
struct expectation {
    struct reading {
        char *text;
        size_t bytes, matched;
    } readings[2];
    size_t seen_bytes;
};

bool expectation_load(struct expectation *expectation, const char *path, struct error *err);
void expectation_release(struct expectation *expectation);
void expectation_feed(struct expectation *expectation, const char *data, size_t bytes);
/* The line, from 1, on which the output so far first differs from the whole file; 0 if they are the same. */
uint64_t expectation_differing_line(const struct expectation *expectation);

#endif
