#include "sim/netlist/circuit.h"

#include "common/alloc.h"
#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum logic_level { LOW, HIGH, UNKNOWN };
enum { LEVEL_BITS = 2, LEVEL_MASK = 3, INPUT_STATES = 1 << LEVEL_BITS * GATE_INPUT_LIMIT };

/* Whatever must be evaluated when a net changes: a gate, or after the gates, an output pin of a cell. */
struct element {
    net_id out;
    uint8_t inputs; /* their levels, LEVEL_BITS each */
    uint8_t kind, delay_ticks;
    uint8_t projected; /* the output once its pending events are done */
};

struct cell_output {
    size_t cell, pin;
    struct logic projected;
};

struct cell_state {
    const struct cell_behavior *behavior;
    void *self;
    struct logic stored; /* by a register */
};

/* The events of one tick, each `net << LEVEL_BITS | level`. A net has one driver with one delay, so it appears once. */
struct bucket {
    uint32_t *events;
    size_t count;
};

struct circuit {
    const struct netlist *netlist;
    uint64_t period_ticks;
    uint8_t tables[GATE_KIND_COUNT][INPUT_STATES];

    uint8_t *levels;
    uint64_t *changed_at;
    uint32_t *fanout_start, *fanout; /* by net; `element << LEVEL_BITS | input` */
    struct element *elements;
    struct cell_output *outputs;
    size_t output_count;
    struct cell_state *cells;

    struct bucket *wheel;
    size_t wheel_mask, pending;
    uint32_t *dirty;
    size_t dirty_count;
    bool *is_dirty;
    uint64_t now, edge_at;
    uint64_t horizon_ticks;    /* only a loop can switch for longer */
    struct contract strictest; /* the longest setup and hold of any cell, and the longest delay of a cell or gate */

    struct circuit_work work;
    struct violations violations;
};

/* The output is known when every way to fill in the unknown inputs gives the same one. */
static uint8_t evaluate_state(unsigned truth, unsigned state)
{
    unsigned high = 0, known = 0, seen = 0;
    for (unsigned i = 0; i < GATE_INPUT_LIMIT; i++) {
        unsigned level = state >> LEVEL_BITS * i & LEVEL_MASK;
        high |= (unsigned)(level == HIGH) << i;
        known |= (unsigned)(level < UNKNOWN) << i;
    }
    for (unsigned row = 0; row < 1 << GATE_INPUT_LIMIT; row++)
        if ((row & known) == high)
            seen |= 1u << (truth >> row & 1);
    return seen == 1 << LOW ? LOW : seen == 1 << HIGH ? HIGH : UNKNOWN;
}

static void list_outputs(struct circuit *c)
{
    const struct netlist *n = c->netlist;
    struct contract *most = &c->strictest;
    size_t capacity = 0;
    for (size_t i = 0; i < n->cell_count; i++) {
        const struct contract *contract = n->cells[i].contract;
        assert(contract && contract->latest);
        most->setup = contract->setup > most->setup ? contract->setup : most->setup;
        most->hold = contract->hold > most->hold ? contract->hold : most->hold;
        most->latest = contract->latest > most->latest ? contract->latest : most->latest;
        c->cells[i].stored.unknown = UINT32_MAX;
        for (size_t pin = 0; pin < n->cells[i].pin_count; pin++) {
            if (n->cells[i].pins[pin].role != PIN_OUTPUT)
                continue;
            ARRAY_RESERVE(c->outputs, capacity, c->output_count + 1);
            c->outputs[c->output_count++] = (struct cell_output){i, pin, {.unknown = UINT32_MAX}};
            c->horizon_ticks += contract->latest;
        }
    }
}

static unsigned element_inputs(const struct circuit *c, size_t element, const net_id **nets)
{
    const struct netlist *n = c->netlist;
    if (element < n->gate_count) {
        *nets = n->gates[element].in;
        return gate_types[n->gates[element].kind].inputs;
    }
    const struct cell_output *output = &c->outputs[element - n->gate_count];
    const struct pin *address = cell_address_of(&n->cells[output->cell], output->pin);
    *nets = address ? address->bus.bit : NULL;
    return address ? address->bus.width : 0;
}

