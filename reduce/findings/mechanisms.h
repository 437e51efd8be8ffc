/* A new mechanism is one file of this folder that defines NAME_mechanism, and a line here. */
#ifndef REDUCE_FINDINGS_MECHANISMS_H
#define REDUCE_FINDINGS_MECHANISMS_H

#include "reduce/findings/mechanism.h"

/* clang-format off */
#define MECHANISMS(X) \
    X(unpredictable_branch) \
    /* in the memory system */ \
    X(data_misses) \
    /* the end of the list */
/* clang-format on */

#define DECLARE_MECHANISM(name) extern const struct mechanism name##_mechanism;
MECHANISMS(DECLARE_MECHANISM)

#endif
