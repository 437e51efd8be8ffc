#include "tests/sim/netlist/rig.h"

void rig_begin(struct rig *rig)
{
    *rig = (struct rig){.n = netlist_create("rig")};
    netlist_component(rig->n, "test", "gates");
    size_t inputs = netlist_cell(rig->n, CELL_BOUNDARY, "inputs", &flip_flop_contract);
    rig->a = netlist_output_pin(rig->n, inputs, "a", 32);
    rig->b = netlist_output_pin(rig->n, inputs, "b", 32);
}

void rig_capture(struct rig *rig, struct bus bus)
{
    netlist_connect(rig->n, netlist_register(rig->n, "out", bus.width), bus);
}

static struct logic drive(void *self, size_t pin, struct logic address)
{
    (void)address;
    return ((struct rig *)self)->inputs[pin];
}

void rig_start(struct rig *rig, uint64_t period_ticks)
{
    static const struct cell_behavior behavior = {drive, NULL};
    netlist_finish(rig->n);
    circuit_destroy(rig->circuit);
    rig->circuit = circuit_create(rig->n, period_ticks);
    circuit_attach(rig->circuit, 0, &behavior, rig);
}

bool rig_apply(struct rig *rig, uint32_t a, uint32_t b)
{
    rig->inputs[0].value = a;
    rig->inputs[1].value = b;
    return circuit_settle(rig->circuit);
}

void rig_end(struct rig *rig)
{
    circuit_destroy(rig->circuit);
    netlist_destroy(rig->n);
}
