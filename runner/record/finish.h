/* The last steps of a recording, whatever ran the program. */
#ifndef RUNNER_RECORD_FINISH_H
#define RUNNER_RECORD_FINISH_H

#include "compiler/map/builder.h"
#include "runner/record/plan.h"
#include "runner/record/record.h"
#include "sim/recording/writer.h"

json_t *record_notes(const struct record_request *request, const struct record_summary *summary);
/* Maps the code that the writer keeps, and gives the file its name. `map` has the process's mappings. */
bool record_finish(struct recording_writer *writer, struct map_builder *map, const json_t *notes, struct error *err);
/* Fills in the summary's `unreached`. */
void record_warn_of_markers(const struct recording_writer *writer, const struct record_plan *plan,
                            struct record_summary *summary);

#endif
