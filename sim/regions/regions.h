/* SimPoint regions. A program is cut into intervals of equal length, and a few of them stand for the rest.
 *
 * A list of regions is a JSON array of {"interval", "weight"}, in program order. A weight is a whole number, so that
 * weighted counters keep their exact identities. From a profile, it is the intervals that the region stands for. From a
 * file it is only relative to the others, and the entries also have "program_instructions" once that is known. */
#ifndef SIM_REGIONS_REGIONS_H
#define SIM_REGIONS_REGIONS_H

#include "common/json.h"
#include "sim/workload/guest.h"

enum { REGIONS_USUAL_MOST = 10, REGIONS_LIMIT = 1000, REGIONS_LIMIT_INTERVALS = 200000 };

/* Reads NAME.simpoints and the NAME.weights beside it. */
json_t *regions_read_simpoints(const char *path, struct error *err);

/* Runs a fresh Linux guest to its verdict, or to `most_instructions`, and picks at most `most_regions` intervals of
 * `length` instructions. Null unless the outcome is STATUS_PASSED. */
json_t *regions_profile(struct guest *guest, uint64_t length, size_t most_regions, uint64_t most_instructions,
                        struct outcome *outcome);

/* A copy of a file's regions, with the program's length if it can be found: the running guest goes on to its end, but
 * no further than ten times the end of the last region, or 100M instructions if that is more. */
json_t *regions_measure_program(const json_t *regions, uint64_t length, struct guest *guest);

/* Sets "skip" and "warmup" in `sim` options whose "instructions" is the length of an interval. */
void region_set_window(const json_t *region, json_t *options);

#endif
