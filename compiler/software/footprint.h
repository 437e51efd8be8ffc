/* Where a trace has been: the addresses that it fetched, and the jumps that its retired instructions took. */
#ifndef COMPILER_SOFTWARE_FOOTPRINT_H
#define COMPILER_SOFTWARE_FOOTPRINT_H

#include "compiler/mfir/reader.h"

struct transfer {
    int64_t from, to, count;
};

struct footprint {
    int64_t *fetched, *retired; /* each sorted */
    int64_t *returns;           /* the return addresses of its recorded call stacks, sorted too */
    struct transfer *transfers; /* by `from`, then `to` */
    size_t fetched_count, retired_count, return_count, transfer_count;
};

/* A transfer is what follows a control instruction if `by_control`, and otherwise any step that is not the length of a
 * RISC-V instruction, since a log may not say which instructions jump. Damage shows in mfir_status. */
void footprint_read(struct footprint *footprint, struct mfir *mfir, bool by_control);
void footprint_release(struct footprint *footprint);

#endif
