#include "sim/netlist/reference.h"

#include "common/alloc.h"
#include "sim/netlist/circuit.h"
#include "sim/netlist/core.h"
#include "sim/netlist/shell.h"
#include <inttypes.h>
#include <stdlib.h>

static const struct logic all_unknown = {.unknown = UINT32_MAX};

struct reference {
    struct model model;
    struct netlist *netlist;
    struct circuit *circuit;
    struct model_setup setup;
    bool in_reset;
    struct logic file[32];
    uint64_t cycle;
    const char *unknown_pin; /* the first that was active and unknown */
};

static struct logic drive_input(void *self, size_t pin, struct logic address)
{
    (void)address;
    const struct reference *r = self;
    return (struct logic){.value = pin == INPUT_RESET ? r->in_reset : r->setup.pc};
}

static struct logic read_file(void *self, size_t pin, struct logic address)
{
    (void)pin;
    const struct reference *r = self;
    return address.unknown ? all_unknown : r->file[address.value];
}

static void write_file(void *self, const struct logic *pins)
{
    struct reference *r = self;
    bool may_write = pins[FILE_WRITE].value || pins[FILE_WRITE].unknown;
    bool unsure = pins[FILE_WRITE].unknown || pins[FILE_RD].unknown;
    if (pins[FILE_RESET].value) {
        for (size_t i = 0; i < COUNT_OF(r->file); i++)
            r->file[i] = (struct logic){.value = r->setup.registers[i]};
    } else if (may_write && unsure) {
        for (size_t i = 0; i < COUNT_OF(r->file); i++)
            r->file[i] = all_unknown;
    } else if (may_write) {
        r->file[pins[FILE_RD].value] = pins[FILE_VALUE];
    }
}

static struct logic read_port(const struct port *port, size_t pin, struct logic address)
{
    if (pin == MEMORY_PIN_READY)
        return (struct logic){.value = port_ready(port)};
    /* A delayed memory promises nothing before it is ready, so a core that used its word then would show it. */
    if (address.unknown || !port_ready(port))
        return all_unknown;
    return (struct logic){.value = port_word(port, 4 * address.value)};
}

static struct logic read_instruction(void *self, size_t pin, struct logic address)
{
    return read_port(((const struct reference *)self)->setup.instructions, pin, address);
}

static struct logic read_data(void *self, size_t pin, struct logic address)
{
    return read_port(((const struct reference *)self)->setup.data, pin, address);
}

static const struct cell_behavior behaviors[] = {
    [SHELL_INPUTS] = {drive_input},
    [SHELL_REGISTER_FILE] = {read_file, write_file},
    [SHELL_INSTRUCTION_MEMORY] = {read_instruction},
    [SHELL_DATA_MEMORY] = {read_data},
};

static uint32_t known(struct reference *r, struct logic logic, uint32_t active_bits, const char *name)
{
    if (logic.unknown & active_bits && !r->unknown_pin)
        r->unknown_pin = name;
    return logic.value & active_bits;
}

static uint32_t output_bits(struct reference *r, enum output_pin output, uint32_t active_bits)
{
    const struct pin *pin = &r->netlist->cells[SHELL_OUTPUTS].pins[output];
    return active_bits ? known(r, circuit_read(r->circuit, &pin->bus), active_bits, pin->name) : 0;
}

static uint32_t output_if(struct reference *r, bool active, enum output_pin output)
{
    return output_bits(r, output, active ? UINT32_MAX : 0);
}

static uint32_t output(struct reference *r, enum output_pin output)
{
    return output_if(r, true, output);
}

static void report_ports(struct reference *r, struct cycle_report *report)
{
    struct port_pins *fetch = &report->fetch, *data = &report->data;
    fetch->valid = output(r, OUTPUT_FETCH_VALID);
    fetch->release = output(r, OUTPUT_FETCH_RELEASE);
    fetch->address = output_if(r, fetch->valid, OUTPUT_PC_IF);
    data->valid = output(r, OUTPUT_DATA_VALID);
    data->release = output(r, OUTPUT_DATA_RELEASE);
    data->address = output_if(r, data->valid, OUTPUT_DATA_ADDRESS);
    data->write_mask = (uint8_t)output(r, OUTPUT_WRITE_MASK);
    data->write_data = output_bits(r, OUTPUT_WRITE_DATA, port_lane_bits(data->write_mask));
}

