/* Addresses for a wrong path that never ran.
 *
 * From a mispredicted branch on, the wrong path and the true one are both numbered by value: a result's symbol is a
 * hash of its instruction's bytes and its operands' symbols, so equal symbols stand for equal values. A wrong-path
 * access with the symbol of a true one takes that one's address. This finds the work that the two paths share, wherever
 * they meet again, and no access that depends on what only one of them did. Any other access goes by its micro-op's
 * history on the true path: it continues a steady stride, or else repeats the last address. */
#ifndef SIM_OOO_WRONG_PATH_H
#define SIM_OOO_WRONG_PATH_H

#include "sim/ooo/path.h"

struct wrong_path;

/* `ops` has the micro-op in each slot of the core's ring, which has `mask` + 1 of them. */
struct wrong_path *wrong_path_create(struct path *path, struct path_op *ops, uint64_t mask);
void wrong_path_destroy(struct wrong_path *wrong);

/* A true micro-op with an address has been predicted. One that a squash brings round again counts once. */
void wrong_path_learn(struct wrong_path *wrong, const struct path_op *op, uint64_t position);
/* Prediction has left the true path: the micro-op at `position` is the first wrong one. */
void wrong_path_begin(struct wrong_path *wrong, uint64_t position);
/* Of a wrong micro-op that is in flight; SOURCE_NO_ADDRESS if there is nothing to go by. */
uint64_t wrong_path_address(struct wrong_path *wrong, uint64_t position);

#endif
