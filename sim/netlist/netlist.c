#include "sim/netlist/netlist.h"

#include "common/alloc.h"
#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define GATE_TYPE(constant, name, inputs, delay, function) [constant] = {name, #function, inputs, delay},
const struct gate_type gate_types[GATE_KIND_COUNT] = {GATE_TYPES(GATE_TYPE)};

const struct contract flip_flop_contract = {.setup = 6, .hold = 1, .pulse_width = 3, .earliest = 3, .latest = 4};

uint16_t gate_truth_table(enum gate_kind kind)
{
    const unsigned a = 0xaaaa, b = 0xcccc, c = 0xf0f0, d = 0xff00;
#define GATE_TRUTH(constant, name, inputs, delay, function) [constant] = (function),
    const unsigned tables[] = {GATE_TYPES(GATE_TRUTH)};
    return (uint16_t)tables[kind];
}

static net_id add_net(struct netlist *n, enum driver_kind driver, size_t index)
{
    ARRAY_RESERVE(n->nets, n->net_capacity, n->net_count + 1);
    n->nets[n->net_count] = (struct net){.driver = (uint8_t)driver, .index = (uint32_t)index};
    return (net_id)n->net_count++;
}

struct netlist *netlist_create(const char *name)
{
    struct netlist *n = xcalloc(1, sizeof *n);
    n->name = name;
    add_net(n, DRIVER_CONSTANT, NET_LOW);
    add_net(n, DRIVER_CONSTANT, NET_HIGH);
    add_net(n, DRIVER_NONE, 0);
    return n;
}

void netlist_destroy(struct netlist *n)
{
    if (!n)
        return;
    for (size_t i = 0; i < n->cell_count; i++)
        free(n->cells[i].pins);
    free(n->nets);
    free(n->gates);
    free(n->cells);
    free(n->components);
    free(n);
}

void netlist_component(struct netlist *n, const char *name, const char *implementation)
{
    for (n->component = 0; n->component < n->component_count; n->component++)
        if (!strcmp(n->components[n->component].name, name))
            return;
    ARRAY_RESERVE(n->components, n->component_capacity, n->component_count + 1);
    n->components[n->component_count++] = (struct component){name, implementation};
}

net_id netlist_gate(struct netlist *n, enum gate_kind kind, const net_id *inputs)
{
    assert(n->component_count);
    struct gate gate = {.out = add_net(n, DRIVER_GATE, n->gate_count),
                        .kind = (uint8_t)kind,
                        .delay_ticks = gate_types[kind].delay_ticks,
                        .component = n->component};
    memcpy(gate.in, inputs, gate_types[kind].inputs * sizeof *inputs);
    ARRAY_RESERVE(n->gates, n->gate_capacity, n->gate_count + 1);
    n->gates[n->gate_count++] = gate;
    return gate.out;
}

size_t netlist_cell(struct netlist *n, enum cell_kind kind, const char *name, const struct contract *contract)
{
    assert(n->component_count);
    ARRAY_RESERVE(n->cells, n->cell_capacity, n->cell_count + 1);
    struct compact_cell *cell = &n->cells[n->cell_count];
    *cell = (struct compact_cell){.kind = kind, .component = n->component, .contract = contract};
    assert(strlen(name) < sizeof cell->name);
    snprintf(cell->name, sizeof cell->name, "%s", name);
    return n->cell_count++;
}

static void add_pin(struct compact_cell *cell, struct pin pin)
{
    assert(cell->pin_count < CELL_PIN_LIMIT && pin.bus.width);
    ARRAY_RESERVE(cell->pins, cell->pin_capacity, cell->pin_count + 1);
    cell->pins[cell->pin_count++] = pin;
}

void netlist_input_pin(struct netlist *n, size_t cell, const char *name, enum pin_role role, struct bus bus)
{
    assert(role != PIN_OUTPUT);
    add_pin(&n->cells[cell], (struct pin){name, role, bus});
}

struct bus netlist_output_pin(struct netlist *n, size_t cell, const char *name, unsigned width)
{
    assert(width <= BUS_WIDTH_LIMIT);
    struct bus bus = {.width = width};
    for (unsigned i = 0; i < width; i++) {
        bus.bit[i] = add_net(n, DRIVER_CELL, cell);
        n->nets[bus.bit[i]].pin = (uint8_t)n->cells[cell].pin_count;
        n->nets[bus.bit[i]].bit = (uint8_t)i;
    }
    add_pin(&n->cells[cell], (struct pin){name, PIN_OUTPUT, bus});
    return bus;
}

struct bus netlist_register(struct netlist *n, const char *name, unsigned width)
{
    size_t cell = netlist_cell(n, CELL_REGISTER, name, &flip_flop_contract);
    struct bus open = {.width = width};
    for (unsigned i = 0; i < width; i++)
        open.bit[i] = NET_OPEN;
    netlist_input_pin(n, cell, "d", PIN_CAPTURE, open);
    return netlist_output_pin(n, cell, "q", width);
}

