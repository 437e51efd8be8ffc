/* Instructions from a ChampSim trace: outcomes and addresses are known, and there is no wrong path. */
#ifndef SIM_WORKLOAD_CHAMPSIM_H
#define SIM_WORKLOAD_CHAMPSIM_H

#include "common/error.h"
#include "common/vocabulary.h"

enum { CHAMPSIM_OPERANDS = 4 };

/* Registers are 1 to 255, without the instruction pointer and what ChampSim drops. Lists have no holes. */
struct champsim_insn {
    uint64_t pc, next_pc; /* equal in the last record, whose successor is unknown */
    uint64_t loads[CHAMPSIM_OPERANDS], stores[CHAMPSIM_OPERANDS];
    uint8_t sources[CHAMPSIM_OPERANDS], destinations[CHAMPSIM_OPERANDS];
    uint8_t load_count, store_count, source_count, destination_count;
    uint8_t control; /* enum control */
    bool taken;
};

struct champsim_reader;

struct champsim_reader *champsim_open(const char *path, struct error *err);
void champsim_close(struct champsim_reader *reader);
/* False when there is no further good record. */
bool champsim_next(struct champsim_reader *reader, struct champsim_insn *insn);
/* After that: null at a clean end, else what is wrong, with the file and the record's number. */
const char *champsim_damage(const struct champsim_reader *reader);

#endif
