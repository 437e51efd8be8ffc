#include "cache_watcher.hh"
#include "replacement_tap.hh"

namespace microflow
{
namespace
{
struct Tenant {
    uint64_t handle;
    Flow flow;
};

// Only what is still held at the end needs a handle of its own.
constexpr uint64_t passing_handle = 0;
} // namespace

void Miss::serve_parents() const
{
    for (Miss *parent : parents) {
        parent->row.level = row.level;
        parent->queued = queued;
    }
}

Miss *Uppers::waiting_for(uint64_t line, const std::vector<Answers *> &to_return) const
{
    for (CacheWatcher *upper : caches)
        if (!to_return.empty() && to_return.front() == &upper->cache.lower_level->returned)
            return upper->open_miss(line);
    return nullptr;
}

CacheWatcher::CacheWatcher(CACHE &cache_, Level level_, champsim::channel *core_channel_, Recorder &recorder_,
                           PageMap &pages_)
    : MemoryLevel(level_, recorder_, pages_), cache(cache_), hit_cycles(recorder_.cycles(cache_.HIT_LATENCY)),
      core_channel(core_channel_), replacement_event(recorder_.event("replacement")),
      mshr_events(recorder_.resource(level_, "mshr")), line_events(recorder_.resource(level_, "line")),
      history(cache_.block.size()), residents(cache_.block.size())
{
    cache.repl_module_pimpl = std::make_unique<ReplacementTap>(std::move(cache.repl_module_pimpl), *this);
}

Miss *CacheWatcher::open_miss(uint64_t line)
{
    auto found = misses.find(line);
    return found == misses.end() ? nullptr : &found->second;
}

bool CacheWatcher::holds(champsim::address address) const
{
    auto [begin, end] = std::as_const(cache).get_set_span(address);
    return std::any_of(begin, end, [line = block_of(address)](const CACHE::BLOCK &block) {
        return block.valid && block_of(block.address) == line;
    });
}

// Such a write brings its whole line, and so takes no MSHR.
bool CacheWatcher::is_writeback(access_type type) const
{
    return type == access_type::WRITE && !cache.match_offset_bits;
}

// ChampSim reorders the packets as it checks them, so all of a cycle's are noted at the first.
void CacheWatcher::on_tag_check()
{
    if (!checks.empty())
        return;
    queued_checks = cache.inflight_tag_check.size();
    for (const auto &packet : cache.inflight_tag_check) {
        if (checks.size() == static_cast<size_t>(cache.MAX_TAG) || packet.event_cycle > cache.current_time ||
            !packet.is_translated)
            break;
        Cycle due = std::min(recorder.cycles(packet.event_cycle.time_since_epoch()), recorder.now);
        checks.push_back({packet.address, packet.v_address, packet.ip, packet.instr_id, packet.type, due,
                          packet.prefetch_from_this, packet.skip_fill, holds(packet.address),
                          uppers.waiting_for(block_of(packet.address), packet.to_return)});
    }
}

// The misses that found no MSHR, or no room below, are still at the front of the queue, in their order.
void CacheWatcher::mark_refused()
{
    size_t settled = queued_checks - cache.inflight_tag_check.size();
    expect(settled <= checks.size(), "checks tags in another way");
    size_t left = checks.size() - settled;
    for (auto check = checks.rbegin(); left && check != checks.rend(); ++check) {
        const auto &packet = cache.inflight_tag_check[left - 1];
        check->refused = !check->hit && packet.address == check->address && packet.instr_id == check->seq &&
                         packet.type == check->type;
        left -= check->refused;
    }
    expect(!left, "checks tags in another way");
    if (settled < checks.size())
        last_refusal = recorder.now;
}

Access CacheWatcher::kind_of(const Check &check) const
{
    switch (check.type) {
    case access_type::PREFETCH:
        return Access::prefetch;
    case access_type::TRANSLATION:
        return Access::page_walk;
    case access_type::RFO:
        return Access::store;
    case access_type::WRITE:
        return core_channel ? Access::store : Access::writeback;
    default:
        bool code = level == Level::l1i || (check.parent && check.parent->row.kind == Access::fetch);
        return code ? Access::fetch : Access::load;
    }
}

Lookup CacheWatcher::lookup_of(const Check &check) const
{
    auto found = translations.find(page_of(check.virtual_address));
    if (found == translations.end())
        return {moment(), {}};
    return {moment(), {found->second.from, found->second.to + hit_cycles}};
}

void CacheWatcher::count(const Check &check, Access kind, bool joins)
{
    if (!recorder.on())
        return;
    all_misses += !check.hit;
    all_merges += joins;
    if (check.own_prefetch) {
        counts.prefetches += !check.hit && !joins;
    } else if (kind != Access::writeback && kind != Access::page_walk) {
        counts.accesses++;
        counts.misses += !check.hit && !joins;
        counts.merges += joins;
    }
}

void CacheWatcher::settle_hit(const Check &check, Access kind)
{
    if (check.parent)
        check.parent->row.level = level;
    if (kind == Access::writeback)
        forget_writeback(block_of(check.address));
    if (!core_channel || kind == Access::prefetch || kind == Access::page_walk)
        return;
    Service hit{block_of(check.virtual_address), level, lookup_of(check), none, none, {}, {}};
    (kind == Access::store ? written : fresh).push_back(hit);
}

RequestRow CacheWatcher::begin_request(const Check &check, Access kind, MissClass miss_class)
{
    if (core_channel && kind != Access::page_walk && check.virtual_address != champsim::address{})
        pages.learn(check.address, check.virtual_address);
    RequestRow row = new_request(block_of(check.address), kind);
    if (kind == Access::writeback)
        return row;
    if (check.parent) {
        descend(row, check.parent->row);
    } else if (kind != Access::prefetch && kind != Access::page_walk) {
        row.parent = row.seq = check.seq;
        row.pc = check.ip.to<uint64_t>();
    }
    if (check.due < recorder.now && last_refusal >= check.due) {
        row.start = check.due;
        row.blocker = last_release;
    }
    row.miss_class = miss_class;
    history.name_evictor(block_of(check.address), row);
    return row;
}

void CacheWatcher::wait_for(Miss &miss, const Check &check, Access kind)
{
    if (check.parent) {
        check.parent->row.child = recorder.flow_of(miss.row);
        miss.parents.push_back(check.parent);
    }
    if (core_channel && !miss.reader && (kind == Access::load || kind == Access::fetch))
        miss.reader = lookup_of(check);
}

void CacheWatcher::settle(const Check &check)
{
    uint64_t line = block_of(check.address);
    Access kind = kind_of(check);
    MissClass miss_class = history.use(line);
    Miss *joined = check.hit || is_writeback(check.type) ? nullptr : open_miss(line);
    count(check, kind, joined);
    if (check.hit) {
        settle_hit(check, kind);
    } else if (joined) {
        if (check.parent)
            joined->joiners.emplace_back(recorder.flow_of(check.parent->row), recorder.now);
        else if (core_channel && kind != Access::prefetch && kind != Access::page_walk)
            joined->joiners.emplace_back(check.seq, recorder.now);
        wait_for(*joined, check, kind);
    } else if (is_writeback(check.type)) {
        writebacks.emplace_back().row = begin_request(check, kind, miss_class);
    } else if (check.own_prefetch && check.skips_fill) {
        RequestRow passed_on = begin_request(check, kind, miss_class);
        passed_on.end = recorder.now;
        write(passed_on);
    } else {
        Miss &miss = misses[line];
        miss.row = begin_request(check, kind, miss_class);
        wait_for(miss, check, kind);
    }
}

void CacheWatcher::replace(size_t slot, const RequestRow &fill)
{
    const CACHE::BLOCK &victim = cache.block[slot];
    Resident &resident = residents[slot];
    Flow evictor = recorder.flow_of(fill);
    if (victim.valid) {
        uint64_t line = block_of(victim.address);
        history.note_eviction(line, evictor, fill);
        recorder.emit(
            replacement_event, recorder.now,
            ReplacementRow{evictor, level, pages.virtual_address(line), resident.fill, victim.dirty, victim.prefetch});
        if (victim.dirty)
            below->expect_writeback(line, fill);
    }
    if (resident.fill != none) {
        recorder.emit(line_events.alloc, resident.since, Tenant{passing_handle, resident.fill});
        recorder.emit(line_events.release, recorder.now, passing_handle);
    }
    resident = {evictor, recorder.now};
}

void CacheWatcher::write_tenants(const Miss &miss)
{
    Flow flow = recorder.flow_of(miss.row);
    recorder.emit(mshr_events.alloc, miss.row.acquire, Tenant{flow, flow});
    for (auto [joiner, cycle] : miss.joiners)
        recorder.emit(mshr_events.join, cycle, Tenant{flow, joiner});
}

void CacheWatcher::answer_core(const Miss &miss, champsim::address virtual_address)
{
    Service service{block_of(virtual_address),
                    miss.row.level,
                    miss.reader.value_or(Lookup{}),
                    recorder.flow_of(miss.row),
                    miss.row.seq,
                    {miss.row.acquire, recorder.now},
                    miss.queued};
    if (miss.reader) {
        service.missing.from = miss.reader->done.cycle;
        fresh.push_back(service);
    }
    if (level == Level::l1d && miss.row.kind != Access::page_walk)
        written.push_back(service);
}

// Fills take the MSHRs from the front, and ChampSim removes those only after the cycle's last fill.
void CacheWatcher::on_fill(long set, long way, access_type type)
{
    Miss miss;
    if (is_writeback(type)) {
        expect(!writebacks.empty(), "fills a line that nothing wrote back");
        miss = std::move(writebacks.front());
        writebacks.pop_front();
        miss.row.level = level;
    } else {
        expect(mshr_fills < cache.MSHR.size(), "fills a line without an MSHR");
        const CACHE::mshr_type &mshr = cache.MSHR[mshr_fills++];
        auto entry = misses.extract(block_of(mshr.address));
        expect(!entry.empty(), "fills a line that did not miss");
        miss = std::move(entry.mapped());
        if (miss.row.level == Level::unknown) // a write in the queue to the level below had the line
            miss.row.level = below->level;
        miss.serve_parents();
        write_tenants(miss);
        last_release = recorder.flow_of(miss.row);
        recorder.emit(mshr_events.release, recorder.now, last_release);
        if (core_channel)
            answer_core(miss, mshr.v_address);
    }
    miss.row.end = recorder.now;
    write(miss.row);
    if (way < cache.NUM_WAY) // or else the policy bypasses the cache
        replace(static_cast<size_t>(set * cache.NUM_WAY + way), miss.row);
}

void CacheWatcher::note_translations()
{
    uint64_t last_page = none;
    for (const auto &packet : cache.translation_stash) {
        if (packet.is_translated || page_of(packet.v_address) == last_page)
            continue;
        last_page = page_of(packet.v_address);
        Interval &translating = translations[last_page];
        if (translating.to + hit_cycles < recorder.now)
            translating.from = recorder.now;
        translating.to = recorder.now + 1;
    }
}

// An answer that no tag check or fill explains came from a store in the cache's write queue.
void CacheWatcher::match_answers()
{
    const Answers &returned = core_channel->returned;
    while (answers.size() < returned.size()) {
        uint64_t block = block_of(returned[answers.size()].v_address);
        auto found = std::find_if(fresh.begin(), fresh.end(), [&](const Service &each) { return each.block == block; });
        if (found == fresh.end()) {
            answers.push_back({block, level, {moment(), {}}, none, none, {}, {}});
        } else {
            answers.push_back(*found);
            fresh.erase(found);
        }
    }
    expect(fresh.empty(), "answers the core in another way");
}

void CacheWatcher::after_cycle()
{
    if (!checks.empty()) {
        mark_refused();
        for (const Check &check : checks)
            if (!check.refused)
                settle(check);
        checks.clear();
    }
    mshr_fills = 0;
    expect(misses.size() == cache.MSHR.size(), "allocates MSHRs in another way");
    if (!core_channel)
        return;
    if (last_refusal == recorder.now)
        clog.mshr++;
    else if (cache.translation_stash.size() >= cache.MSHR_SIZE)
        clog.translation++;
    note_translations();
    match_answers();
}

const Service &CacheWatcher::answer_for(uint64_t block) const
{
    auto found = std::find_if(answers.begin(), answers.end(), [&](const Service &each) { return each.block == block; });
    expect(found != answers.end(), "ends an access that no cache has answered");
    return *found;
}

void CacheWatcher::forget_taken_answers()
{
    while (answers.size() > core_channel->returned.size())
        answers.pop_front();
}

void CacheWatcher::finish()
{
    for (const CACHE::mshr_type &mshr : cache.MSHR) {
        const Miss &miss = misses.at(block_of(mshr.address));
        write(miss.row);
        write_tenants(miss);
    }
    for (const Miss &writeback : writebacks)
        write(writeback.row);
    for (const Resident &resident : residents)
        if (resident.fill != none)
            recorder.emit(line_events.alloc, resident.since, Tenant{resident.fill, resident.fill});
    expect(all_misses == static_cast<uint64_t>(cache.sim_stats.misses.total()) &&
               all_merges == static_cast<uint64_t>(cache.sim_stats.mshr_merge.total()),
           "counts other misses than those that were seen");
}
} // namespace microflow
