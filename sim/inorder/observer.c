#include "sim/inorder/observer.h"
#include "common/alloc.h"
#include "sim/inorder/in_flight.h"
#include "sim/inorder/observations.h"
#include "sim/source/oracle.h"
#include <stdlib.h>

enum { VICTIMS = 2, ENTRIES = 8 }; /* more entries than the stages and a flush's victims together */

struct observer {
    struct simulation *simulation;
    const struct window *window;
    struct inorder_config config;
    struct inorder_core_traits traits;
    struct observations counts;
    uint64_t now;

    struct in_flight entries[ENTRIES];     /* by seq */
    struct in_flight *stages[STAGE_COUNT]; /* null for a bubble; IF's instruction has no entry until it leaves */
    uint64_t next_seq, last_issue;
    uint64_t writers[32]; /* the youngest instruction past EX that writes each register */
    struct stage_input fetch_input;
    uint64_t fetch_wait;

    /* A flush or a halt is dated the cycle after its source leaves EX. Its victims wait here until then. */
    struct in_flight *dropper, *victims[VICTIMS];

    bool recovering;
    struct stall_record empty; /* what the next dispatch slot is blamed on, should it stay empty */

    bool tracing;
    uint64_t tail_seq; /* the first instruction that is fetched after the window */
    struct core_trace trace;
    struct stall_record run; /* empty slots in a row with one reason, from `run_cycle`, that are not yet traced */
    uint64_t run_cycle;
};

struct observer *observer_create(struct simulation *simulation, const struct inorder_config *config)
{
    struct observer *observer = xmalloc(sizeof *observer);
    *observer = (struct observer){.simulation = simulation,
                                  .window = &simulation->window,
                                  .config = *config,
                                  .traits = inorder_core_traits[config->core],
                                  .last_issue = MT_NULL - 1,
                                  .fetch_input = {BOUND_PIPELINE, MT_NULL},
                                  .empty = {.pc = simulation->source->guest->oracle.pc, .reason = STALL_BANDWIDTH},
                                  .tail_seq = MT_NULL};
    memset(observer->writers, 0xff, sizeof observer->writers);
    if (simulation->tracer)
        core_trace_init(&observer->trace, simulation->tracer);
    return observer;
}

static bool is_traced(const struct observer *observer, const struct in_flight *entry)
{
    return observer->tracing && entry->seq < observer->tail_seq;
}

static void follow_window(struct observer *observer)
{
    if (observer->now == observer->window->start_cycle && observer->simulation->tracer)
        observer->tracing = true;
    if (observer->now == observer->window->end_cycle)
        observer->tail_seq = observer->next_seq;
}

static struct in_flight *begin_instruction(struct observer *observer, uint32_t pc)
{
    struct in_flight *entry = &observer->entries[observer->next_seq % ENTRIES];
    *entry = (struct in_flight){.insn = *space_fetch(observer->simulation->source->guest->oracle.space, pc),
                                .pc = pc,
                                .seq = observer->next_seq++,
                                .fetch = observer->now,
                                .dispatch = MT_NULL,
                                .issue = MT_NULL,
                                .writeback = MT_NULL,
                                .fetch_wait = observer->fetch_wait,
                                .producers = {MT_NULL, MT_NULL},
                                .fetch_input = observer->fetch_input,
                                .issue_input = {BOUND_PIPELINE, MT_NULL}};
    observer->fetch_input = (struct stage_input){BOUND_WIDTH, MT_NULL};
    observer->fetch_wait = 0;
    return entry;
}

static void squash(struct observer *observer, const struct in_flight *entry, const struct in_flight *source)
{
    if (!entry)
        return;
    observer->simulation->slots[TOPDOWN_BAD_SPECULATION] += window_holds(observer->window, entry->dispatch);
    if (!is_traced(observer, entry))
        return;
    struct insn_record record;
    in_flight_to_record(entry, &observer->config, &record);
    record.edge = !window_holds(observer->window, observer->now);
    record.squash_cause = source ? source->mispredict : SQUASH_UNKNOWN;
    record.squash_source = source ? source->seq : MT_NULL;
    if (record.writeback > observer->now)
        record.writeback = MT_NULL;
    core_trace_squash(&observer->trace, observer->now, &record);
}

static void drop_victims(struct observer *observer)
{
    const struct in_flight *source = observer->dropper->mispredict ? observer->dropper : NULL;
    if (source && is_traced(observer, source))
        core_trace_flush(&observer->trace, observer->now,
                         &(struct flush_record){source->seq, source->pc, source->mispredict, source->seq + 1,
                                                observer->next_seq - 1});
    for (size_t i = 0; i < VICTIMS; i++) {
        squash(observer, observer->victims[i], source);
        observer->victims[i] = NULL;
    }
    observer->dropper = NULL;
}

