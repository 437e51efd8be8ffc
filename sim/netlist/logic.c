#include "sim/netlist/logic.h"

#include <assert.h>

static bool is_constant(net_id a)
{
    return a == NET_LOW || a == NET_HIGH;
}

net_id net_not(struct netlist *n, net_id a)
{
    if (is_constant(a))
        return a == NET_LOW ? NET_HIGH : NET_LOW;
    if (!n->nets[a].inverse) {
        net_id inverse = netlist_gate(n, GATE_NOT, &a);
        n->nets[a].inverse = inverse;
        n->nets[inverse].inverse = a;
    }
    return n->nets[a].inverse;
}

net_id net_xor(struct netlist *n, net_id a, net_id b)
{
    if (is_constant(a))
        return a == NET_LOW ? b : net_not(n, b);
    return is_constant(b) ? net_xor(n, b, a) : netlist_gate(n, GATE_XOR, (net_id[]){a, b});
}

/* (a & b) | c */
static net_id and_or(struct netlist *n, net_id a, net_id b, net_id c)
{
    if (is_constant(a) || is_constant(b) || is_constant(c))
        return OR(n, AND(n, a, b), c);
    return netlist_gate(n, GATE_AO21, (net_id[]){a, b, c});
}

/* (a & b) | (c & d) */
static net_id two_products(struct netlist *n, net_id a, net_id b, net_id c, net_id d)
{
    if (is_constant(a) || is_constant(b))
        return and_or(n, c, d, AND(n, a, b));
    if (is_constant(c) || is_constant(d))
        return and_or(n, a, b, AND(n, c, d));
    return netlist_gate(n, GATE_AO22, (net_id[]){a, b, c, d});
}

net_id net_mux(struct netlist *n, net_id select, net_id when_low, net_id when_high)
{
    if (select == NET_LOW || when_low == when_high)
        return when_low;
    if (select == NET_HIGH)
        return when_high;
    if (is_constant(when_low))
        return when_low == NET_LOW ? AND(n, select, when_high) : OR(n, net_not(n, select), when_high);
    if (is_constant(when_high))
        return net_mux(n, net_not(n, select), when_high, when_low);
    return netlist_gate(n, GATE_MUX, (net_id[]){when_low, when_high, select});
}

struct bus bus_constant(unsigned width, uint32_t value)
{
    struct bus out = {.width = width};
    for (unsigned i = 0; i < width; i++)
        out.bit[i] = value >> i & 1 ? NET_HIGH : NET_LOW;
    return out;
}

struct bus bus_slice(struct bus a, unsigned first, unsigned width)
{
    assert(first + width <= a.width);
    struct bus out = {.width = width};
    for (unsigned i = 0; i < width; i++)
        out.bit[i] = a.bit[first + i];
    return out;
}

struct bus bus_join(struct bus low, struct bus high)
{
    assert(low.width + high.width <= BUS_WIDTH_LIMIT);
    for (unsigned i = 0; i < high.width; i++)
        low.bit[low.width++] = high.bit[i];
    return low;
}

struct bus bus_extend(struct bus a, unsigned width, net_id fill)
{
    assert(width <= BUS_WIDTH_LIMIT);
    while (a.width < width)
        a.bit[a.width++] = fill;
    return a;
}

/* A tree of AND or OR gates; `pair` is the two-input kind, which the wider ones follow. */
static net_id reduce(struct netlist *n, struct bus a, enum gate_kind pair, net_id neutral)
{
    unsigned count = 0;
    for (unsigned i = 0; i < a.width; i++) {
        if (!is_constant(a.bit[i]))
            a.bit[count++] = a.bit[i];
        else if (a.bit[i] != neutral)
            return a.bit[i];
    }
    while (count > 1) {
        unsigned groups = 0;
        for (unsigned i = 0; i < count; i += GATE_INPUT_LIMIT) {
            unsigned inputs = count - i < GATE_INPUT_LIMIT ? count - i : GATE_INPUT_LIMIT;
            a.bit[groups++] = inputs == 1 ? a.bit[i] : netlist_gate(n, pair + inputs - 2, &a.bit[i]);
        }
        count = groups;
    }
    return count ? a.bit[0] : neutral;
}

net_id bus_all(struct netlist *n, struct bus a)
{
    return reduce(n, a, GATE_AND2, NET_HIGH);
}

net_id bus_any(struct netlist *n, struct bus a)
{
    return reduce(n, a, GATE_OR2, NET_LOW);
}

net_id bus_is(struct netlist *n, struct bus a, uint32_t value)
{
    return bus_all(n, bus_xor(n, a, bus_constant(a.width, ~value)));
}

net_id bus_equal(struct netlist *n, struct bus a, struct bus b)
{
    return net_not(n, bus_any(n, bus_xor(n, a, b)));
}

