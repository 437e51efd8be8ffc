/* Warming: the last instructions of fast-forward pass through the caches and the branch unit, one at a time and in
 * program order. They take no cycles, and have no wrong path. The store sets stay empty: the core clears them every so
 * often in any case. */
#include "sim/ooo/stages.h"

static void warm_data(struct hierarchy *memory, const struct source_record *record, enum access_kind kind,
                      const uint64_t *addresses, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        hierarchy_warm(memory, kind, addresses[i], record->pc);
        if (addresses[i] % LINE_BYTES + record->access_bytes > LINE_BYTES)
            hierarchy_warm(memory, kind, addresses[i] + record->access_bytes - 1, record->pc);
    }
}

static void warm_branch(struct core *core, const struct source_record *record)
{
    struct prediction prediction;
    uint64_t branch_id = core->frontend.branch_id++;
    branch_predict(core->branches, record->pc, record->length, record->control, record->next_pc, &prediction);
    if (prediction.taken != record->taken || (record->taken && prediction.target != record->next_pc))
        branch_recover(core->branches, branch_id, record->taken, record->next_pc);
    branch_retire(core->branches, record->taken, record->next_pc);
}

bool warm_core(struct core *core)
{
    struct simulation *simulation = core->simulation;
    struct source *source = simulation->source;
    struct source_record record;
    uint64_t fetched_line = NEVER;
    for (uint64_t left = simulation->warm_instructions; left > 0; left--) {
        if (!source->ops->pass(source, &record, &simulation->outcome))
            return false;
        if (record.pc / LINE_BYTES != fetched_line) {
            fetched_line = record.pc / LINE_BYTES;
            hierarchy_warm(core->memory, ACCESS_FETCH, record.pc, record.pc);
        }
        warm_data(core->memory, &record, ACCESS_LOAD, record.loads, record.load_count);
        warm_data(core->memory, &record, ACCESS_STORE, record.stores, record.store_count);
        if (record.control && core->branches)
            warm_branch(core, &record);
    }
    return true;
}
