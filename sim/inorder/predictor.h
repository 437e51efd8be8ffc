/* The advanced core's five direction predictors. */
#ifndef SIM_INORDER_PREDICTOR_H
#define SIM_INORDER_PREDICTOR_H

#include "sim/inorder/config.h"

struct direction_table {
    enum inorder_predictor kind;
    uint32_t index_mask;
    uint8_t counters[PREDICTOR_MAX_ENTRIES];
};

static inline bool direction_predict(const struct direction_table *table, uint32_t pc, int32_t offset)
{
    uint8_t counter = table->counters[pc >> 2 & table->index_mask];
    switch (table->kind) {
    case PREDICT_TAKEN:
        return true;
    case PREDICT_BACKWARD_TAKEN:
        return offset < 0;
    case PREDICT_ONE_BIT:
        return counter;
    case PREDICT_TWO_BIT:
        return counter >= 2;
    default:
        return false;
    }
}

static inline void direction_train(struct direction_table *table, uint32_t pc, bool taken)
{
    uint8_t *counter = &table->counters[pc >> 2 & table->index_mask];
    if (taken && *counter < (table->kind == PREDICT_TWO_BIT ? 3 : 1))
        ++*counter;
    else if (!taken && *counter > 0)
        --*counter;
}

#endif