static void connect_fanout(struct circuit *c, size_t element_count)
{
    size_t net_count = c->netlist->net_count;
    const net_id *nets;
    c->fanout_start = xcalloc(net_count + 1, sizeof *c->fanout_start);
    for (size_t e = 0; e < element_count; e++)
        for (unsigned i = element_inputs(c, e, &nets); i--;)
            c->fanout_start[nets[i]]++;
    for (size_t i = 1; i <= net_count; i++)
        c->fanout_start[i] += c->fanout_start[i - 1];
    c->fanout = xcalloc(c->fanout_start[net_count] + 1, sizeof *c->fanout);
    for (size_t e = 0; e < element_count; e++)
        for (unsigned i = element_inputs(c, e, &nets); i--;) {
            unsigned input = i % GATE_INPUT_LIMIT; /* a cell reads its address afresh, and ignores this */
            c->fanout[--c->fanout_start[nets[i]]] = (uint32_t)e << LEVEL_BITS | input;
            c->elements[e].inputs |= (uint8_t)(c->levels[nets[i]] << LEVEL_BITS * input);
        }
}

static void mark_dirty(struct circuit *c, size_t element)
{
    if (!c->is_dirty[element])
        c->dirty[c->dirty_count++] = (uint32_t)element;
    c->is_dirty[element] = true;
}

static void load_gates(struct circuit *c)
{
    for (unsigned kind = 0; kind < GATE_KIND_COUNT; kind++)
        for (unsigned state = 0; state < INPUT_STATES; state++)
            c->tables[kind][state] = evaluate_state(gate_truth_table(kind), state);
    for (size_t i = 0; i < c->netlist->gate_count; i++) {
        const struct gate *gate = &c->netlist->gates[i];
        assert(gate->delay_ticks);
        c->elements[i] = (struct element){gate->out, 0, gate->kind, gate->delay_ticks, UNKNOWN};
        c->horizon_ticks += gate->delay_ticks;
        if (gate->delay_ticks > c->strictest.latest)
            c->strictest.latest = gate->delay_ticks;
        mark_dirty(c, i);
    }
}

struct circuit *circuit_create(const struct netlist *n, uint64_t period_ticks)
{
    struct circuit *c = xcalloc(1, sizeof *c);
    c->netlist = n;
    c->period_ticks = period_ticks;
    c->cells = xcalloc(n->cell_count + 1, sizeof *c->cells);
    list_outputs(c);
    size_t element_count = n->gate_count + c->output_count;
    c->elements = xcalloc(element_count + 1, sizeof *c->elements);
    c->dirty = xcalloc(element_count + 1, sizeof *c->dirty);
    c->is_dirty = xcalloc(element_count + 1, sizeof *c->is_dirty);
    c->changed_at = xcalloc(n->net_count, sizeof *c->changed_at);
    c->levels = memset(xmalloc(n->net_count), UNKNOWN, n->net_count);
    c->levels[NET_LOW] = LOW;
    c->levels[NET_HIGH] = HIGH;
    load_gates(c);
    connect_fanout(c, element_count);
    while (c->wheel_mask < c->strictest.latest)
        c->wheel_mask = 2 * c->wheel_mask + 1;
    c->wheel = xcalloc(c->wheel_mask + 1, sizeof *c->wheel);
    for (size_t i = 0; i <= c->wheel_mask; i++)
        c->wheel[i].events = xmalloc(n->net_count * sizeof(uint32_t));
    return c;
}

void circuit_destroy(struct circuit *c)
{
    if (!c)
        return;
    for (size_t i = 0; i <= c->wheel_mask; i++)
        free(c->wheel[i].events);
    void *blocks[] = {c->levels, c->changed_at, c->fanout_start, c->fanout, c->elements, c->outputs, c->cells,
                      c->wheel,  c->dirty,      c->is_dirty,     c};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
}

void circuit_attach(struct circuit *c, size_t cell, const struct cell_behavior *behavior, void *self)
{
    c->cells[cell].behavior = behavior;
    c->cells[cell].self = self;
}

struct logic circuit_read(const struct circuit *c, const struct bus *bus)
{
    struct logic out = {0};
    for (unsigned i = 0; i < bus->width; i++) {
        uint32_t level = c->levels[bus->bit[i]];
        out.value |= (level & HIGH) << i;
        out.unknown |= level >> 1 << i;
    }
    return out;
}