static void retire(struct observer *observer, const struct in_flight *entry, const struct cycle *cycle)
{
    if (cycle->report.retire.trap || cycle->refused) {
        squash(observer, entry, NULL);
        return;
    }
    bool measured = window_holds(observer->window, observer->now);
    observer->simulation->slots[TOPDOWN_RETIRING] += window_holds(observer->window, entry->dispatch);
    if (measured)
        observations_count_retired(&observer->counts, &entry->insn, observer->traits.predicts && entry->mispredict);
    if (!is_traced(observer, entry))
        return;
    struct insn_record record;
    in_flight_to_record(entry, &observer->config, &record);
    record.edge = !measured;
    core_trace_retire(&observer->trace, observer->now, &record);
}

static void end_run_of_stalls(struct observer *observer)
{
    if (observer->run.cycles)
        core_trace_stall(&observer->trace, observer->run_cycle, &observer->run);
    observer->run.cycles = 0;
}

/* An instruction takes the dispatch slot of its first cycle in ID. */
static void account_slot(struct observer *observer)
{
    struct in_flight *id = observer->stages[STAGE_ID];
    if (id && id->dispatch == MT_NULL) {
        id->dispatch = observer->now;
        observer->recovering = false;
        return;
    }
    if (!window_holds(observer->window, observer->now))
        return;
    observer->simulation->slots[stall_topdown((enum stall)observer->empty.reason)]++;
    if (!observer->tracing)
        return;
    struct stall_record *run = &observer->run;
    if (!run->cycles || run->reason != observer->empty.reason || run->seq != observer->empty.seq ||
        observer->run_cycle + run->cycles != observer->now) {
        end_run_of_stalls(observer);
        *run = observer->empty;
        observer->run_cycle = observer->now;
    }
    run->slots = ++run->cycles;
}

/* While the core recovers from a flush, that stays the reason. */
static void blame(struct observer *observer, uint64_t seq, uint32_t pc, enum stall reason)
{
    if (!observer->recovering)
        observer->empty = (struct stall_record){.seq = seq, .pc = pc, .reason = reason};
}

static bool feeds(const struct in_flight *producer, const struct in_flight *consumer)
{
    uint8_t rd = producer ? producer->insn.rd : 0;
    return rd && (rd == consumer->insn.rs1 || rd == consumer->insn.rs2);
}

/* IF could not pass its instruction on: either the word has not come, or `input` keeps ID full. */
static void hold_fetch(struct observer *observer, const struct cycle *cycle, struct stage_input input)
{
    if (cycle->fetch_wait) {
        observer->fetch_wait++;
        if (observer->fetch_input.bound == BOUND_WIDTH)
            observer->fetch_input.bound = BOUND_ICACHE;
    } else {
        observer->fetch_wait = 0;
        observer->fetch_input = input;
    }
}

static void wait_for_data(struct observer *observer, const struct cycle *cycle)
{
    struct in_flight *access = observer->stages[STAGE_MEM];
    access->waited = true;
    for (int stage = STAGE_ID; stage <= STAGE_EX; stage++) {
        struct in_flight *held = observer->stages[stage];
        if (held)
            held->issue_input =
                (struct stage_input){feeds(access, held) ? BOUND_REGISTER : BOUND_MEMORY_ORDER, access->seq};
    }
    hold_fetch(observer, cycle, (struct stage_input){BOUND_REGISTER, access->seq});
    blame(observer, access->seq, access->pc,
          access->insn.unit == UNIT_STORE               ? STALL_STORE
          : data_level(&observer->config) == LEVEL_DRAM ? STALL_DRAM
                                                        : STALL_L1D);
}

static void wait_for_operand(struct observer *observer, const struct cycle *cycle)
{
    struct in_flight *consumer = observer->stages[STAGE_ID];
    int stage = STAGE_EX;
    while (stage < STAGE_WB && !feeds(observer->stages[stage], consumer))
        stage++;
    const struct in_flight *producer = observer->stages[stage];
    if (!producer)
        return;
    consumer->issue_input = (struct stage_input){BOUND_REGISTER, producer->seq};
    /* IF moves again before a forwarded result is written back, so there it follows the producer's issue. */
    hold_fetch(observer, cycle, (struct stage_input){stage == STAGE_EX ? BOUND_IQ : BOUND_REGISTER, producer->seq});
    blame(observer, producer->seq, producer->pc, producer->insn.unit == UNIT_LOAD ? STALL_L1D : STALL_IQ);
}

