/* What another simulator says, in its trace's description, of itself and of how its run ended. */
#ifndef COMPILER_MFIR_SELF_REPORT_H
#define COMPILER_MFIR_SELF_REPORT_H

#include "common/error.h"
#include "common/status.h"
#include <jansson.h>

enum { SELF_REPORT_LIMIT_PHRASES = 32, SELF_REPORT_LIMIT_PHRASE_BYTES = 200 };

/* The members point into the description. What it does not say is null or 0. */
struct self_report {
    const json_t *cannot_show; /* an array of phrases that fit after "this simulator does not show" */
    const json_t *counters;    /* an object of its own statistics over the window */
    const json_t *settings;    /* an object of whole numbers, under the names of Microflow's settings */
    double frequency_mhz;
    enum status stopped; /* why it ended before its program did, or STATUS_PENDING */
};

/* After a failure, the report is empty. */
bool self_report_read(struct self_report *report, const json_t *description, struct error *err);
/* The phrases with semicolons between them, or null if there are none. The caller frees it. */
char *self_report_describe_limits(const struct self_report *report);

#endif
