// Follows the entries of the DRAM channels' read and write queues, each of which becomes a request.
#ifndef MICROFLOW_CHAMPSIM_DRAM_WATCHER_HH
#define MICROFLOW_CHAMPSIM_DRAM_WATCHER_HH

#include "cache_watcher.hh"
#include <dram_controller.h>

namespace microflow
{
class DramWatcher : public MemoryLevel
{
  public:
    DramWatcher(const MEMORY_CONTROLLER &controller, CacheWatcher &last_cache, Recorder &recorder, PageMap &pages);

    uint64_t reads = 0, writes = 0;

    void after_cycle() override;
    void finish() override;

  private:
    struct Entry {
        bool used = false, scheduled = false;
        Miss access;
        uint64_t unloaded_cycles = 0; // what its bank and the bus need for it alone
    };

    struct Queue {
        const DRAM_CHANNEL &channel;
        const DRAM_CHANNEL::queue_type &packets;
        uint64_t first_bank;
        bool writing;
        std::vector<Entry> entries;
        bool idle = true;
        uint64_t packets_sent = 0; // towards it, by the time that it was last read
    };

    void begin(const Queue &queue, const DRAM_CHANNEL::request_type &packet, Entry &entry);
    void schedule(const Queue &queue, const DRAM_CHANNEL::request_type &packet, Entry &entry);
    void end(const Queue &queue, Entry &entry);

    void observe(Queue &queue);

    Uppers uppers;
    std::vector<Queue> queues;
    bool was_drained = true; // the controller had taken all that the last cache had sent
};
} // namespace microflow

#endif
