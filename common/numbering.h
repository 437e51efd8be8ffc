/* A hash table that numbers distinct keys 0, 1, 2 ... as they first appear; what belongs to a key goes in an array of
 * the caller's. A zeroed struct is empty. */
#ifndef COMMON_NUMBERING_H
#define COMMON_NUMBERING_H

#include <stddef.h>
#include <stdint.h>

#define NUMBERING_NONE SIZE_MAX

struct numbering {
    int64_t *keys; /* by number */
    size_t count;
    uint32_t *slots; /* a number plus 1, or 0 */
    size_t slot_count;
};

/* The key's number, which is new if it equals the count before the call. */
size_t numbering_add(struct numbering *numbering, int64_t key);
size_t numbering_find(const struct numbering *numbering, int64_t key);
void numbering_release(struct numbering *numbering);

#endif
