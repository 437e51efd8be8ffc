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

/* Which steps from one retired instruction to the next are transfers. A log may not say which instructions jump. */
enum transfer_rule {
    TRANSFERS_BY_CONTROL,    /* those that follow a control instruction */
    TRANSFERS_BY_SHORT_STEP, /* all but those of 2 or 4 bytes */
    TRANSFERS_BY_ANY_STEP,   /* all to another address, so also those that only go on to the next instruction */
};

/* Damage shows in mfir_status. */
void footprint_read(struct footprint *footprint, struct mfir *mfir, enum transfer_rule rule);
void footprint_release(struct footprint *footprint);

#endif