static void report_before_edge(struct reference *r, struct cycle_report *report)
{
    *report = (struct cycle_report){0};
    uint32_t stages = output(r, OUTPUT_STAGES);
    for (enum stage stage = STAGE_IF; stage < STAGE_COUNT; stage++) {
        report->valid[stage] = stages >> stage & 1;
        report->pc[stage] = output_if(r, report->valid[stage], OUTPUT_PC_IF + stage);
    }
    report_ports(r, report);
    report->halt = output(r, OUTPUT_HALT);
    report->flush = output(r, OUTPUT_FLUSH);
    report->stall = output(r, OUTPUT_STALL);
    report->resolve = output(r, OUTPUT_RESOLVE);
    report->conditional = output(r, OUTPUT_CONDITIONAL);
    report->taken = output(r, OUTPUT_TAKEN);
    report->mispredict = output(r, OUTPUT_MISPREDICT);
    bool retires = report->retire.valid = output(r, OUTPUT_RETIRE_VALID);
    report->retire.pc = output_if(r, retires, OUTPUT_RETIRE_PC);
    report->retire.trap = (uint8_t)output_if(r, retires, OUTPUT_RETIRE_TRAP);
    report->retire.rd = (uint8_t)output_if(r, retires, OUTPUT_RETIRE_RD);
}

static bool reference_cycle(struct model *model, struct cycle_report *report, struct outcome *outcome)
{
    struct reference *r = (struct reference *)model;
    uint64_t cycle = r->cycle++;
    bool in_time = circuit_settle(r->circuit);
    const struct circuit_work *work = circuit_work(r->circuit);
    model->work = (struct model_work){work->events, work->evaluations, work->wire_changes, work->max_queue_depth};
    if (!in_time) {
        const struct violations *v = circuit_violations(r->circuit);
        outcome_set(outcome, STATUS_TIMING_VIOLATION,
                    "%" PRIu64 " setup, %" PRIu64 " hold and %" PRIu64 " pulse-width violations in cycle %" PRIu64
                    "; the first: %s",
                    v->setup, v->hold, v->pulse_width, cycle, v->first);
        return false;
    }
    report_before_edge(r, report);
    circuit_capture(r->circuit);
    report->retire.value = known(r, r->file[report->retire.rd], UINT32_MAX, "value of the register file");
    if (r->unknown_pin)
        outcome_set(outcome, STATUS_MISMATCH, "the active pin %s is unknown in cycle %" PRIu64, r->unknown_pin, cycle);
    return !r->unknown_pin;
}

static bool reference_registers(const struct model *model, uint32_t registers[32])
{
    const struct reference *r = (const struct reference *)model;
    uint32_t unknown = 0;
    for (size_t i = 0; i < COUNT_OF(r->file); i++) {
        registers[i] = r->file[i].value;
        unknown |= r->file[i].unknown;
    }
    return !unknown;
}

static void reference_destroy(struct model *model)
{
    struct reference *r = (struct reference *)model;
    circuit_destroy(r->circuit);
    netlist_destroy(r->netlist);
    free(r);
}

static const struct model_ops reference_ops = {reference_cycle, reference_registers, reference_destroy};

struct model *reference_create_from(struct netlist *netlist, const struct model_setup *setup)
{
    struct reference *r = xmalloc(sizeof *r);
    *r = (struct reference){.model.ops = &reference_ops, .netlist = netlist, .setup = *setup, .in_reset = true};
    for (size_t i = 0; i < COUNT_OF(r->file); i++)
        r->file[i] = all_unknown;
    r->circuit = circuit_create(netlist, setup->config->period_ticks);
    for (size_t cell = 0; cell < COUNT_OF(behaviors); cell++)
        circuit_attach(r->circuit, cell, &behaviors[cell], r);

    /* Reset is given all the time that it needs before its one edge, so its violations do not count. */
    circuit_settle(r->circuit);
    circuit_capture(r->circuit);
    *circuit_work(r->circuit) = (struct circuit_work){0};
    r->in_reset = false;
    return &r->model;
}

struct model *reference_create(const struct model_setup *setup)
{
    return reference_create_from(core_netlist(setup->config), setup);
}
