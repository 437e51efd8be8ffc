#include "sim/inorder/in_flight.h"
#include <string.h>

void in_flight_to_record(const struct in_flight *entry, const struct inorder_config *config, struct insn_record *record)
{
    const struct insn *insn = &entry->insn;
    memset(record, 0xff, sizeof *record);
    record->seq = entry->seq;
    record->pc = entry->pc;
    record->fetch = entry->fetch;
    record->control = insn->control;
    record->unit = insn->unit;
    record->destination = insn->rd ? DESTINATION_INT : DESTINATION_NONE;
    record->mispredict = entry->mispredict;
    record->decode = record->dispatch = entry->dispatch;
    record->ready = record->issue = entry->issue;
    record->writeback = entry->writeback;
    record->producers[0] = entry->producers[0];
    record->producers[1] = entry->producers[1];
    if (insn->access_bytes && entry->writeback != MT_NULL)
        record->level = data_level(config);
    if (insn->access_bytes) {
        record->data_address = entry->data_address;
        record->data_bytes = insn->access_bytes;
    }
    record->fetch_break = BREAK_NONE;
    record->fetch_bound = entry->fetch_input.bound;
    record->fetch_source = entry->fetch_input.source;
    record->fetch_wait = entry->fetch_wait;
    record->dispatch_bound = BOUND_PIPELINE;
    record->issue_bound = entry->issue_input.bound;
    record->issue_source = entry->issue_input.source;
    record->commit_bound = BOUND_PIPELINE;
}
