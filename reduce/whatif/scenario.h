/* A scenario is words of the form KEY=VALUE, which change the run's machine. Besides machine settings there is
 * ideal.at=ADDRESS, FUNCTION or loop:ADDRESS, which confines the scenario's ideal.* to that code. */
#ifndef REDUCE_WHATIF_SCENARIO_H
#define REDUCE_WHATIF_SCENARIO_H

#include "compiler/mfir/software.h"
#include "sim/machine/machine.h"

struct scenario {
    struct machine machine;
    json_t *settings;    /* an object of machine settings, as `sim --set` takes them */
    const char *refused; /* the first of its keys that replay cannot model, or null */
};

/* The first word at or after `text`, or null. The name after ideal.at= may hold spaces, as one of C++ does. */
const char *scenario_word(const char *text, size_t *length);
/* Fails for a word that `sim` would refuse too. The caller frees the scenario either way. */
bool scenario_parse(struct scenario *scenario, const char *words, const struct machine *recorded,
                    const struct software *software, struct error *err);
void scenario_free(struct scenario *scenario);

#endif
