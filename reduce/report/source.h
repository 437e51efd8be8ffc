/* Lines of the user's source files, for a page. A program does not record its sources' contents, so a file counts as
 * changed if it is newer than the program or the run, or has no code on a line that ran. */
#ifndef REDUCE_REPORT_SOURCE_H
#define REDUCE_REPORT_SOURCE_H

#include "reduce/table.h"

enum { SOURCE_CONTEXT_LINES = 2 };

/* `places` has the columns `file` and `line`, neither null, and is sorted by them. The result has `file`, `line`,
 * `text` and `problem`: each of those lines with its context, or for a file that cannot be shown one row with why. */
struct table *source_excerpts(const struct table *places, const char *run_directory);

#endif
