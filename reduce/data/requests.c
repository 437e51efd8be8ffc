#include "reduce/data/requests.h"
#include "reduce/analysis/instruction.h"

enum requester requester_of(struct mfir *mfir, int64_t kind, int64_t seq, int64_t *row)
{
    *row = MFIR_NULL;
    if (kind == ACCESS_PREFETCH)
        return REQUESTER_PREFETCH;
    int relation;
    int64_t found = mfir_find_instruction(mfir, seq, &relation);
    if (found != MFIR_NULL && relation != MFIR_RETIRED) {
        bool cut_short = squash_is_run_end(mfir_info(mfir), mfir_value(mfir, relation, found, INSN_SQUASH_CAUSE));
        return cut_short ? REQUESTER_DEMAND : REQUESTER_WRONG_PATH;
    }
    *row = found;
    return REQUESTER_DEMAND;
}

int64_t request_in_last_cache(struct mfir *mfir, int64_t flow, int caches)
{
    int64_t row = mfir_find(mfir, MFIR_REQUESTS, REQUESTS_FLOW, flow);
    for (int cache = 1; cache < caches; cache++)
        row = mfir_find(mfir, MFIR_REQUESTS, REQUESTS_FLOW, mfir_value(mfir, MFIR_REQUESTS, row, REQUESTS_CHILD));
    return row;
}
