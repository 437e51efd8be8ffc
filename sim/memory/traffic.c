/* Moves requests through the levels. A look-up takes its cache's latency whether it hits or misses; the answer fills
 * every level on its way up in one cycle. */
#include "common/number.h"
#include "sim/memory/levels.h"

enum action {
    ACTION_FORWARD_MISS, /* a miss reaches the level below */
    ACTION_FINISH,       /* a request's data is there */
    ACTION_DELIVER,      /* a completion that was held back to a hit's latency */
};

static struct request *new_request(struct hierarchy *h, enum level where, const struct access *root, uint64_t line,
                                   uint64_t cycle)
{
    struct request *request = pool_allocate(&h->requests);
    *request = (struct request){
        .root = *root,
        .line = line,
        .start = cycle,
        .acquire = NEVER,
        .service = NEVER,
        .cache = (uint8_t)where,
        .level = LEVEL_COUNT,
        .row_state = ROW_COUNT,
        .links = {MT_NULL, MT_NULL, MT_NULL, MT_NULL, MT_NULL, MT_NULL},
    };
    return request;
}

static void add_target(struct hierarchy *h, struct request *request, const struct access *access, struct request *upper,
                       uint64_t cycle)
{
    struct target *target = pool_allocate(&h->targets);
    *target = (struct target){.upper = upper, .access = *access, .arrival = cycle};
    *(request->targets ? &request->last_target->next : &request->targets) = target;
    request->last_target = target;
    request->dirty |= !upper && access->kind == ACCESS_STORE;
    request->recorded |= upper && upper->recorded;
}

static void acquire_mshr(struct hierarchy *h, struct cache *cache, struct request *miss, uint64_t cycle)
{
    cache->busy_mshrs++;
    cache->counters.misses += !miss->prefetch;
    cache->counters.mshr_waits += cycle > miss->start;
    miss->acquire = cycle;
    if (h->recorder)
        recorder_begin_request(h->recorder, miss);
    event_queue_schedule(&h->events, cycle + cache->latency, ACTION_FORWARD_MISS, miss);
}

static void prefetch(struct hierarchy *h, struct cache *cache, const struct access *trigger,
                     const struct request *upper, uint64_t line, uint64_t cycle)
{
    if (cache->busy_mshrs == cache->mshrs || cache_find(cache, line) != NO_SLOT || cache_find_miss(cache, line))
        return;
    struct request *miss = new_request(h, cache->level, trigger, line, cycle);
    miss->root.kind = ACCESS_PREFETCH;
    miss->prefetch = miss->self_initiated = true;
    miss->links.parent = upper ? upper->links.flow : trigger->seq;
    cache->counters.prefetches++;
    cache_add_miss(cache, miss);
    acquire_mshr(h, cache, miss, cycle);
}

static void run_prefetcher(struct hierarchy *h, struct cache *cache, const struct access *trigger,
                           const struct request *upper, uint64_t line, bool hit, uint64_t cycle)
{
    uint64_t lines[PREFETCH_MAX_LINES];
    unsigned count = cache->prefetcher->observe(cache->prefetcher_state, trigger->pc, line, hit, lines);
    for (unsigned i = 0; i < count; i++)
        if (lines[i] <= UINT64_MAX / LINE_BYTES)
            prefetch(h, cache, trigger, upper, lines[i], cycle);
}

/* Joins the miss that is under way for the line, or begins one. */
static void take_miss(struct hierarchy *h, struct cache *cache, const struct access *access, struct request *upper,
                      uint64_t line, uint64_t cycle)
{
    struct request *request = cache_find_miss(cache, line);
    if (request) {
        cache->counters.merges++;
        cache->counters.useful_prefetches += request->prefetch;
        request->prefetch = false;
        add_target(h, request, access, upper, cycle);
        return;
    }
    request = new_request(h, cache->level, access, line, cycle);
    add_target(h, request, access, upper, cycle);
    cache_add_miss(cache, request);
    if (cache->busy_mshrs < cache->mshrs)
        acquire_mshr(h, cache, request, cycle);
    else
        cache_enqueue(cache, request);
}

static inline void touch(struct hierarchy *h, struct cache *cache, uint32_t slot)
{
    cache_touch(cache, slot);
    if (h->recorder)
        recorder_use_line(h->recorder, cache->level, cache->lines[slot]);
}

/* `upper` is the miss above that asks, or null for the core. True for a hit. */
static inline bool look_up(struct hierarchy *h, struct cache *cache, const struct access *access, struct request *upper,
                           uint64_t line, uint64_t cycle)
{
    uint32_t slot = cache_find(cache, line);
    if (slot == NO_SLOT) {
        take_miss(h, cache, access, upper, line, cycle);
    } else {
        uint8_t flags = cache->flags[slot];
        bool writes = !upper && access->kind == ACCESS_STORE;
        cache->counters.useful_prefetches += (flags & LINE_PREFETCHED) != 0;
        cache->flags[slot] = (uint8_t)((flags & LINE_DIRTY) | (writes ? LINE_DIRTY : 0));
        touch(h, cache, slot);
    }
    if (cache->prefetcher->observe)
        run_prefetcher(h, cache, access, upper, line, slot != NO_SLOT, cycle);
    return slot != NO_SLOT;
}

