#include "sim/memory/dram.h"
#include "common/alloc.h"
#include "common/number.h"
#include <stdlib.h>
#include <string.h>

/* The policy is that of gem5's MemCtrl with its defaults. */
enum { CYCLE_TICKS = 1000000, WRITE_HIGH_PERCENT = 85, WRITE_LOW_PERCENT = 50, TURN_REQUESTS = 16, ROW_ACCESSES = 16 };

static uint64_t cycles_of(uint64_t ticks)
{
    return (ticks + CYCLE_TICKS - 1) / CYCLE_TICKS;
}

void dram_init(struct dram *dram, const struct dram_settings *settings, uint32_t frequency_mhz)
{
    uint64_t ps = frequency_mhz; /* the ticks in a picosecond */
    uint32_t banks = settings->ranks * settings->banks;
    *dram = (struct dram){
        .cl_ticks = settings->tcl_ps * ps,
        .rcd_ticks = settings->trcd_ps * ps,
        .rp_ticks = settings->trp_ps * ps,
        .ras_ticks = settings->tras_ps * ps,
        .burst_ticks = settings->burst_ps * ps,
        .rfc_ticks = settings->trfc_ps * ps,
        .refi_ticks = settings->trefi_ps * ps,
        .controller_ticks = settings->controller_ps * ps,
        .rtp_ticks = settings->trtp_ps * ps,
        .wr_ticks = settings->twr_ps * ps,
        .wtr_ticks = settings->twtr_ps * ps,
        .column_bits = (unsigned)__builtin_ctz(settings->row_bytes / LINE_BYTES),
        .bank_bits = (unsigned)__builtin_ctz(banks),
        .banks = xcalloc(banks, sizeof *dram->banks),
        .reads.limit = settings->read_queue,
        .writes.limit = settings->write_queue,
        .bus_flow = MT_NULL,
        .refresh_tick = settings->trfc_ps ? settings->trefi_ps * ps : NEVER,
        .next_cycle = NEVER,
    };
}

void dram_free(struct dram *dram)
{
    free(dram->banks);
    free(dram->reads.entries);
    free(dram->writes.entries);
}

/* Writes are held back, then drained in a batch, because turning the bus round is costly. */
static bool should_write(const struct dram *dram)
{
    size_t count = dram->writes.count, limit = dram->writes.limit;
    if (!count || count > limit)
        return count != 0;
    size_t low = limit * WRITE_LOW_PERCENT / 100, high = limit * WRITE_HIGH_PERCENT / 100;
    if (dram->writing)
        return count + TURN_REQUESTS >= low && (!dram->reads.count || dram->turn_requests < TURN_REQUESTS);
    return dram->reads.count ? count > high && dram->turn_requests >= TURN_REQUESTS : count > low;
}

/* The choice is put off until there is just time to precharge and activate before the bus is free. */
static void set_next_cycle(struct dram *dram, uint64_t cycle)
{
    uint64_t lead = dram->rp_ticks + dram->rcd_ticks;
    uint64_t latest = (max_u64(dram->bus_tick, lead) - lead) / CYCLE_TICKS;
    dram->next_cycle = dram->reads.count || should_write(dram) ? max_u64(cycle, latest) : NEVER;
}

static bool is_being_written(const struct dram *dram, uint64_t line)
{
    for (size_t i = 0; i < dram->writes.count; i++)
        if (dram->writes.entries[i].line == line)
            return true;
    return false;
}

uint64_t dram_submit(struct dram *dram, struct request *request)
{
    bool write = request->root.kind == ACCESS_WRITEBACK;
    uint64_t above_column = request->line >> dram->column_bits;
    request->bank = (uint16_t)(above_column & ((1U << dram->bank_bits) - 1));
    request->level = LEVEL_DRAM;
    dram->counters.writes += write;
    dram->counters.reads += !write;
    if (!write && is_being_written(dram, request->line)) {
        request->acquire = request->service = request->start;
        return request->start + cycles_of(dram->controller_ticks);
    }
    struct dram_queue *queue = write ? &dram->writes : &dram->reads;
    if (queue->count < queue->limit)
        request->acquire = request->start;
    ARRAY_RESERVE(queue->entries, queue->capacity, queue->count + 1);
    queue->entries[queue->count++] =
        (struct dram_entry){request, request->line, above_column >> dram->bank_bits, request->bank};
    set_next_cycle(dram, request->start);
    return NEVER;
}

/* All ranks refresh together. Only the latest refresh matters after an idle time. */
static void refresh(struct dram *dram, uint64_t now)
{
    uint64_t due = now - now % dram->refi_ticks;
    uint64_t end = max_u64(due, dram->bus_tick) + dram->rfc_ticks;
    dram->refresh_tick = due + dram->refi_ticks;
    for (uint32_t i = 0; i < 1U << dram->bank_bits; i++)
        dram->banks[i] = (struct dram_bank){.activate_tick = end, .last_flow = MT_NULL};
}

static enum row_state row_state_of(const struct dram_bank *bank, const struct dram_entry *entry)
{
    return !bank->accesses ? ROW_CLOSED : bank->row == entry->row ? ROW_HIT : ROW_CONFLICT;
}

