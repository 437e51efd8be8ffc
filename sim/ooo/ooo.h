/* The out-of-order core. */
#ifndef SIM_OOO_OOO_H
#define SIM_OOO_OOO_H

#include "sim/machine/machine.h"
#include "sim/measure/simulation.h"

/* Runs until the program ends, the window is filled or a budget is spent. False if the source ends during
 * warming, so that no cycle was simulated. */
bool ooo_run(struct simulation *simulation, const struct machine *machine);

/* Deliberate faults, with which the tests show that the oracle and the watchdog catch a broken core. */
enum ooo_fault { FAULT_NONE, FAULT_NO_FORWARDING, FAULT_NO_RENAME_RECOVERY, FAULT_NO_ORDER_CHECK, FAULT_LOST_FILL };

bool ooo_run_faulty(struct simulation *simulation, const struct machine *machine, enum ooo_fault fault);

#endif