static void evaluate_output(struct circuit *c, struct cell_output *output)
{
    const struct compact_cell *cell = &c->netlist->cells[output->cell];
    const struct cell_state *state = &c->cells[output->cell];
    struct logic next = state->stored;
    if (state->behavior && state->behavior->output) {
        const struct pin *address = cell_address_of(cell, output->pin);
        next = state->behavior->output(state->self, output->pin,
                                       address ? circuit_read(c, &address->bus) : (struct logic){0});
    }
    next.value &= ~next.unknown;
    const struct bus *bus = &cell->pins[output->pin].bus;
    struct bucket *bucket = &c->wheel[(c->now + cell->contract->latest) & c->wheel_mask];
    uint32_t changed = (next.value ^ output->projected.value) | (next.unknown ^ output->projected.unknown);
    for (changed &= UINT32_MAX >> (BUS_WIDTH_LIMIT - bus->width); changed; changed &= changed - 1) {
        int i = __builtin_ctz(changed);
        uint32_t level = next.unknown >> i & 1 ? UNKNOWN : next.value >> i & 1;
        bucket->events[bucket->count++] = bus->bit[i] << LEVEL_BITS | level;
        c->pending++;
    }
    output->projected = next;
}

/* Here and in apply_events, an entry is always written and only sometimes kept, since the choice is unpredictable. */
static void evaluate_dirty(struct circuit *c)
{
    const size_t gate_count = c->netlist->gate_count, count = c->dirty_count, mask = c->wheel_mask, now = c->now;
    struct element *elements = c->elements;
    struct bucket *wheel = c->wheel;
    const uint32_t *dirty = c->dirty;
    bool *is_dirty = c->is_dirty;
    size_t scheduled = 0;
    for (size_t i = 0; i < count; i++) {
        size_t index = dirty[i];
        is_dirty[index] = false;
        if (index >= gate_count) {
            evaluate_output(c, &c->outputs[index - gate_count]);
            continue;
        }
        struct element gate = elements[index];
        uint8_t level = c->tables[gate.kind][gate.inputs];
        struct bucket *bucket = &wheel[(now + gate.delay_ticks) & mask];
        bucket->events[bucket->count] = gate.out << LEVEL_BITS | level;
        bucket->count += level != gate.projected;
        scheduled += level != gate.projected;
        elements[index].projected = level;
    }
    c->dirty_count = 0;
    c->pending += scheduled;
    c->work.evaluations += count;
    if (c->pending > c->work.max_queue_depth)
        c->work.max_queue_depth = c->pending;
}

static void apply_events(struct circuit *c)
{
    struct bucket *bucket = &c->wheel[c->now & c->wheel_mask];
    const uint32_t *events = bucket->events, *start = c->fanout_start, *fanout = c->fanout;
    const size_t count = bucket->count;
    struct element *elements = c->elements;
    uint32_t *dirty = c->dirty;
    bool *is_dirty = c->is_dirty;
    size_t dirty_count = 0;
    for (size_t i = 0; i < count; i++) {
        net_id net = events[i] >> LEVEL_BITS;
        unsigned level = events[i] & LEVEL_MASK, flip = level ^ c->levels[net];
        c->levels[net] = (uint8_t)level;
        c->changed_at[net] = c->now;
        for (size_t k = start[net], end = start[net + 1]; k < end; k++) {
            uint32_t element = fanout[k] >> LEVEL_BITS;
            elements[element].inputs ^= (uint8_t)(flip << LEVEL_BITS * (fanout[k] & LEVEL_MASK));
            dirty[dirty_count] = element;
            dirty_count += !is_dirty[element];
            is_dirty[element] = true;
        }
    }
    c->dirty_count = dirty_count;
    c->pending -= count;
    c->work.wire_changes += count;
    bucket->count = 0;
}

/* `count` is one of the circuit's counts of violations. */
__attribute__((format(printf, 3, 4))) static void violate(struct circuit *c, uint64_t *count, const char *format, ...)
{
    ++*count;
    if (c->violations.first[0])
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(c->violations.first, sizeof c->violations.first, format, arguments);
    va_end(arguments);
}

