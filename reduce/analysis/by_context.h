/* A window's counts by calling context and address. The analysis owns them. */
#ifndef REDUCE_ANALYSIS_BY_CONTEXT_H
#define REDUCE_ANALYSIS_BY_CONTEXT_H

#include "reduce/analysis/critical_path.h"
#include "reduce/context/place.h"

enum { BY_CONTEXT_CONTEXT, BY_CONTEXT_PC };

/* Each has the keys above, and one counter. The first is the critical path; the second takes a pass of its own. */
const struct tally *cycles_by_context(struct analysis *analysis);
const struct tally *instructions_by_context(struct analysis *analysis);
/* For critical_path_observe, by whoever wants cycles_by_context from the same walk. */
extern const struct path_observer cycles_by_context_observer;

/* Notes what the trace lacks for contexts and places. */
void analysis_note_context_limits(const struct analysis *analysis, struct table *table);
/* The part of that which tells of calls that were open at the start, but not recorded. */
void analysis_note_omitted_calls(const struct mfir_info *info, struct table *table);

#endif
