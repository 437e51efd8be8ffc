/* What a trace's description leaves open, measured on its instructions. */
#ifndef COMPILER_MFIR_DEFAULTS_H
#define COMPILER_MFIR_DEFAULTS_H

#include "compiler/mfir/reader.h"

/* Adds to `description` the members of struct mfir_info that it lacks, and checks those that it has. */
bool defaults_fill(struct mfir *mfir, json_t *description, struct error *err);

#endif
