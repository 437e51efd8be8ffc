#include "sim/inorder/inorder.h"
#include "common/alloc.h"
#include "common/stopwatch.h"
#include "sim/inorder/observer.h"
#include "sim/source/oracle.h"
#include "sim/workload/bare.h"
#include "sim/workload/guest.h"
#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

static_assert((int)PORT_BYTES == (int)BARE_MEMORY_BYTES, "the cores and the oracle have the same memories");

enum { WATCHDOG_CYCLES = 100000 };

struct run {
    struct simulation *simulation;
    const struct inorder_config *config;
    struct port instructions, data;
    struct model *model;
    struct observer *observer;
    struct cycle cycle;
    uint64_t cycles, retired, last_attempt_cycle;
    bool trusted; /* no cycle has gone wrong */

    /* The core runs ahead of the oracle by a store in MEM and, when the run is cut short, by its last attempt. */
    struct early_store {
        struct port_pins pins;
        uint32_t former_word;
    } early[2];
    size_t early_count;
    uint8_t early_rd; /* that last attempt wrote it */
};

static bool mismatch(struct run *run, const char *what, uint64_t own, uint64_t expected)
{
    /* A core that has gone astray outranks the oracle's verdict. */
    outcome_overrule(&run->simulation->outcome, STATUS_MISMATCH,
                     "cycle %" PRIu64 ", after %" PRIu64 " instructions: %s is 0x%" PRIx64
                     ", and the oracle's is 0x%" PRIx64,
                     run->cycle.number, run->retired, what, own, expected);
    return run->trusted = false;
}

static bool agree(struct run *run, const char *what, uint64_t own, uint64_t expected)
{
    return own == expected || mismatch(run, what, own, expected);
}

static void note_store(struct run *run)
{
    const struct cycle *cycle = &run->cycle;
    if (!cycle->report.data.valid || !cycle->report.data.write_mask || cycle->data_wait)
        return;
    if (run->early_count < COUNT_OF(run->early))
        run->early[run->early_count++] =
            (struct early_store){cycle->report.data, run->data.words[port_index(cycle->report.data.address)]};
}

/* One cycle of the core and the memories. */
static bool clock_once(struct run *run)
{
    struct cycle *cycle = &run->cycle;
    const struct cycle_report *report = &cycle->report;
    cycle->number = run->cycles;
    if (!run->model->ops->cycle(run->model, &cycle->report, &run->simulation->outcome))
        return run->trusted = false;
    if (!observer_agrees(run->observer, report)) {
        outcome_set(&run->simulation->outcome, STATUS_MISMATCH,
                    "cycle %" PRIu64 ": the stages' valid bits do not follow from the cycle before", cycle->number);
        return run->trusted = false;
    }
    cycle->fetch_wait = report->fetch.valid && !port_ready(&run->instructions);
    cycle->data_wait = report->data.valid && !port_ready(&run->data);
    cycle->fetch_word = port_word(&run->instructions, report->fetch.address);
    cycle->data_word = port_word(&run->data, report->data.address);
    size_t older = run->early_count;
    note_store(run);
    bool retires_store =
        report->retire.valid && (inorder_core_traits[run->config->core].pipelined ? older : run->early_count);
    cycle->store = retires_store ? run->early[0].pins : (struct port_pins){0};
    uint64_t tick = ++run->cycles * run->config->period_ticks;
    port_edge(&run->instructions, &report->fetch, tick);
    port_edge(&run->data, &report->data, tick);
    return true;
}

/* Steps the oracle and compares. False when the run is over. */
static bool verify_attempt(struct run *run)
{
    const struct cycle *cycle = &run->cycle;
    struct guest *guest = run->simulation->source->guest;
    struct step step = {0};
    if (!agree(run, "the pc", cycle->report.retire.pc, guest->oracle.pc))
        return false;
    enum guest_state state = guest_step(guest, &step, &run->simulation->outcome);
    if (!agree(run, "the trap", cycle->report.retire.trap, state == GUEST_HALTED ? bare_ending(guest) : TRAP_NONE))
        return false;
    if (state == GUEST_HALTED)
        step = (struct step){0};
    bool same = agree(run, "the destination", cycle->report.retire.rd, step.rd) &&
                (!step.rd || agree(run, "the result", cycle->report.retire.value, (uint32_t)step.value)) &&
                agree(run, "the size stored", store_bytes(&cycle->store), step.store_bytes);
    if (same && step.store_bytes) {
        same = agree(run, "the address", cycle->store.address, step.address) &&
               agree(run, "the value stored", store_value(&cycle->store), step.store_value);
        run->early[0] = run->early[1];
        run->early_count--;
    }
    run->retired++;
    return same && state == GUEST_RUNNING;
}

static bool attempt(struct run *run)
{
    struct simulation *simulation = run->simulation;
    struct window *window = &simulation->window;
    const struct cycle_report *report = &run->cycle.report;
    bool measured = window_attempt(window, report->retire.pc, run->cycle.number);
    if (measured && window->attempts == 1 && simulation->tracer)
        simulation->source->ops->trace->begin(simulation->source, simulation->tracer,
                                              source_position(simulation->source));
    run->last_attempt_cycle = run->cycle.number;
    if (window->filled) {
        simulation_stop(simulation, STATUS_REGION);
    } else if (run->retired >= simulation->budget.instructions && !report->retire.trap) {
        window->attempts -= measured;
        run->cycle.refused = true;
        simulation_stop(simulation, STATUS_INSTRUCTION_LIMIT);
    } else {
        simulation->terminal_attempts += measured && report->retire.trap;
        return verify_attempt(run);
    }
    run->early_rd = report->retire.rd;
    return false;
}