enum capture_window { AFTER_EDGE, BEFORE_EDGE };

static void check_capture(struct circuit *c, const struct compact_cell *cell, size_t pin, unsigned bit,
                          enum capture_window window)
{
    uint64_t changed_at = c->changed_at[cell->pins[pin].bus.bit[bit]];
    if (changed_at <= c->edge_at)
        return;
    uint64_t tick = changed_at - c->edge_at;
    const struct contract *contract = cell->contract;
    if (window == AFTER_EDGE ? changed_at != c->now || tick > contract->hold : tick + contract->setup < c->period_ticks)
        return;
    char name[NAME_LIMIT];
    netlist_pin_name(cell, pin, bit, name);
    if (window == AFTER_EDGE)
        violate(c, &c->violations.hold, "%s changes at tick %" PRIu64 ", within its hold time of %u", name, tick,
                contract->hold);
    else
        violate(c, &c->violations.setup, "%s changes at tick %" PRIu64 " of %" PRIu64 ", and its setup time is %u",
                name, tick, c->period_ticks, contract->setup);
}

static void check_captures(struct circuit *c, enum capture_window window)
{
    for (const struct compact_cell *cell = c->netlist->cells; cell < c->netlist->cells + c->netlist->cell_count; cell++)
        for (size_t pin = 0; pin < cell->pin_count; pin++)
            for (unsigned bit = 0; cell->pins[pin].role == PIN_CAPTURE && bit < cell->pins[pin].bus.width; bit++)
                check_capture(c, cell, pin, bit, window);
}

static void check_pulse_widths(struct circuit *c)
{
    for (const struct compact_cell *cell = c->netlist->cells; cell < c->netlist->cells + c->netlist->cell_count; cell++)
        if (c->period_ticks / 2 < cell->contract->pulse_width)
            violate(c, &c->violations.pulse_width, "%s needs clock pulses of %u ticks, not %" PRIu64, cell->name,
                    cell->contract->pulse_width, c->period_ticks / 2);
}

bool circuit_settle(struct circuit *c)
{
    c->violations = (struct violations){0};
    c->edge_at = c->now;
    uint64_t changes_before = c->work.wire_changes;
    for (size_t i = 0; i < c->output_count; i++)
        mark_dirty(c, c->netlist->gate_count + i);
    evaluate_dirty(c);
    while (c->pending && c->now - c->edge_at <= c->horizon_ticks) {
        c->now++;
        apply_events(c);
        if (c->now - c->edge_at <= c->strictest.hold)
            check_captures(c, AFTER_EDGE);
        evaluate_dirty(c);
    }
    c->work.events += c->work.wire_changes - changes_before + c->netlist->cell_count; /* each cell sees the clock */
    uint64_t ticks = c->now - c->edge_at;
    if (ticks + c->strictest.setup >= c->period_ticks)
        check_captures(c, BEFORE_EDGE);
    /* A change that outlives its period would race the next period's changes, and could reach a capture with them. */
    if (!c->violations.setup && (c->pending || ticks >= c->period_ticks))
        violate(c, &c->violations.setup, "gates still switch at tick %" PRIu64 " of %" PRIu64, ticks, c->period_ticks);
    check_pulse_widths(c);
    return !c->violations.first[0];
}

void circuit_capture(struct circuit *c)
{
    for (size_t i = 0; i < c->netlist->cell_count; i++) {
        const struct compact_cell *cell = &c->netlist->cells[i];
        struct cell_state *state = &c->cells[i];
        if (cell->kind == CELL_REGISTER) {
            state->stored = circuit_read(c, &cell->pins[REGISTER_D].bus);
        } else if (state->behavior && state->behavior->edge) {
            struct logic pins[CELL_PIN_LIMIT];
            for (size_t pin = 0; pin < cell->pin_count; pin++)
                pins[pin] = circuit_read(c, &cell->pins[pin].bus);
            state->behavior->edge(state->self, pins);
        }
    }
}

struct circuit_work *circuit_work(struct circuit *c)
{
    return &c->work;
}

const struct violations *circuit_violations(const struct circuit *c)
{
    return &c->violations;
}