static void install(struct hierarchy *h, struct cache *cache, const struct request *fill, uint64_t cycle);

/* The whole life of a request that brings its own data. */
static void install_at_once(struct hierarchy *h, struct cache *cache, struct request *fill, uint64_t cycle)
{
    if (h->recorder)
        recorder_begin_request(h->recorder, fill);
    fill->level = (uint8_t)cache->level;
    fill->acquire = cycle;
    install(h, cache, fill, cycle);
    if (h->recorder)
        recorder_end_request(h->recorder, fill, cycle);
    pool_release(&h->requests, fill);
}

/* Where only some code is ideal, its lines appear at once, as if perfectly prefetched: other code finds them too. */
static void fill_ideally(struct hierarchy *h, struct cache *cache, const struct access *access, uint64_t line,
                         uint64_t cycle)
{
    struct request *miss = cache_find_miss(cache, line);
    if (miss) {
        miss->dirty |= access->kind == ACCESS_STORE;
        return;
    }
    if (cache_find(cache, line) == NO_SLOT) {
        struct request *fill = new_request(h, cache->level, access, line, cycle);
        fill->root.kind = ACCESS_PREFETCH;
        fill->self_initiated = true;
        fill->links.parent = access->seq;
        install_at_once(h, cache, fill, cycle);
    }
    look_up(h, cache, access, NULL, line, cycle);
}

bool hierarchy_access(struct hierarchy *h, const struct access *access, uint64_t cycle)
{
    bool data = access->kind == ACCESS_LOAD || access->kind == ACCESS_STORE;
    struct cache *cache = &h->caches[data ? LEVEL_L1D : LEVEL_L1I];
    uint64_t line = access->address / LINE_BYTES;
    cache->counters.accesses += access->kind != ACCESS_PREFETCH;
    if (machine_idealizes(&h->machine, cache->ideal, access->pc)) {
        if (h->machine.ideal.to_pc)
            fill_ideally(h, cache, access, line, cycle);
        return true;
    }
    if (access->kind != ACCESS_PREFETCH)
        return look_up(h, cache, access, NULL, line, cycle);
    if (cache_find(cache, line) != NO_SLOT)
        return true;
    prefetch(h, cache, access, NULL, line, cycle);
    return false;
}

static void forward_miss(struct hierarchy *h, struct request *upper, uint64_t cycle)
{
    struct cache *below = h->caches[upper->cache].below;
    if (below) {
        below->counters.accesses++;
        if (look_up(h, below, &upper->root, upper, upper->line, cycle)) {
            upper->level = (uint8_t)below->level;
            event_queue_schedule(&h->events, cycle + below->latency, ACTION_FINISH, upper);
        }
        return;
    }
    struct request *read = new_request(h, LEVEL_DRAM, &upper->root, upper->line, cycle);
    add_target(h, read, &upper->root, upper, cycle);
    if (h->recorder)
        recorder_begin_request(h->recorder, read);
    uint64_t end = dram_submit(&h->dram, read);
    if (end != NEVER)
        event_queue_schedule(&h->events, end, ACTION_FINISH, read);
}

/* A whole line is written, so the level below takes it without fetching, and without an MSHR. */
static void write_back(struct hierarchy *h, struct cache *below, const struct request *evictor, uint64_t line,
                       uint64_t cycle)
{
    uint32_t slot = below ? cache_find(below, line) : NO_SLOT;
    if (slot != NO_SLOT) {
        below->flags[slot] |= LINE_DIRTY;
        touch(h, below, slot);
        return;
    }
    struct request *write = below ? cache_find_miss(below, line) : NULL;
    if (write) {
        write->dirty = true;
        return;
    }
    write = new_request(h, below ? below->level : LEVEL_DRAM, &evictor->root, line, cycle);
    write->root.kind = ACCESS_WRITEBACK;
    write->dirty = write->self_initiated = true;
    write->links.parent = evictor->links.flow;
    if (below) {
        install_at_once(h, below, write, cycle);
        return;
    }
    if (h->recorder)
        recorder_begin_request(h->recorder, write);
    dram_submit(&h->dram, write);
}

static void install(struct hierarchy *h, struct cache *cache, const struct request *fill, uint64_t cycle)
{
    uint32_t slot = cache_choose_slot(cache, fill->line);
    if (h->recorder)
        recorder_fill(h->recorder, cache, slot, fill, cycle);
    if (cache->flags[slot] & LINE_DIRTY) {
        cache->counters.writebacks++;
        write_back(h, cache->below, fill, cache->lines[slot], cycle);
    }
    cache_place(cache, slot, fill->line, (fill->dirty ? LINE_DIRTY : 0) | (fill->prefetch ? LINE_PREFETCHED : 0));
}