static bool is_within_limits(struct run *run)
{
    struct simulation *simulation = run->simulation;
    if (run->cycles >= simulation->budget.cycles)
        simulation_stop(simulation, STATUS_CYCLE_LIMIT);
    else if (run->cycles - run->last_attempt_cycle > WATCHDOG_CYCLES)
        outcome_set(&simulation->outcome, STATUS_DEADLOCK,
                    "nothing has retired for %d cycles; the oracle waits at pc 0x%" PRIx64, WATCHDOG_CYCLES,
                    simulation->source->guest->oracle.pc);
    else if (run->cycles % TRACER_CHECK_CYCLES == 0 && simulation->tracer && mt_failed(simulation->tracer))
        simulation_stop(simulation, STATUS_IO_ERROR);
    else
        return true;
    return false;
}

static void run_cycles(struct run *run, json_t *cycle_trace)
{
    struct simulation *simulation = run->simulation;
    for (bool running = true; running && is_within_limits(run) && clock_once(run);) {
        running = !run->cycle.report.retire.valid || attempt(run);
        observer_cycle(run->observer, &run->cycle);
        if (cycle_trace)
            json_array_append_new(cycle_trace, cycle_to_json(&run->cycle));
        if (run->model->work.events > simulation->budget.events) {
            simulation_stop(simulation, STATUS_EVENT_LIMIT);
            running = false;
        }
    }
}

static bool verify_registers(struct run *run)
{
    const uint64_t *expected = run->simulation->source->guest->oracle.registers;
    uint32_t registers[32];
    bool same =
        agree(run, "the number of registers with unknown bits", !run->model->ops->registers(run->model, registers), 0);
    for (size_t i = 1; same && i < COUNT_OF(registers); i++)
        same = i == run->early_rd || agree(run, "a final register", registers[i], (uint32_t)expected[i]);
    return same;
}

static bool verify_memory(struct run *run)
{
    uint32_t *own = xmalloc(2 * PORT_BYTES), *expected = own + PORT_WORDS;
    memcpy(own, run->data.words, PORT_BYTES);
    for (size_t i = run->early_count; i-- > 0;)
        own[port_index(run->early[i].pins.address)] = run->early[i].former_word;
    space_read(run->simulation->source->guest->oracle.space, 0, expected, PORT_BYTES);
    size_t word = 0;
    while (word < PORT_WORDS && own[word] == expected[word])
        word++;
    if (word < PORT_WORDS) {
        char *what = xformat("the final word at 0x%zx", 4 * word);
        mismatch(run, what, own[word], expected[word]);
        free(what);
    }
    free(own);
    return word == PORT_WORDS;
}

static void report_run(struct run *run)
{
    struct simulation *simulation = run->simulation;
    const struct model_work *work = &run->model->work;
    window_finish(&simulation->window, run->cycles);
    simulation->whole_program_cycles = run->cycles;
    simulation->processed_events = work->events;
    simulation->evaluations = work->evaluations;
    simulation->wire_changes = work->wire_changes;
    simulation->max_queue_depth = work->max_queue_depth;
    double start = stopwatch_seconds();
    simulation->verified = run->trusted && verify_registers(run) && verify_memory(run);
    simulation->verification_seconds = stopwatch_seconds() - start;
}

/* Slots dispatched in a filled window are judged by how their instructions end, so the core runs on until they have. */
static void settle_window(struct run *run)
{
    const struct cycle_report *report = &run->cycle.report;
    while (run->trusted && !(report->retire.valid && report->retire.trap) && !observer_is_settled(run->observer) &&
           run->cycles - run->last_attempt_cycle <= WATCHDOG_CYCLES && clock_once(run))
        observer_cycle(run->observer, &run->cycle);
    run->simulation->verified &= run->trusted;
}

void inorder_run(struct simulation *simulation, const struct inorder_config *config, json_t *cycle_trace,
                 model_factory *factory, void *context)
{
    double start = stopwatch_seconds();
    const struct hart *oracle = &simulation->source->guest->oracle;
    struct run run = {.simulation = simulation, .config = config, .trusted = true};
    port_init(&run.instructions, config->instruction_memory);
    port_init(&run.data, config->data_memory);
    space_read_code(oracle->space, 0, run.instructions.words, PORT_BYTES);
    space_read(oracle->space, 0, run.data.words, PORT_BYTES);
    struct model_setup setup = {
        .config = config, .instructions = &run.instructions, .data = &run.data, .pc = (uint32_t)oracle->pc};
    for (size_t i = 0; i < COUNT_OF(setup.registers); i++)
        setup.registers[i] = (uint32_t)oracle->registers[i];
    run.model = factory(&setup, context);
    run.observer = observer_create(simulation, config);
    simulation->reset_seconds = stopwatch_seconds() - start;

    run_cycles(&run, cycle_trace);
    report_run(&run);
    if (simulation->window.filled)
        settle_window(&run);

    observer_finish(run.observer);
    run.model->ops->destroy(run.model);
    port_free(&run.instructions);
    port_free(&run.data);
}
