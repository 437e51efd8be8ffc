/* Writes the instructions that a run of a recording would measure as a ChampSim trace. */
#ifndef SIM_DRIVER_CHAMPSIM_EXPORT_H
#define SIM_DRIVER_CHAMPSIM_EXPORT_H

#include "common/options.h"

struct champsim_export {
    uint64_t first; /* the position of the first instruction */
    uint64_t instructions, branches;
    uint64_t dropped_addresses; /* beyond the slots of a record */
    uint32_t thread;
};

/* `options` are those of `sim`, with "recording" among them. */
bool champsim_export(const json_t *options, const char *path, struct champsim_export *written, struct error *err);

#endif
