/* What `explain` prints in the end. */
#ifndef RUNNER_CLI_EXPLANATION_H
#define RUNNER_CLI_EXPLANATION_H

#include "reduce/summary/results.h"
#include "runner/explain/subject.h"

struct explanation {
    const char *folder; /* as the user would name it */
    const struct results_run *run;
    const struct subject *subject;
};

/* The diagnosis, the notes, where everything is, and what to type next. */
bool explanation_print(const struct explanation *explanation, FILE *out, struct error *err);
/* The same as one object, on standard output. */
bool explanation_print_json(const struct explanation *explanation, struct error *err);
/* A path as a shell's word. The caller frees it. */
char *explanation_quote(const char *path);

#endif
