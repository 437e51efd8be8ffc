#include "dram_watcher.hh"

namespace microflow
{
DramWatcher::DramWatcher(const MEMORY_CONTROLLER &controller, CacheWatcher &last_cache, Recorder &recorder_,
                         PageMap &pages_)
    : MemoryLevel(Level::dram, recorder_, pages_), uppers{{&last_cache}}
{
    uint64_t banks = 0;
    for (const DRAM_CHANNEL &channel : controller.channels) {
        queues.push_back({channel, channel.RQ, banks, false, std::vector<Entry>(channel.RQ.size())});
        queues.push_back({channel, channel.WQ, banks, true, std::vector<Entry>(channel.WQ.size())});
        banks += channel.bank_request.size();
    }
}

void DramWatcher::begin(const Queue &queue, const DRAM_CHANNEL::request_type &packet, Entry &entry)
{
    uint64_t line = block_of(packet.address);
    entry = Entry{};
    entry.used = true;
    RequestRow &row = entry.access.row = new_request(line, queue.writing ? Access::writeback : Access::prefetch);
    row.level = Level::dram;
    row.bank = queue.first_bank + queue.channel.bank_request_index(packet.address);
    if (Miss *parent = uppers.waiting_for(line, packet.to_return)) {
        descend(row, parent->row);
        row.kind = parent->row.kind;
        row.start = parent->row.acquire;
        parent->row.child = recorder.flow_of(row);
        entry.access.parents.push_back(parent);
    }
}

// A change between reading and writing takes a packet off its bank again, so this may happen more than once.
void DramWatcher::schedule(const Queue &queue, const DRAM_CHANNEL::request_type &packet, Entry &entry)
{
    const DRAM_CHANNEL &channel = queue.channel;
    const auto &bank = channel.bank_request[channel.bank_request_index(packet.address)];
    auto busy = bank.ready_time - channel.current_time;
    entry.unloaded_cycles = recorder.cycles(busy + channel.DRAM_DBUS_RETURN_TIME);
    entry.access.row.row_state = bank.row_buffer_hit                  ? RowState::hit
                                 : busy > channel.tCAS + channel.tRCD ? RowState::conflict
                                                                      : RowState::closed;
}

void DramWatcher::end(const Queue &queue, Entry &entry)
{
    RequestRow &row = entry.access.row;
    row.end = recorder.now;
    row.service = std::max(row.acquire, excess(row.end, entry.unloaded_cycles));
    entry.access.queued = {row.start, row.service};
    entry.access.serve_parents();
    write(row);
    (queue.writing ? writes : reads) += recorder.on();
    entry.used = false;
}

// The controller fills free entries before the channels free any, so no entry changes hands within a cycle.
void DramWatcher::observe(Queue &queue)
{
    queue.idle = true;
    auto packet = queue.packets.begin();
    for (Entry &entry : queue.entries) {
        if (*packet) {
            if (!entry.used)
                begin(queue, **packet, entry);
            if ((*packet)->scheduled && !entry.scheduled)
                schedule(queue, **packet, entry);
            entry.scheduled = (*packet)->scheduled;
        } else if (entry.used) {
            end(queue, entry);
        }
        queue.idle &= !entry.used;
        ++packet;
    }
}

void DramWatcher::after_cycle()
{
    const champsim::channel &link = *uppers.caches.front()->cache.lower_level;
    bool backlog = !link.RQ.empty() || !link.PQ.empty() || !link.WQ.empty();
    for (Queue &queue : queues) {
        const auto &sent = link.sim_stats;
        uint64_t packets_sent = queue.writing ? sent.WQ_TO_CACHE : sent.RQ_TO_CACHE + sent.PQ_TO_CACHE;
        if (std::exchange(queue.packets_sent, packets_sent) != packets_sent || !queue.idle || !was_drained)
            observe(queue);
    }
    was_drained = !backlog;
}

void DramWatcher::finish()
{
    for (const Queue &queue : queues)
        for (const Entry &entry : queue.entries)
            if (entry.used)
                write(entry.access.row);
}
} // namespace microflow
