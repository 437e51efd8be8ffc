#include "caches.hh"

#include "mem/cache/mshr.hh"
#include "sim/system.hh"

namespace gem5::microflow
{
namespace
{

constexpr Addr page_bytes = 4096; // the least of any instruction set
constexpr uint64_t evictions_per_line = 8, min_evictions = 1 << 16, max_evictions = 1 << 20;
constexpr uint64_t recent_lines = 1 << 14, recent_seqs = 1 << 14;

uint64_t kind_of(const Packet &packet)
{
    if (packet.cmd.isPrefetch() || packet.req->isPrefetch())
        return Access::prefetch;
    if (packet.req->isInstFetch())
        return Access::fetch;
    return packet.needsWritable() ? Access::store : Access::load;
}

bool is_written_back(const Packet &packet)
{
    return packet.isEviction() || packet.cmd == MemCmd::WriteClean;
}

statistics::Counter writebacks_of(BaseCache &cache)
{
    return cache.stats.writebacks[gem5::Request::wbRequestorId].value();
}

} // namespace

Caches::Cache::Cache(CacheAtLevel at, bool is_last)
    : host(*at.cache), level(at.level), is_last(is_last),
      evictions(std::clamp(evictions_per_line * parameters_of(host).size / host.getBlockSize(), min_evictions,
                           max_evictions)),
      replacements(host, "replacements")
{
}

Caches::Eviction &Caches::Cache::eviction_of(Addr line)
{
    return evictions[line / host.getBlockSize() % evictions.size()];
}

Caches::Caches(o3::CPU &cpu, Instructions &instructions, Trace &trace, const std::vector<CacheAtLevel> &all)
    : cpu(cpu), instructions(instructions), trace(trace), line_mask(~(cpu.cacheLineSize() - 1)),
      recent_misses(recent_lines)
{
    uint64_t last_level = Level::l1d;
    for (const CacheAtLevel &at : all)
        last_level = std::max(last_level, at.level);
    for (const CacheAtLevel &at : all) {
        Cache &cache = caches.emplace_back(at, std::max<uint64_t>(at.level, Level::l1d) == last_level);
        auto listen = [&](const char *point, void (Caches::*function)(Cache &, const Packet &)) {
            listeners.add<CacheAccessProbeArg>(cache.host, point, [this, &cache, function](const auto &access) {
                if (watching)
                    (this->*function)(cache, *access.pkt);
            });
        };
        listen("Hit", &Caches::hit);
        listen("Miss", &Caches::missed);
        listen("Fill", &Caches::filled);
        listeners.add<CacheDataUpdateProbeArg>(cache.host, "Data Update", [this, &cache](const auto &update) {
            if (watching && update.newData.empty())
                updated(cache, update);
        });
    }
}

uint64_t Caches::cycle_of(Tick when) const
{
    uint64_t now = cpu.curCycle();
    return when >= curTick() ? now : now - std::min(now, (cpu.clockEdge() - when) / cpu.clockPeriod());
}

uint64_t Caches::virtual_address(Addr physical) const
{
    auto page = virtual_pages.find(physical / page_bytes);
    return page == virtual_pages.end() ? none : page->second * page_bytes + physical % page_bytes;
}

Caches::RecentMiss &Caches::recent_miss(Addr line)
{
    Addr number = line / cpu.cacheLineSize();
    return recent_misses[(number ^ number / recent_lines) % recent_lines];
}

bool Caches::is_ours(const gem5::Request &request) const
{
    return request.requestorId() == cpu.dataRequestorId() || request.requestorId() == cpu.instRequestorId();
}

// Notes that the L1D has taken an instruction's access. Null for any other access.
Instruction *Caches::accept(const Cache &cache, const Packet &packet)
{
    const gem5::Request &request = *packet.req;
    if (cache.level != Level::l1d || !is_ours(request) || !request.hasInstSeqNum())
        return nullptr;
    Instruction *instruction = instructions.find(request.getReqInstSeqNum());
    if (instruction && instruction->accepted_cycle == none) {
        instruction->accepted_cycle = cpu.curCycle();
        instruction->waited_for_cache = known_since(cache.unblocked_cycle, instruction->wanted_cycle);
    }
    return instruction;
}

Caches::Miss &Caches::begin(Cache &cache, MSHR &mshr, const Packet &packet, Tick when)
{
    Miss &miss = cache.misses[&mshr];
    if (miss.open) // it ended without a fill, which no probe shows
        end(miss, none);
    miss = {};
    miss.open = true;
    miss.order = mshr.order;
    miss.line = mshr.blkAddr;
    miss.serial = serials++;
    miss.cache = cache.level;
    miss.kind = kind_of(packet);
    miss.start_cycle = miss.acquire_cycle = cycle_of(when);

    const gem5::Request &request = *packet.req;
    bool ours = is_ours(request), is_private = cache.level <= Level::l1d || cpu.system->threads.size() == 1;
    if (ours && request.hasVaddr())
        virtual_pages[miss.line / page_bytes] = request.getVaddr() / page_bytes;
    if (ours && request.hasInstSeqNum())
        miss.parent = miss.seq = request.getReqInstSeqNum();
    if ((ours || is_private) && request.hasPC())
        miss.pc = request.getPC();
    miss.address = virtual_address(miss.line);
    if (const Eviction &eviction = cache.eviction_of(miss.line); eviction.line == miss.line) {
        miss.evictor = eviction.evictor;
        miss.evictor_pc = eviction.pc;
        miss.evictor_kind = eviction.kind;
    }
    return miss;
}

// Null if the MSHR is not for a miss: gem5 also takes one to lock a line.
Caches::Miss *Caches::miss_in(Cache &cache, MSHR *mshr)
{
    if (!mshr)
        return nullptr;
    if (Miss &known = cache.misses[mshr]; known.open && known.order == mshr->order)
        return &known;
    const QueueEntry::Target *first = mshr->hasTargets() ? mshr->getTarget() : nullptr;
    return first && first->pkt->cmd.isHWPrefetch() ? &begin(cache, *mshr, *first->pkt, first->recvTime) : nullptr;
}

// The miss in a cache above that sent this packet, or null.
Caches::Miss *Caches::sender_of(const Cache &cache, const Packet &packet)
{
    MSHR *mshr = cache.level > Level::l1d ? packet.findNextSenderState<MSHR>() : nullptr;
    if (!mshr)
        return nullptr;
    for (Cache &above : caches)
        if (above.level < cache.level && mshrs_of(above.host).findMatch(mshr->blkAddr, mshr->isSecure) == mshr)
            return miss_in(above, mshr);
    return nullptr;
}

void Caches::hit(Cache &cache, const Packet &packet)
{
    if (is_written_back(packet)) {
        replace(cache, {packet.getAddr(), none, none, Access::writeback});
    } else if (Instruction *instruction = accept(cache, packet)) {
        if (instruction->request == none)
            instruction->level = Level::l1d;
    } else if (Miss *sender = sender_of(cache, packet)) {
        sender->level = cache.level;
    }
}

void Caches::missed(Cache &cache, const Packet &packet)
{
    if (is_written_back(packet) || packet.req->isUncacheable())
        return;
    MSHR *mshr = mshrs_of(cache.host).findMatch(packet.getAddr() & line_mask, packet.isSecure());
    if (!mshr)
        return;
    Instruction *instruction = accept(cache, packet);
    Miss *sender = sender_of(cache, packet), *miss = miss_in(cache, mshr);
    bool joins = miss;
    if (!joins && mshr->getNumTargets() > 1)
        return;
    if (!joins)
        miss = &begin(cache, *mshr, packet, curTick());

    uint64_t flow = trace.request_flow(miss->serial), waiter = none, wanted = none;
    if (sender) {
        sender->child = flow;
        miss->waiting_misses.emplace_back(sender, sender->serial);
        waiter = trace.request_flow(sender->serial);
        wanted = cycle_of(packet.findNextSenderState<MSHR>()->getTarget()->readyTime);
    } else if (instruction) {
        instruction->request = flow;
        instruction->miss_owner = miss->seq;
        instruction->level = none;
        miss->waiting_seqs.push_back(instruction->seq);
        waiter = instruction->seq;
        wanted = instruction->wanted_cycle;
    }
    if (joins) {
        if (waiter != none)
            miss->joiners.push_back({waiter, cpu.curCycle()});
        return;
    }
    if (sender) {
        miss->parent = waiter;
        miss->kind = sender->kind;
        miss->pc = sender->pc;
    }
    if (wanted < miss->acquire_cycle && known_since(cache.unblocked_cycle, wanted)) {
        miss->start_cycle = wanted;
        miss->blocker = cache.unblocked_by;
    }
    if (RecentMiss &recent = recent_miss(miss->line); instruction && (recent.used || recent.line != miss->line))
        recent = {miss->line, flow, instruction->seq, miss->kind == Access::store};
}

void Caches::filled(Cache &cache, const Packet &packet)
{
    Miss *miss = miss_in(cache, mshrs_of(cache.host).findMatch(packet.getAddr() & line_mask, packet.isSecure()));
    if (!miss) {
        replace(cache, {packet.getAddr(), none, none, none});
        return;
    }
    uint64_t flow = trace.request_flow(miss->serial);
    replace(cache, {miss->line, flow, miss->pc, miss->kind});
    if (cache.host.isBlocked()) {
        cache.unblocked_cycle = cpu.curCycle();
        cache.unblocked_by = flow;
    }
    // A line from another core's cache, or the mere right to write one, has no level.
    if (cache.is_last && packet.isRead() && !packet.cacheResponding())
        miss->level = Level::dram;
    for (auto [above, serial] : miss->waiting_misses)
        if (above->serial == serial)
            above->level = miss->level;
    for (uint64_t seq : miss->waiting_seqs) {
        if (Instruction *instruction = instructions.find(seq)) { // of a split access, the last line counts
            instruction->level = miss->level;
            instruction->request = flow;
            instruction->miss_owner = miss->seq;
        }
    }
    end(*miss, cpu.curCycle());
}

void Caches::end(Miss &miss, uint64_t cycle)
{
    miss.open = false;
    miss.end_cycle = cycle;
    trace.request(cpu.curCycle(), miss, miss.joiners);
}

// A line is invalidated. If that makes room for another, the cache has just counted a replacement.
void Caches::updated(Cache &cache, const CacheDataUpdateProbeArg &update)
{
    statistics::Counter writebacks = writebacks_of(cache.host);
    bool written = writebacks > std::exchange(cache.writebacks, writebacks);
    bool replaced = cache.replacements.tripped() || !cache.victims.empty();
    if (!replaced || !cpu.system->isTimingMode()) {
        cache.fills.erase(update.addr);
        cache.eviction_of(update.addr) = {};
        return;
    }
    uint64_t dirty = parameters_of(cache.host).writeback_clean ? none : written;
    cache.victims.push_back({update.addr, dirty, update.accessor.hasBeenPrefetched(update.addr, update.isSecure)});
}

// `by.line` has come into the cache, in place of the victims.
void Caches::replace(Cache &cache, const Eviction &by)
{
    for (const Victim &victim : cache.victims) {
        auto fill = cache.fills.extract(victim.line);
        trace.replacement(cpu.curCycle(), {by.evictor, cache.level, virtual_address(victim.line),
                                           fill ? fill.mapped() : none, victim.dirty, victim.unused_prefetch});
        cache.eviction_of(victim.line) = {victim.line, by.evictor, by.pc, by.kind};
    }
    cache.victims.clear();
    if (by.evictor != none)
        cache.fills[by.line] = by.evictor;
}

void Caches::retired(Instruction &access, Addr physical_address)
{
    RecentMiss &recent = recent_miss(physical_address & line_mask);
    if (recent.line != (physical_address & line_mask))
        return;
    bool reads_cache = access.unit != Unit::store && access.level != Level::store_forward;
    if (recent.used) {
        if (reads_cache && access.seq - recent.seq - 1 < recent_seqs)
            access.line_user = recent.seq;
        return;
    }
    if (reads_cache && recent.seq < access.seq)
        access.early_request = recent.flow;
    recent.used = true;
    recent.seq = access.seq;
}

void Caches::statistics_were_reset()
{
    for (Cache &cache : caches) {
        cache.replacements.tripped();
        cache.writebacks = 0;
    }
}

void Caches::finish()
{
    std::vector<Miss *> open;
    for (Cache &cache : caches)
        for (auto &[mshr, miss] : cache.misses)
            if (miss.open)
                open.push_back(&miss);
    std::sort(open.begin(), open.end(), [](const Miss *a, const Miss *b) { return a->serial < b->serial; });
    for (Miss *miss : open)
        end(*miss, none);
    watching = false;
}

} // namespace gem5::microflow
