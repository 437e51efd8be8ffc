/* From an instruction of a recording to a record of a ChampSim trace. */
#ifndef SIM_SOURCE_CHAMPSIM_ENCODE_H
#define SIM_SOURCE_CHAMPSIM_ENCODE_H

#include "sim/source/champsim_format.h"
#include "sim/source/source.h"

/* Of one round. Returns the number of its addresses for which the record has no slot. */
unsigned champsim_encode(enum instruction_set set, const struct source_instruction *instruction,
                         struct champsim_record *record);

#endif
