/* The standard record of a ChampSim trace, and the registers by which ChampSim tells the kinds of branch apart. */
#ifndef SIM_SOURCE_CHAMPSIM_FORMAT_H
#define SIM_SOURCE_CHAMPSIM_FORMAT_H

#include <stdint.h>

enum { CHAMPSIM_SP = 6, CHAMPSIM_FLAGS = 25, CHAMPSIM_IP = 26 };

/* Little-endian. An empty slot is 0. */
struct champsim_record {
    uint64_t pc;
    uint8_t is_branch, taken;
    uint8_t destinations[2], sources[4];
    uint64_t stores[2], loads[4];
};

_Static_assert(sizeof(struct champsim_record) == 64, "it has no padding");

#endif