/* Turns each bit's generate and propagate into those of all the bits up to it. */
static void prefix(struct netlist *n, struct bus *generate, struct bus propagate)
{
    for (unsigned span = 1; span < generate->width; span *= 2)
        for (unsigned i = span; i < generate->width; i++) {
            if (!(i & span))
                continue;
            unsigned below = (i & ~(span - 1)) - 1;
            generate->bit[i] = and_or(n, propagate.bit[i], generate->bit[below], generate->bit[i]);
            propagate.bit[i] = AND(n, propagate.bit[i], propagate.bit[below]);
        }
}

net_id bus_less(struct netlist *n, struct bus a, struct bus b, net_id is_signed)
{
    unsigned top = a.width - 1;
    struct bus less = a, not_greater = a;
    a.bit[top] = net_xor(n, a.bit[top], is_signed);
    b.bit[top] = net_xor(n, b.bit[top], is_signed);
    for (unsigned i = 0; i <= top; i++) {
        less.bit[i] = AND(n, net_not(n, a.bit[i]), b.bit[i]);
        not_greater.bit[i] = OR(n, net_not(n, a.bit[i]), b.bit[i]);
    }
    prefix(n, &less, not_greater);
    return less.bit[top];
}

net_id bus_below(struct netlist *n, struct bus a, uint32_t limit)
{
    assert(limit);
    unsigned first = (unsigned)__builtin_ctz(limit);
    struct bus high = bus_slice(a, first, a.width - first);
    if (limit >> first == 1)
        return net_not(n, bus_any(n, high));
    return bus_less(n, high, bus_constant(high.width, limit >> first), NET_LOW);
}

struct bus bus_and(struct netlist *n, struct bus a, struct bus b)
{
    assert(a.width == b.width);
    for (unsigned i = 0; i < a.width; i++)
        a.bit[i] = AND(n, a.bit[i], b.bit[i]);
    return a;
}

struct bus bus_xor(struct netlist *n, struct bus a, struct bus b)
{
    assert(a.width == b.width);
    for (unsigned i = 0; i < a.width; i++)
        a.bit[i] = net_xor(n, a.bit[i], b.bit[i]);
    return a;
}

struct bus bus_gate(struct netlist *n, net_id enable, struct bus a)
{
    return bus_and(n, a, bus_extend(NETS(enable), a.width, enable));
}

struct bus bus_mux(struct netlist *n, net_id select, struct bus when_low, struct bus when_high)
{
    assert(when_low.width == when_high.width);
    for (unsigned i = 0; i < when_low.width; i++)
        when_low.bit[i] = net_mux(n, select, when_low.bit[i], when_high.bit[i]);
    return when_low;
}

struct bus bus_choose(struct netlist *n, const struct choice *choices, size_t count)
{
    struct bus out = {.width = choices[0].value.width};
    for (unsigned i = 0; i < out.width; i++) {
        struct bus terms = {0};
        for (size_t k = 0; k < count; k += 2) {
            const struct choice *a = &choices[k], *b = a + 1;
            terms.bit[terms.width++] = k + 1 < count
                                           ? two_products(n, a->when, a->value.bit[i], b->when, b->value.bit[i])
                                           : AND(n, a->when, a->value.bit[i]);
        }
        out.bit[i] = bus_any(n, terms);
    }
    return out;
}

struct bus bus_lookup(struct netlist *n, struct bus index, const struct bus *entries)
{
    if (!index.width)
        return entries[0];
    net_id top = index.bit[--index.width];
    return bus_mux(n, top, bus_lookup(n, index, entries), bus_lookup(n, index, entries + (1u << index.width)));
}

struct bus bus_add(struct netlist *n, struct bus a, struct bus b, net_id carry)
{
    struct bus half = bus_xor(n, a, b), carries = bus_and(n, a, b);
    carries.bit[0] = and_or(n, OR(n, a.bit[0], b.bit[0]), carry, carries.bit[0]);
    prefix(n, &carries, half);
    return bus_xor(n, half, bus_join(NETS(carry), bus_slice(carries, 0, a.width - 1)));
}

static struct bus reversed(struct bus a)
{
    struct bus out = a;
    for (unsigned i = 0; i < a.width; i++)
        out.bit[i] = a.bit[a.width - 1 - i];
    return out;
}

struct bus bus_shift(struct netlist *n, struct bus a, struct bus amount, net_id right, net_id fill)
{
    a = bus_mux(n, right, reversed(a), a);
    for (unsigned i = 0; i < amount.width; i++)
        a = bus_mux(n, amount.bit[i], a, bus_extend(bus_slice(a, 1u << i, a.width - (1u << i)), a.width, fill));
    return bus_mux(n, right, reversed(a), a);
}
