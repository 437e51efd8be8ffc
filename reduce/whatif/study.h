/* The scenarios of one question to replay: changes alone and together, so that their interaction shows. */
#ifndef REDUCE_WHATIF_STUDY_H
#define REDUCE_WHATIF_STUDY_H

#include "reduce/whatif/whatif.h"

struct study_row {
    char *words;                                    /* as scenario_parse takes them */
    size_t parts[WHATIF_MAX_SCENARIOS], part_count; /* the rows that it combines */
};

/* The caller parses each row into `scenarios`, and has the rest filled in by whatif_predict. */
struct study {
    size_t count;
    struct study_row rows[WHATIF_MAX_SCENARIOS];
    struct scenario scenarios[WHATIF_MAX_SCENARIOS];
    struct prediction predictions[WHATIF_MAX_SCENARIOS];
    int64_t unchanged_cycles;
};

/* `settings` and `further` are arrays of strings, or null. The settings make the first row together, and then one each;
 * each of `further` makes one. With `pairs`, so does each two of those that one machine can hold. */
struct study *study_create(const json_t *settings, const json_t *further, bool pairs, struct error *err);
void study_destroy(struct study *study);
/* The cycles that a row saves, less those that its parts save alone. */
int64_t study_interaction(const struct study *study, size_t row, int64_t baseline_cycles);

#endif
