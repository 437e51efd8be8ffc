#include "sim/branch/predictor.h"
#include "common/alloc.h"
#include "sim/machine/choice.h"

/* A new predictor is one file and one line here. */
#define PREDICTORS(X) \
    X(bimodal_ops)    \
    X(tage_ops)       \
    X(tage_sc_ops)    \
    X(tage_sc_l_ops)

#define DECLARE(ops) extern const struct predictor_ops ops;
PREDICTORS(DECLARE)

const struct predictor_ops *predictor_find(const char *name, struct error *err)
{
    static const char *const *const choices[] = {PREDICTORS(CHOICE)};
    return choice_find(choices, COUNT_OF(choices), name, err);
}
