// Stores after their commit: their way into the L1D, and which of them wrote what a later load reads.
#ifndef MICROFLOW_STORES_HH
#define MICROFLOW_STORES_HH

#include "allocation.hh"
#include "trace.hh"

#include <array>

namespace gem5::microflow
{

class Stores
{
  public:
    Stores(o3::CPU &cpu, Instructions &instructions, Allocation &allocation, Trace &trace);

    // Emits those that have left the store queue.
    void begin_cycle(uint64_t cycle);
    // Call for each retired instruction that writes memory, once its row is emitted.
    void committed(Instruction &store, uint64_t cycle);
    // The youngest of the recent stores that wrote any of these bytes, or none.
    uint64_t writer_of(uint64_t address, uint64_t bytes) const;
    // The store that keeps the queue from moving, or null.
    const Instruction *oldest_draining();

  private:
    static constexpr uint64_t recent_stores = 1024, word_bytes = 8, words = 1 << 14;

    // For each byte, how many stores had been counted after the last one that wrote it.
    struct Word {
        uint64_t index = none;
        std::array<uint64_t, word_bytes> writers = {};
    };

    static size_t place_of(uint64_t index);
    DrainRow drain_of(const Instruction &store) const;

    o3::CPU &cpu;
    Instructions &instructions;
    Allocation &allocation;
    Trace &trace;
    std::deque<uint64_t> draining;
    uint64_t last_done = 0;
    std::vector<Word> written_words; // direct-mapped
    std::array<uint64_t, recent_stores> seqs = {};
    uint64_t count = 0;
};

} // namespace gem5::microflow

#endif
