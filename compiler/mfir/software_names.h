/* The short and bare names of a layer's functions. */
#ifndef COMPILER_MFIR_SOFTWARE_NAMES_H
#define COMPILER_MFIR_SOFTWARE_NAMES_H

#include "compiler/mfir/software.h"

void software_names_create(struct software_tables *tables);
void software_names_release(struct software_tables *tables);

#endif
