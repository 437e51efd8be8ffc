/* The scenarios of one question to replay: changes alone and together, so that their interaction shows. */
#ifndef REDUCE_WHATIF_SCENARIO_SET_H
#define REDUCE_WHATIF_SCENARIO_SET_H

#include "reduce/whatif/whatif.h"

struct scenario_row {
    char *words;                                    /* as scenario_parse takes them */
    size_t parts[WHATIF_MAX_SCENARIOS], part_count; /* the rows that it combines */
};

/* The caller parses each row into `scenarios`, and has the rest filled in by whatif_predict. */
struct scenario_set {
    size_t count;
    struct scenario_row rows[WHATIF_MAX_SCENARIOS];
    struct scenario scenarios[WHATIF_MAX_SCENARIOS];
    struct prediction predictions[WHATIF_MAX_SCENARIOS];
    int64_t unchanged_cycles;
};

/* `settings` and `further` are arrays of strings, or null. The settings make the first row together, and then one each;
 * each of `further` makes one. With `pairs`, so does each two of those that one machine can hold. */
struct scenario_set *scenario_set_create(const json_t *settings, const json_t *further, bool pairs, struct error *err);
void scenario_set_destroy(struct scenario_set *set);
/* The cycles that a row saves, less those that its parts save alone. */
int64_t scenario_set_interaction(const struct scenario_set *set, size_t row, int64_t baseline_cycles);

#endif
