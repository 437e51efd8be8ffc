/* One object of options in a campaign file: its keys, its name and its sweep. */
#ifndef RUNNER_CAMPAIGN_ENTRY_H
#define RUNNER_CAMPAIGN_ENTRY_H

#include "runner/campaign/campaign.h"
#include "runner/campaign/place.h"

/* Checks every key, value and path. In the result, a setting that sweeps is an array of strings. */
json_t *entry_read(const struct campaign *campaign, const json_t *object, const struct place *place, struct error *err);
/* Whether the name can be a directory's. */
bool entry_check_name(const char *name, struct error *err);
/* Appends a point for each combination of the settings that sweep. */
bool entry_expand(const json_t *options, size_t index, struct campaign_list *list, struct error *err);
/* Puts `over` on top of `options`; settings and environments merge key by key. */
void entry_merge(json_t *options, const json_t *over);

#endif
