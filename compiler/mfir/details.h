/* An instruction's row as text, "microflow 1: seq=7 pc=0x10 unit=load ...", for log formats that have no place for most
 * of its columns. */
#ifndef COMPILER_MFIR_DETAILS_H
#define COMPILER_MFIR_DETAILS_H

#include "common/error.h"
#include "compiler/mfir/schema.h"
#include <stdio.h>

#define DETAILS_MARK "microflow 1:"
/* Starts the run's own facts, a JSON object with members of struct mfir_info. */
#define DETAILS_RUN_MARK "microflow run 1:"
/* In an instruction's label, what follows this is not disassembly. */
#define DETAILS_REMARK " ; "

/* Writes the mark and the columns in the union `columns`. */
void details_write(const int64_t values[INSN_COLUMNS], uint64_t columns, FILE *out);
/* `text` follows the mark, and is overwritten. Sets the columns that it names, and adds them to `*columns`. */
bool details_read(char *text, int64_t values[INSN_COLUMNS], uint64_t *columns, struct error *err);

#endif
