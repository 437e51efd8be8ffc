/* Behavioral fidelity: the three cores as compact software, which computes its own values. */
#ifndef SIM_INORDER_BEHAVIORAL_H
#define SIM_INORDER_BEHAVIORAL_H

#include "sim/inorder/model.h"

struct model *behavioral_create(const struct model_setup *setup);

#endif
