/* The software layer as mfir/software.hdf5: a group for each table and a dataset for each column. A text column holds
 * offsets into the dataset /text, whose strings end with NUL. */
#ifndef COMPILER_MFIR_SOFTWARE_FILE_H
#define COMPILER_MFIR_SOFTWARE_FILE_H

#include "compiler/mfir/software.h"

bool software_file_write(const struct software_tables *tables, struct mfir *mfir, struct error *err);
/* Leaves `tables` empty if the run has no such file. Their strings point into `*text`. The caller releases both, also
 * after a failure. */
bool software_file_read(struct mfir *mfir, struct software_tables *tables, char **text, struct error *err);
/* Frees the rows, but not their strings. */
void software_tables_release(struct software_tables *tables);

#endif