static void finish(struct hierarchy *h, struct request *request, uint64_t cycle);

/* One that joined late waits no less than for a hit, and has felt only the end of the miss's waiting. */
static void service_target(struct hierarchy *h, const struct request *request, const struct target *target,
                           uint64_t cycle)
{
    uint64_t granted = max_u64(request->acquire, target->arrival);
    uint64_t earliest = request->cache == LEVEL_DRAM ? target->arrival : granted + h->caches[request->cache].latency;
    uint32_t queue_wait = (uint32_t)min_u64(request->queue_wait, max_u64(cycle, earliest) - earliest);
    if (target->upper) {
        target->upper->level = request->level;
        target->upper->queue_wait = queue_wait;
        target->upper->links.child = request->links.flow;
        if (earliest > cycle)
            event_queue_schedule(&h->events, earliest, ACTION_FINISH, target->upper);
        else
            finish(h, target->upper, cycle);
        return;
    }
    struct completion completion = {
        .access = target->access,
        .request = request->links.flow,
        .owner = request->root.seq,
        .mshr_wait = (uint32_t)(granted - target->arrival),
        .queue_wait = queue_wait,
        .level = request->level,
    };
    if (earliest > cycle) {
        struct completion *held = pool_allocate(&h->completions);
        *held = completion;
        event_queue_schedule(&h->events, earliest, ACTION_DELIVER, held);
    } else {
        h->handler(h->context, &completion);
    }
}

static void finish(struct hierarchy *h, struct request *request, uint64_t cycle)
{
    if (request->cache != LEVEL_DRAM) {
        struct cache *cache = &h->caches[request->cache];
        cache_remove_miss(cache, request);
        install(h, cache, request, cycle);
        cache->busy_mshrs--;
        struct request *next = cache_dequeue(cache);
        if (next) {
            next->links.blocker = request->links.flow;
            acquire_mshr(h, cache, next, cycle);
        }
    }
    if (h->recorder)
        recorder_end_request(h->recorder, request, cycle);
    for (struct target *target = request->targets, *next; target; target = next) {
        service_target(h, request, target, cycle);
        next = target->next;
        pool_release(&h->targets, target);
    }
    pool_release(&h->requests, request);
}

static bool is_squashed(const struct access *access, uint64_t first_seq)
{
    return access->kind == ACCESS_FETCH || (access->kind == ACCESS_LOAD && access->seq >= first_seq);
}

/* The oldest access that is left takes the miss over. */
static void drop_squashed_targets(struct hierarchy *h, struct request *miss, uint64_t first_seq)
{
    for (struct target **link = &miss->targets, *target; (target = *link);) {
        if (is_squashed(&target->access, first_seq)) {
            *link = target->next;
            pool_release(&h->targets, target);
        } else {
            miss->last_target = target;
            link = &target->next;
        }
    }
    if (miss->targets) {
        miss->root = miss->targets->access;
        miss->start = miss->targets->arrival;
    }
}

void hierarchy_squash(struct hierarchy *h, uint64_t first_seq)
{
    for (struct cache *cache = &h->caches[LEVEL_L1I]; cache <= &h->caches[LEVEL_L1D]; cache++) {
        struct request *waiting = cache->first_waiting;
        cache->first_waiting = NULL;
        for (struct request *next; waiting; waiting = next) {
            next = waiting->next_waiting;
            drop_squashed_targets(h, waiting, first_seq);
            if (waiting->targets) {
                cache_enqueue(cache, waiting);
            } else {
                cache_remove_miss(cache, waiting);
                pool_release(&h->requests, waiting);
            }
        }
    }
}

uint64_t hierarchy_next_cycle(const struct hierarchy *h)
{
    return min_u64(event_queue_next_cycle(&h->events), h->dram.next_cycle);
}

/* The controller chooses last in a cycle, among all that has arrived. */
static void step(struct hierarchy *h)
{
    if (h->dram.next_cycle < event_queue_next_cycle(&h->events)) {
        uint64_t end;
        struct request *request = dram_schedule(&h->dram, &end);
        event_queue_schedule(&h->events, end, ACTION_FINISH, request);
        return;
    }
    struct memory_event due = event_queue_pop(&h->events);
    if (due.action == ACTION_FORWARD_MISS) {
        forward_miss(h, due.subject, due.cycle);
    } else if (due.action == ACTION_FINISH) {
        finish(h, due.subject, due.cycle);
    } else {
        h->handler(h->context, due.subject);
        pool_release(&h->completions, due.subject);
    }
}

uint64_t hierarchy_advance(struct hierarchy *h, uint64_t cycle)
{
    uint64_t events = 0;
    for (uint64_t next; (next = hierarchy_next_cycle(h)) <= cycle && next != NEVER; events++)
        step(h);
    return events;
}
