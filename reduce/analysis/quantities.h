/* Numbers as they are written in a sentence. */
#ifndef REDUCE_ANALYSIS_QUANTITIES_H
#define REDUCE_ANALYSIS_QUANTITIES_H

#include <stdint.h>

struct quantity {
    char text[32];
};

/* "12,288". The count is not negative. */
struct quantity count_in_words(int64_t count);
/* "512 bytes", "48 KiB" or "1.5 MiB". */
struct quantity bytes_in_words(int64_t bytes);
/* For an estimate that begins a sentence: "About 60%" or "Nearly all". */
struct quantity share_in_words(int64_t part, int64_t whole);

#endif