/* The earliest column command that the bank allows. A row is closed as soon as only other rows are wanted. */
static uint64_t bank_ready_tick(const struct dram *dram, const struct dram_entry *entry, uint64_t now)
{
    const struct dram_bank *bank = &dram->banks[entry->bank];
    switch (row_state_of(bank, entry)) {
    case ROW_HIT:
        return max_u64(now, bank->column_tick);
    case ROW_CLOSED:
        return max_u64(now, bank->activate_tick) + dram->rcd_ticks;
    default: {
        uint64_t precharge = max_u64(bank->precharge_tick, entry->request->acquire * CYCLE_TICKS);
        return max_u64(now, precharge + dram->rp_ticks) + dram->rcd_ticks;
    }
    }
}

/* The request that can use the bus first; among equals a row hit, and then the oldest. */
static size_t choose(const struct dram *dram, const struct dram_queue *queue, uint64_t now, uint64_t bus_tick)
{
    size_t best = 0, visible = min_u64(queue->count, queue->limit);
    uint64_t best_rank = UINT64_MAX, ideal = 2 * max_u64(now, bus_tick);
    for (size_t i = 0; i < visible && best_rank != ideal; i++) {
        const struct dram_entry *entry = &queue->entries[i];
        uint64_t rank = 2 * max_u64(bank_ready_tick(dram, entry, now), bus_tick) +
                        (row_state_of(&dram->banks[entry->bank], entry) != ROW_HIT);
        if (rank < best_rank) {
            best_rank = rank;
            best = i;
        }
    }
    return best;
}

static struct dram_entry remove_entry(struct dram_queue *queue, size_t index, uint64_t cycle)
{
    struct dram_entry entry = queue->entries[index];
    memmove(&queue->entries[index], &queue->entries[index + 1], (--queue->count - index) * sizeof entry);
    if (queue->count >= queue->limit)
        queue->entries[queue->limit - 1].request->acquire = cycle;
    return entry;
}

static void occupy(struct dram *dram, const struct dram_entry *entry, uint64_t ready_tick, uint64_t column_tick)
{
    struct dram_bank *bank = &dram->banks[entry->bank];
    if (row_state_of(bank, entry) != ROW_HIT)
        *bank = (struct dram_bank){.row = entry->row,
                                   .column_tick = ready_tick,
                                   .precharge_tick = ready_tick - dram->rcd_ticks + dram->ras_ticks};
    uint64_t data_end = column_tick + dram->cl_ticks + dram->burst_ticks;
    bank->precharge_tick =
        max_u64(bank->precharge_tick, dram->writing ? data_end + dram->wr_ticks : column_tick + dram->rtp_ticks);
    if (++bank->accesses == ROW_ACCESSES) { /* so that a stream of hits cannot starve the other rows */
        bank->accesses = 0;
        bank->activate_tick = bank->precharge_tick + dram->rp_ticks;
    }
    if (dram->writing)
        dram->read_tick = data_end + dram->wtr_ticks;
    dram->bus_tick = column_tick + dram->burst_ticks;
    dram->bus_flow = bank->last_flow = entry->request->links.flow;
}

static uint64_t unloaded_ticks(const struct dram *dram, enum row_state row_state)
{
    return (row_state == ROW_CONFLICT ? dram->rp_ticks : 0) + (row_state != ROW_HIT ? dram->rcd_ticks : 0) +
           dram->cl_ticks + dram->burst_ticks + dram->controller_ticks;
}

struct request *dram_schedule(struct dram *dram, uint64_t *end_cycle)
{
    uint64_t cycle = dram->next_cycle, now = cycle * CYCLE_TICKS;
    if (now >= dram->refresh_tick)
        refresh(dram, now);
    bool writing = should_write(dram);
    dram->turn_requests = writing == dram->writing ? dram->turn_requests + (dram->turn_requests < TURN_REQUESTS) : 1;
    dram->writing = writing;

    struct dram_queue *queue = writing ? &dram->writes : &dram->reads;
    uint64_t bus_tick = writing ? dram->bus_tick : max_u64(dram->bus_tick, dram->read_tick);
    struct dram_entry entry = remove_entry(queue, choose(dram, queue, now, bus_tick), cycle);
    uint64_t ready_tick = bank_ready_tick(dram, &entry, now), column_tick = max_u64(ready_tick, bus_tick);

    struct request *request = entry.request;
    request->row_state = (uint8_t)row_state_of(&dram->banks[entry.bank], &entry);
    *end_cycle = cycles_of(column_tick + unloaded_ticks(dram, ROW_HIT));
    request->service = *end_cycle - cycles_of(unloaded_ticks(dram, request->row_state));
    request->queue_wait = (uint32_t)(request->service - request->start);
    if (request->queue_wait) {
        bool bank_was_last =
            ready_tick > bus_tick && ready_tick > now + (request->row_state != ROW_HIT) * dram->rcd_ticks;
        request->links.blocker = bank_was_last ? dram->banks[entry.bank].last_flow : dram->bus_flow;
    }
    dram->counters.row_hits += request->row_state == ROW_HIT;
    dram->counters.row_conflicts += request->row_state == ROW_CONFLICT;
    dram->counters.queue_cycles += writing ? 0 : request->queue_wait;
    occupy(dram, &entry, ready_tick, column_tick);
    set_next_cycle(dram, cycle);
    return request;
}