void netlist_connect(struct netlist *n, struct bus q, struct bus d)
{
    assert(q.width == d.width);
    for (unsigned i = 0; i < q.width; i++) {
        const struct net *net = &n->nets[q.bit[i]];
        assert(net->driver == DRIVER_CELL && n->cells[net->index].kind == CELL_REGISTER);
        net_id *input = &n->cells[net->index].pins[REGISTER_D].bus.bit[net->bit];
        assert(*input == NET_OPEN);
        *input = d.bit[i];
    }
}

struct ordering {
    struct netlist *netlist;
    struct gate *gates;
    size_t count;
    bool *seen; /* by net */
};

static void keep_driver(struct ordering *order, net_id id)
{
    struct net *net = &order->netlist->nets[id];
    if (order->seen[id] || net->driver != DRIVER_GATE)
        return;
    order->seen[id] = true;
    const struct gate *gate = &order->netlist->gates[net->index];
    for (unsigned i = 0; i < gate_types[gate->kind].inputs; i++)
        keep_driver(order, gate->in[i]);
    net->index = (uint32_t)order->count;
    order->gates[order->count++] = *gate;
}

void netlist_finish(struct netlist *n)
{
    struct ordering order = {n, xcalloc(n->gate_count + 1, sizeof *n->gates), 0, xcalloc(n->net_count, sizeof(bool))};
    for (const struct compact_cell *cell = n->cells; cell < n->cells + n->cell_count; cell++)
        for (const struct pin *pin = cell->pins; pin < cell->pins + cell->pin_count; pin++)
            for (unsigned i = 0; i < pin->bus.width; i++)
                keep_driver(&order, pin->bus.bit[i]);
    for (size_t i = 0; i < n->gate_count; i++)
        if (!order.seen[n->gates[i].out])
            n->nets[n->gates[i].out] = (struct net){.driver = DRIVER_NONE};
    free(n->gates);
    free(order.seen);
    n->gates = order.gates;
    n->gate_capacity = n->gate_count = order.count;
}

const struct pin *cell_address_of(const struct compact_cell *cell, size_t pin)
{
    return pin && cell->pins[pin - 1].role == PIN_ADDRESS ? &cell->pins[pin - 1] : NULL;
}

void netlist_pin_name(const struct compact_cell *cell, size_t pin, unsigned bit, char name[NAME_LIMIT])
{
    if (cell->kind == CELL_BOUNDARY)
        snprintf(name, NAME_LIMIT, "%s[%u]", cell->pins[pin].name, bit);
    else
        snprintf(name, NAME_LIMIT, "%s/%s[%u]", cell->name, cell->pins[pin].name, bit);
}

void netlist_driver_name(const struct netlist *n, net_id id, char name[NAME_LIMIT])
{
    const struct net *net = &n->nets[id];
    if (net->driver == DRIVER_CELL)
        netlist_pin_name(&n->cells[net->index], net->pin, net->bit, name);
    else if (net->driver == DRIVER_GATE)
        snprintf(name, NAME_LIMIT, "%s_%" PRIu32 "/y", n->components[n->gates[net->index].component].name, net->index);
    else
        snprintf(name, NAME_LIMIT, "%s", net->driver == DRIVER_CONSTANT ? "a constant" : "an open net");
}

struct digest {
    uint32_t *words;
    size_t count, capacity;
};

static void digest_word(struct digest *digest, size_t word)
{
    ARRAY_RESERVE(digest->words, digest->capacity, digest->count + 1);
    digest->words[digest->count++] = (uint32_t)word;
}

/* A net is known by what drives it, since its number follows the order of building. */
static void digest_nets(struct digest *digest, const struct netlist *n, const net_id *nets, unsigned count)
{
    digest_word(digest, count);
    for (unsigned i = 0; i < count; i++) {
        const struct net *net = &n->nets[nets[i]];
        digest_word(digest, net->index);
        digest_word(digest, (size_t)net->driver << 16 | (size_t)net->pin << 8 | net->bit);
    }
}

static void digest_cell(struct digest *digest, const struct netlist *n, const struct compact_cell *cell)
{
    for (const char *letter = cell->name; *letter; letter++)
        digest_word(digest, (unsigned char)*letter);
    struct contract c = cell->contract ? *cell->contract : (struct contract){0};
    const size_t facts[] = {cell->kind, c.setup, c.hold, c.pulse_width, c.earliest, c.latest, cell->pin_count};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        digest_word(digest, facts[i]);
    for (const struct pin *pin = cell->pins; pin < cell->pins + cell->pin_count; pin++) {
        digest_word(digest, pin->role);
        digest_nets(digest, n, pin->bus.bit, pin->bus.width);
    }
}

void netlist_hash(const struct netlist *n, char text[NETLIST_HASH_LIMIT])
{
    struct digest digest = {0};
    digest_word(&digest, n->gate_count);
    for (const struct gate *gate = n->gates; gate < n->gates + n->gate_count; gate++) {
        digest_word(&digest, (size_t)gate_truth_table(gate->kind) << 8 | gate->delay_ticks);
        digest_nets(&digest, n, gate->in, gate_types[gate->kind].inputs);
    }
    for (size_t i = 0; i < n->cell_count; i++)
        digest_cell(&digest, n, &n->cells[i]);
    XXH128_hash_t hash = XXH3_128bits(digest.words, digest.count * sizeof *digest.words);
    snprintf(text, NETLIST_HASH_LIMIT, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    free(digest.words);
}
