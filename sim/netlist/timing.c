#include "sim/netlist/timing.h"

#include "common/alloc.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum visit { UNVISITED, VISITING, STEADY /* it never changes */, TIMED };

struct arrival {
    enum visit visit;
    unsigned earliest, latest;
    net_id from; /* the input that gave `latest`, or NET_OPEN for the clock */
};

struct analysis {
    const struct netlist *netlist;
    struct timing *timing;
    struct arrival *arrivals; /* by net */
    net_id critical;
    unsigned required_ticks;
    char hold_endpoint[NAME_LIMIT];
};

static bool compute_arrival(struct analysis *a, net_id id);

static bool refuse_certificate(struct analysis *a, enum constraint why, net_id where)
{
    a->timing->limit = why;
    netlist_driver_name(a->netlist, where, a->timing->limited_at);
    return false;
}

static bool follow_inputs(struct analysis *a, net_id id, const net_id *inputs, unsigned count, struct contract delay,
                          struct arrival *out)
{
    for (unsigned i = 0; i < count; i++) {
        if (a->netlist->nets[inputs[i]].driver == DRIVER_NONE)
            return refuse_certificate(a, CONSTRAINT_OPEN_NET, id);
        if (!compute_arrival(a, inputs[i]))
            return false;
        const struct arrival *in = &a->arrivals[inputs[i]];
        if (in->visit == STEADY)
            continue;
        if (out->visit == STEADY || in->earliest + delay.earliest < out->earliest)
            out->earliest = in->earliest + delay.earliest;
        if (out->visit == STEADY || in->latest + delay.latest > out->latest) {
            out->latest = in->latest + delay.latest;
            out->from = inputs[i];
        }
        out->visit = TIMED;
    }
    return true;
}

static bool compute_arrival(struct analysis *a, net_id id)
{
    if (a->arrivals[id].visit != UNVISITED)
        return a->arrivals[id].visit != VISITING || refuse_certificate(a, CONSTRAINT_LOOP, id);
    a->arrivals[id].visit = VISITING;
    const struct net *net = &a->netlist->nets[id];
    struct arrival out = {.visit = STEADY};
    if (net->driver == DRIVER_GATE) {
        const struct gate *gate = &a->netlist->gates[net->index];
        struct contract delay = {.earliest = gate->delay_ticks, .latest = gate->delay_ticks};
        if (!follow_inputs(a, id, gate->in, gate_types[gate->kind].inputs, delay, &out))
            return false;
    } else if (net->driver == DRIVER_CELL) {
        const struct compact_cell *cell = &a->netlist->cells[net->index];
        const struct pin *address = cell_address_of(cell, net->pin);
        out = (struct arrival){TIMED, cell->contract->earliest, cell->contract->latest, NET_OPEN};
        if (address && !follow_inputs(a, id, address->bus.bit, address->bus.width, *cell->contract, &out))
            return false;
    }
    a->arrivals[id] = out;
    return true;
}

static bool check_capture(struct analysis *a, const struct compact_cell *cell, size_t pin, unsigned bit)
{
    struct timing *timing = a->timing;
    net_id id = cell->pins[pin].bus.bit[bit];
    if (a->netlist->nets[id].driver == DRIVER_NONE) {
        timing->limit = CONSTRAINT_OPEN_NET;
        netlist_pin_name(cell, pin, bit, timing->limited_at);
        return false;
    }
    if (!compute_arrival(a, id))
        return false;
    const struct arrival *arrival = &a->arrivals[id];
    if (cell->pins[pin].role != PIN_CAPTURE || arrival->visit == STEADY)
        return true;
    if (arrival->latest + cell->contract->setup + 1 > a->required_ticks) {
        a->required_ticks = arrival->latest + cell->contract->setup + 1;
        a->critical = id;
        timing->setup_ticks = cell->contract->setup;
        netlist_pin_name(cell, pin, bit, timing->endpoint);
    }
    int slack = (int)arrival->earliest - (int)(cell->contract->hold + 1);
    if (slack < timing->hold_slack_ticks) {
        timing->hold_slack_ticks = slack;
        netlist_pin_name(cell, pin, bit, a->hold_endpoint);
    }
    return true;
}

/* Finds the cell that needs the widest pulse, which limits the period unless something else does. */
static bool check_contracts(const struct netlist *n, struct timing *timing)
{
    for (const struct compact_cell *cell = n->cells; cell < n->cells + n->cell_count; cell++) {
        if (cell->contract && cell->contract->pulse_width <= timing->pulse_width_ticks)
            continue;
        snprintf(timing->limited_at, NAME_LIMIT, "%s", cell->name);
        if (!cell->contract) {
            timing->limit = CONSTRAINT_NO_CONTRACT;
            return false;
        }
        timing->pulse_width_ticks = cell->contract->pulse_width;
    }
    return true;
}

static bool check_captures(struct analysis *a)
{
    const struct compact_cell *cells = a->netlist->cells, *end = cells + a->netlist->cell_count;
    for (const struct compact_cell *cell = cells; cell < end; cell++)
        for (size_t pin = 0; pin < cell->pin_count; pin++)
            for (unsigned bit = 0; bit < cell->pins[pin].bus.width; bit++)
                if (!check_capture(a, cell, pin, bit))
                    return false;
    return true;
}

static void trace_path(struct analysis *a)
{
    struct timing *timing = a->timing;
    for (net_id id = a->critical; id != NET_OPEN; id = a->arrivals[id].from)
        timing->path_length++;
    timing->path = xcalloc(timing->path_length + 1, sizeof *timing->path);
    size_t step = timing->path_length;
    for (net_id id = a->critical; id != NET_OPEN; id = a->arrivals[id].from)
        timing->path[--step] = (struct timing_step){id, a->arrivals[id].latest};
}

static void conclude(struct analysis *a)
{
    struct timing *timing = a->timing;
    if (timing->hold_slack_ticks < 0) {
        timing->limit = CONSTRAINT_HOLD;
        snprintf(timing->limited_at, NAME_LIMIT, "%s", a->hold_endpoint);
    } else if (a->required_ticks < 2 * timing->pulse_width_ticks) {
        timing->limit = CONSTRAINT_PULSE_WIDTH;
        timing->safe_period_ticks = 2 * timing->pulse_width_ticks;
    } else {
        timing->limit = CONSTRAINT_SETUP;
        timing->safe_period_ticks = a->required_ticks + a->required_ticks % 2;
        snprintf(timing->limited_at, NAME_LIMIT, "%s", timing->endpoint);
    }
}

void timing_analyze(const struct netlist *n, struct timing *timing)
{
    struct timing found = {.hold_slack_ticks = INT_MAX};
    struct analysis a = {n, &found, xcalloc(n->net_count, sizeof *a.arrivals), .critical = NET_OPEN};
    if (check_contracts(n, &found) && check_captures(&a)) {
        trace_path(&a);
        conclude(&a);
        *timing = found;
    } else {
        *timing = (struct timing){.limit = found.limit};
        snprintf(timing->limited_at, NAME_LIMIT, "%s", found.limited_at);
    }
    free(a.arrivals);
}

void timing_release(struct timing *timing)
{
    free(timing->path);
    timing->path = NULL;
}
