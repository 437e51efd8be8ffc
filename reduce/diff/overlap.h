/* How far two runs executed the same code. */
#ifndef REDUCE_DIFF_OVERLAP_H
#define REDUCE_DIFF_OVERLAP_H

#include "reduce/diff/side.h"

struct overlap {
    bool same_addresses; /* they share much of their addresses, and those that both can name have the same names */
    double share; /* of the shorter run's instructions, those that the other has too: at the same address if that holds
                     or a run has no names, and else in the same function */
};

struct overlap overlap_measure(const struct side sides[2]);

#endif
