/* Instructions from a program that the oracle runs. */
#ifndef SIM_SOURCE_ORACLE_H
#define SIM_SOURCE_ORACLE_H

#include "sim/source/source.h"
#include "sim/workload/guest.h"

extern const struct source_ops oracle_source_ops;

/* Takes the guest. */
struct source *oracle_source_create(struct guest *guest);

#endif
