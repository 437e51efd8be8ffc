#include "sim/inorder/flight.h"
#include <string.h>

void flight_to_record(const struct flight *flight, const struct inorder_config *config, struct insn_record *record)
{
    const struct insn *insn = &flight->insn;
    memset(record, 0xff, sizeof *record);
    record->seq = flight->seq;
    record->pc = flight->pc;
    record->fetch = flight->fetch;
    record->control = insn->control;
    record->unit = insn->unit;
    record->destination = insn->rd ? DESTINATION_INT : DESTINATION_NONE;
    record->mispredict = flight->mispredict;
    record->decode = record->dispatch = flight->dispatch;
    record->ready = record->issue = flight->issue;
    record->writeback = flight->writeback;
    record->producers[0] = flight->producers[0];
    record->producers[1] = flight->producers[1];
    if (insn->access_bytes && flight->writeback != MT_NULL)
        record->level = data_level(config);
    record->fetch_break = BREAK_NONE;
    record->fetch_bound = flight->fetch_input.bound;
    record->fetch_source = flight->fetch_input.source;
    record->fetch_wait = flight->fetch_wait;
    record->dispatch_bound = BOUND_PIPELINE;
    record->issue_bound = flight->issue_input.bound;
    record->issue_source = flight->issue_input.source;
    record->commit_bound = BOUND_PIPELINE;
}

enum squash_cause flight_squash_cause(const struct flight *flight)
{
    switch (flight->insn.control) {
    case CONTROL_CONDITIONAL:
        return SQUASH_CONDITIONAL;
    case CONTROL_RETURN:
        return SQUASH_RETURN;
    case CONTROL_JUMP:
    case CONTROL_CALL:
        return SQUASH_BTB;
    default:
        return SQUASH_INDIRECT;
    }
}
