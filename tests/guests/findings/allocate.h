/* A helper of the kind that programs keep in a header. */
#include "../cases/case.h"

static inline void *allocate(size_t bytes)
{
    void *block = malloc(bytes);
    if (!block)
        abort();
    return block;
}