static void issue(struct observer *observer, struct in_flight *entry, uint64_t latency)
{
    const struct insn *insn = &entry->insn;
    entry->issue = observer->now;
    entry->writeback = observer->now + latency;
    if (observer->last_issue + 1 == observer->now)
        entry->issue_input = (struct stage_input){BOUND_WIDTH, MT_NULL};
    observer->last_issue = observer->now;
    entry->producers[0] = observer->writers[insn->rs1];
    entry->producers[1] = observer->writers[insn->rs2];
    if (insn->rd)
        observer->writers[insn->rd] = entry->seq;
}

static void drop_younger(struct observer *observer, const struct cycle *cycle)
{
    struct in_flight *source = observer->dropper = observer->stages[STAGE_EX];
    observer->victims[0] = observer->stages[STAGE_ID];
    observer->victims[1] = cycle->fetch_wait ? NULL : begin_instruction(observer, cycle->report.pc[STAGE_IF]);
    observer->stages[STAGE_ID] = NULL;
    source->mispredict = cycle->report.flush ? squash_cause_of_control[source->insn.control] : SQUASH_NONE;
    observer->fetch_input = (struct stage_input){BOUND_MISPREDICT, source->seq};
    observer->fetch_wait = 0;
    blame(observer, source->seq, source->pc,
          cycle->report.flush ? stall_of_recovery(source->mispredict) : STALL_SERIALIZE);
    observer->recovering = true;
}

/* Follows an edge at which MEM does not wait. */
static void advance(struct observer *observer, const struct cycle *cycle)
{
    const struct cycle_report *report = &cycle->report;
    struct in_flight **stages = observer->stages, *ex = stages[STAGE_EX], *mem = stages[STAGE_MEM];
    if (stages[STAGE_WB])
        retire(observer, stages[STAGE_WB], cycle);
    if (mem)
        mem->data_address = report->data.address;
    if (mem && mem->waited)
        mem->writeback = observer->now;
    if (ex)
        issue(observer, ex, !observer->traits.forwards || ex->insn.unit == UNIT_LOAD ? 2 : 1);
    if (ex && (report->halt || report->flush))
        drop_younger(observer, cycle);
    else if (report->stall)
        wait_for_operand(observer, cycle);
    stages[STAGE_WB] = mem;
    stages[STAGE_MEM] = ex;
    stages[STAGE_EX] = report->stall ? NULL : stages[STAGE_ID];
    if (report->stall || observer->dropper || !report->valid[STAGE_IF])
        return;
    stages[STAGE_ID] = cycle->fetch_wait ? NULL : begin_instruction(observer, report->pc[STAGE_IF]);
    if (cycle->fetch_wait) {
        hold_fetch(observer, cycle, observer->fetch_input);
        blame(observer, observer->next_seq, report->pc[STAGE_IF], STALL_ICACHE);
    }
}

bool observer_agrees(const struct observer *observer, const struct cycle_report *report)
{
    bool agrees = true;
    for (int stage = STAGE_ID; stage < STAGE_COUNT; stage++)
        agrees &= report->valid[stage] == (observer->stages[stage] != NULL);
    if (!observer->traits.pipelined)
        return agrees && report->retire.valid;
    return agrees && (report->valid[STAGE_EX] || !(report->halt || report->flush)) &&
           (report->valid[STAGE_ID] || !report->stall) && (report->valid[STAGE_MEM] || !report->data.valid);
}

void observer_cycle(struct observer *observer, const struct cycle *cycle)
{
    observer->now = cycle->number;
    follow_window(observer);
    if (window_holds(observer->window, observer->now))
        observations_count_cycle(&observer->counts, cycle);
    if (!observer->traits.pipelined) {
        struct in_flight *entry = begin_instruction(observer, cycle->report.retire.pc);
        entry->dispatch = observer->now;
        entry->data_address = cycle->report.data.address;
        issue(observer, entry, 0);
        retire(observer, entry, cycle);
        return;
    }
    if (observer->dropper)
        drop_victims(observer);
    account_slot(observer);
    if (cycle->data_wait)
        wait_for_data(observer, cycle);
    else
        advance(observer, cycle);
}

bool observer_is_settled(const struct observer *observer)
{
    for (int stage = STAGE_ID; stage < STAGE_COUNT; stage++)
        if (observer->stages[stage] && observer->stages[stage]->seq < observer->tail_seq)
            return false;
    return true;
}

void observer_finish(struct observer *observer)
{
    if (observer->dropper)
        drop_victims(observer);
    for (int stage = STAGE_WB; stage > STAGE_IF; stage--)
        squash(observer, observer->stages[stage], NULL);
    end_run_of_stalls(observer);
    observations_report(&observer->counts, observer->simulation->observations);
    free(observer);
}
