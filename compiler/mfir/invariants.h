/* What must hold in any MFIR, whatever made it. */
#ifndef COMPILER_MFIR_INVARIANTS_H
#define COMPILER_MFIR_INVARIANTS_H

#include "compiler/mfir/reader.h"

/* Reads every value. The error names the first row that breaks a rule. */
bool invariants_check(struct mfir *mfir, struct error *err);
/* The same for MFIR that is being completed. It relies on what was checked while the shards were written, and reads
 * every value only if a shard failed there. */
bool invariants_check_new(struct mfir *mfir, struct error *err);

#endif
