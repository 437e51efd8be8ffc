/* Building a run's software layer, as the last step before its manifest. */
#ifndef COMPILER_SOFTWARE_BUILD_H
#define COMPILER_SOFTWARE_BUILD_H

#include "common/numbering.h"
#include "compiler/mfir/reader.h"

/* The disassembly that a log gave: `texts[n]` belongs to the address that has number n. */
struct software_texts {
    struct numbering addresses;
    char **texts;
};

/* Covers the functions that the trace in `mfir` touches, and stores the layer beside its shards. `path` is of an
 * executable or a program map. It and `texts` may each be null. */
bool software_build(struct mfir *mfir, const char *path, const struct software_texts *texts, struct error *err);

#endif
