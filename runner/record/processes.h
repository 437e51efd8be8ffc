/* What became of a command's processes, once the first has ended. */
#ifndef RUNNER_RECORD_PROCESSES_H
#define RUNNER_RECORD_PROCESSES_H

#include "runner/record/reader.h"
#include "runner/record/record.h"
#include "runner/record/transcript.h"

/* Fills in the summary's processes and its warning; it has the command's ending already. False if the transcript is not
 * what the user asked for: the process never ran, left the recorder, or came to an instruction that Valgrind lacks. */
bool processes_review(const struct channel_reader *reader, const struct transcript *transcript,
                      struct record_summary *summary, struct error *err);

#endif
