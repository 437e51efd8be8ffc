/* result.json. docs/simulating.md describes its members. */
#ifndef SIM_DRIVER_RESULT_H
#define SIM_DRIVER_RESULT_H

#include "sim/driver/driver.h"
#include "sim/measure/simulation.h"

struct host_times {
    double setup_seconds, execution_seconds;
};

/* These fill in what driver_empty_result leaves null. */
void result_add_counters(json_t *result, const struct run_plan *plan, const struct simulation *simulation);
void result_add_host(json_t *result, const struct host_times *times, const struct simulation *simulation,
                     const struct mt_totals *trace);

#endif
