/* What the free text of a Kanata label says. */
#ifndef COMPILER_IMPORT_LABELS_H
#define COMPILER_IMPORT_LABELS_H

#include <stdbool.h>
#include <stdint.h>

/* Of the label that is shown beside an instruction. `pc` is MFIR_NULL if it has none; `disassembly` is its tail. */
struct label {
    int64_t pc;
    const char *disassembly;
};

struct label label_read(const char *text);

/* Of a tooltip. An address that it lacks is MFIR_NULL. */
struct tooltip {
    int64_t pc, data_address;
    bool code_miss, data_miss;
};

struct tooltip tooltip_read(const char *text);

#endif
