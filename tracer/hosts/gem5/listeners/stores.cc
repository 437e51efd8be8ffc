#include "stores.hh"

namespace gem5::microflow
{

Stores::Stores(o3::CPU &cpu, Instructions &instructions, Allocation &allocation, Trace &trace)
    : cpu(cpu), instructions(instructions), allocation(allocation), trace(trace), written_words(words)
{
}

// Hashed, so that arrays a power of two apart do not push each other out.
size_t Stores::place_of(uint64_t index)
{
    return (index * UINT64_C(0x9e3779b97f4a7c15) >> 32) % words;
}

void Stores::committed(Instruction &store, uint64_t cycle)
{
    seqs[++count % recent_stores] = store.seq;
    for (uint64_t i = 0; store.data_address != none && i < store.data_bytes; i++) {
        uint64_t byte = store.data_address + i;
        Word &word = written_words[place_of(byte / word_bytes)];
        if (word.index != byte / word_bytes)
            word = {byte / word_bytes, {}};
        word.writers[byte % word_bytes] = count;
    }
    if (store.unit != Unit::store) // an atomic has written already
        return;
    store.state = Instruction::State::draining;
    store.wanted_cycle = cycle + parameters_of(cpu).commitToIEWDelay + 1;
    draining.push_back(store.seq);
}

uint64_t Stores::writer_of(uint64_t address, uint64_t bytes) const
{
    uint64_t youngest = 0;
    for (uint64_t i = 0; i < bytes; i++) {
        uint64_t byte = address + i;
        const Word &word = written_words[place_of(byte / word_bytes)];
        if (word.index == byte / word_bytes)
            youngest = std::max(youngest, word.writers[byte % word_bytes]);
    }
    return youngest && count - youngest < recent_stores ? seqs[youngest % recent_stores] : none;
}

const Instruction *Stores::oldest_draining()
{
    return draining.empty() ? nullptr : instructions.find(draining.front());
}

// A store is sent in the cycle before it reaches the L1D, as a load is issued.
DrainRow Stores::drain_of(const Instruction &store) const
{
    DrainRow row;
    row.seq = store.seq;
    row.done_cycle = store.done_cycle;
    row.level = store.level;
    row.request = store.request;
    row.miss_owner = store.miss_owner;
    if (store.accepted_cycle == none)
        return row;
    uint64_t wanted = std::max(store.wanted_cycle, parameters_of(cpu).needsTSO ? last_done : 0);
    row.mshr_wait = store.waited_for_cache ? store.accepted_cycle - std::min(wanted, store.accepted_cycle) : 0;
    row.send_cycle = store.accepted_cycle - row.mshr_wait - 1;
    return row;
}

void Stores::begin_cycle(uint64_t cycle)
{
    if (draining.empty())
        return;
    o3::LSQ &lsq = iew_of(cpu).ldstQueue;
    uint64_t head = lsq.numStores(0) ? lsq.getStoreHeadSeqNum(0) : none;
    for (; !draining.empty() && draining.front() < head; draining.pop_front()) {
        Instruction &store = *instructions.find(draining.front());
        trace.drain(cycle, drain_of(store));
        store.state = Instruction::State::gone;
        if (store.done_cycle != none)
            last_done = store.done_cycle;
        instructions.last_drain = {cycle, store.seq};
        allocation.released(Bound::sq, instructions.last_drain);
    }
}

} // namespace gem5::microflow
