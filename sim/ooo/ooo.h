/* The out-of-order core. */
#ifndef SIM_OOO_OOO_H
#define SIM_OOO_OOO_H

#include "sim/machine/machine.h"
#include "sim/measure/simulation.h"

/* Runs until the program ends, the window is filled or a budget is spent. */
void ooo_run(struct simulation *simulation, const struct machine *machine);

#endif
