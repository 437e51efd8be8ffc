/* The keys of a campaign file that are not options of `sim`. */
#ifndef RUNNER_CAMPAIGN_KEYS_H
#define RUNNER_CAMPAIGN_KEYS_H

#include "common/options.h"

/* Valid in `defaults`, `budget`, a benchmark or a machine. */
extern const struct option_spec campaign_options[];
/* Those and the options of `sim`. */
extern const struct option_spec *const campaign_entry_tables[];

/* Whether only a list will do, since one string could be taken for several words. */
bool campaign_key_is_words(const struct option_spec *spec);

struct campaign_top_key {
    const char *name;
    json_type type;
    const char *help;
    bool hoisted; /* a key of `defaults` that may stand at the top too; it has that key's type and help */
};

/* Ends with `{0}`. */
extern const struct campaign_top_key campaign_top_keys[];

/* A copy of a run's options without what only the runner reads. */
json_t *campaign_sim_options(const json_t *options);

#endif
