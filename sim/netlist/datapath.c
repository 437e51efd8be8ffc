#include "sim/netlist/datapath.h"

#include "sim/inorder/port.h"
#include "sim/isa/hart.h"

enum alu_funct3 { ALU_ADD, ALU_LEFT, ALU_LESS, ALU_LESS_UNSIGNED, ALU_XOR, ALU_RIGHT, ALU_OR, ALU_AND };

void datapath_begin_fetch(struct netlist *n)
{
    netlist_component(n, "fetch", "gates and compact flip-flops: the PC, its checks and its multiplexers");
}

struct bus datapath_next_pc(struct netlist *n, struct bus pc)
{
    return bus_add(n, pc, bus_constant(32, 4), NET_LOW);
}

static net_id out_of_range(struct netlist *n, struct bus address)
{
    return net_not(n, bus_below(n, address, PORT_BYTES));
}

net_id datapath_fetch_fault(struct netlist *n, struct bus pc)
{
    return OR(n, out_of_range(n, pc), pc.bit[0], pc.bit[1]);
}

static net_id alu_does(struct netlist *n, const struct wires *w, enum alu_funct3 operation)
{
    return AND(n, flag(w, WIRE_ALU), bus_is(n, w->of[WIRE_FUNCT3], operation));
}

/* Returns whether A is less than the second operand, which SLT needs too. */
static net_id compare(struct netlist *n, struct wires *w, struct bus second)
{
    netlist_component(n, "comparator", "gates: an equality tree and a prefix less-than");
    struct bus funct3 = w->of[WIRE_FUNCT3];
    net_id less = bus_less(n, w->of[WIRE_A], second, net_not(n, flag(w, WIRE_UNSIGNED)));
    net_id equal = bus_equal(n, w->of[WIRE_A], w->of[WIRE_B]);
    net_id holds = net_mux(n, funct3.bit[2], equal, less);
    net_id if_not = OR(n, flag(w, WIRE_JUMP), AND(n, flag(w, WIRE_BRANCH), funct3.bit[0]));
    net_id if_so = OR(n, flag(w, WIRE_JUMP), AND(n, flag(w, WIRE_BRANCH), net_not(n, funct3.bit[0])));
    w->of[WIRE_TAKEN] = NETS(net_mux(n, holds, if_not, if_so));
    return less;
}

static void compute_result(struct netlist *n, struct wires *w)
{
    static const char alu[] = "gates: a Sklansky adder-subtractor, bitwise logic and a one-hot choice of results";
    netlist_component(n, "alu", alu);
    struct bus a = w->of[WIRE_A], b = bus_mux(n, flag(w, WIRE_WITH_IMMEDIATE), w->of[WIRE_B], w->of[WIRE_IMMEDIATE]);
    net_id less = compare(n, w, b);

    netlist_component(n, "shifter", "gates: five ranks of multiplexers, with the word reversed for a left shift");
    net_id right = w->of[WIRE_FUNCT3].bit[2];
    struct bus shifted = bus_shift(n, a, bus_slice(b, 0, 5), right, AND(n, right, flag(w, WIRE_ALTERNATE), a.bit[31]));

    netlist_component(n, "alu", alu);
    net_id subtract = flag(w, WIRE_SUBTRACT), either = alu_does(n, w, ALU_OR);
    struct bus sum = bus_add(n, a, bus_xor(n, b, bus_extend(NETS(subtract), 32, subtract)), subtract);
    struct bus bitwise = CHOOSE(n, {OR(n, either, alu_does(n, w, ALU_XOR)), bus_xor(n, a, b)},
                                {OR(n, either, alu_does(n, w, ALU_AND)), bus_and(n, a, b)});
    net_id is_address = net_not(n, OR(n, flag(w, WIRE_ALU), flag(w, WIRE_JUMP)));
    w->of[WIRE_RESULT] = CHOOSE(
        n, {alu_does(n, w, ALU_ADD), sum}, {OR(n, alu_does(n, w, ALU_LEFT), alu_does(n, w, ALU_RIGHT)), shifted},
        {is_address, w->of[WIRE_ADDRESS]}, {flag(w, WIRE_JUMP), w->of[WIRE_LINK]}, {NET_HIGH, bitwise},
        {OR(n, alu_does(n, w, ALU_LESS), alu_does(n, w, ALU_LESS_UNSIGNED)), bus_extend(NETS(less), 32, NET_LOW)});
}

static void find_traps(struct netlist *n, struct wires *w)
{
    netlist_component(n, "traps", "gates: alignment and range checks, and the cause's encoder");
    struct bus address = w->of[WIRE_ADDRESS], size = w->of[WIRE_FUNCT3];
    net_id load = flag(w, WIRE_LOAD), store = flag(w, WIRE_STORE);
    net_id misaligned =
        OR(n, AND(n, address.bit[0], OR(n, size.bit[0], size.bit[1])), AND(n, address.bit[1], size.bit[1]));
    net_id aligned = net_not(n, misaligned), outside = out_of_range(n, address);
    net_id bad_target = AND(n, flag(w, WIRE_TAKEN), address.bit[1]);
    net_id bad_load = AND(n, load, OR(n, misaligned, outside));

    w->of[WIRE_TRAPS] =
        NETS(OR(n, bus_any(n, w->of[WIRE_TRAP]), bad_target, bad_load, AND(n, store, OR(n, misaligned, outside))));
    w->of[WIRE_TRAP] = CHOOSE(n, {NET_HIGH, w->of[WIRE_TRAP]}, {bad_target, bus_constant(4, TRAP_FETCH_MISALIGNED)},
                              {AND(n, load, misaligned), bus_constant(4, TRAP_LOAD_MISALIGNED)},
                              {AND(n, store, misaligned), bus_constant(4, TRAP_STORE_MISALIGNED)},
                              {AND(n, load, aligned, outside), bus_constant(4, TRAP_LOAD_FAULT)},
                              {AND(n, store, aligned, outside), bus_constant(4, TRAP_STORE_FAULT)});
    w->of[WIRE_WRITES] = NETS(AND(n, flag(w, WIRE_WRITES), net_not(n, bad_target), net_not(n, bad_load)));
    w->of[WIRE_LOAD] = NETS(AND(n, load, aligned, net_not(n, outside)));
    w->of[WIRE_STORE] = NETS(AND(n, store, aligned, net_not(n, outside)));
}

void datapath_execute(struct netlist *n, struct wires *w)
{
    netlist_component(n, "address", "gates: a Sklansky adder for addresses, targets, LUI and AUIPC, and one for PC+4");
    struct bus base = CHOOSE(n, {flag(w, WIRE_FROM_PC), w->of[WIRE_PC]}, {flag(w, WIRE_FROM_RS1), w->of[WIRE_A]});
    w->of[WIRE_ADDRESS] = w->of[WIRE_TARGET] = bus_add(n, base, w->of[WIRE_IMMEDIATE], NET_LOW);
    w->of[WIRE_TARGET].bit[0] = NET_LOW;
    w->of[WIRE_LINK] = datapath_next_pc(n, w->of[WIRE_PC]);
    compute_result(n, w);
    find_traps(n, w);
}

static void begin_alignment(struct netlist *n)
{
    netlist_component(n, "alignment", "gates: byte lanes for stores; selection and extension for loads");
}

struct bus datapath_store_mask(struct netlist *n, const struct wires *w, net_id enable)
{
    begin_alignment(n);
    struct bus size = w->of[WIRE_FUNCT3], address = w->of[WIRE_ADDRESS], mask = {.width = 4};
    for (unsigned lane = 0; lane < mask.width; lane++) {
        net_id in_half = AND(n, size.bit[0], bus_is(n, bus_slice(address, 1, 1), lane / 2));
        mask.bit[lane] = AND(n, enable, OR(n, size.bit[1], in_half, bus_is(n, bus_slice(address, 0, 2), lane)));
    }
    return mask;
}

struct bus datapath_store_data(struct netlist *n, const struct wires *w)
{
    begin_alignment(n);
    struct bus size = w->of[WIRE_FUNCT3], value = w->of[WIRE_B], byte = bus_slice(value, 0, 8);
    struct bus half = bus_join(byte, bus_mux(n, OR(n, size.bit[0], size.bit[1]), byte, bus_slice(value, 8, 8)));
    return bus_join(half, bus_mux(n, size.bit[1], half, bus_slice(value, 16, 16)));
}

void datapath_load(struct netlist *n, struct wires *w, struct bus word)
{
    begin_alignment(n);
    struct bus size = w->of[WIRE_FUNCT3], address = w->of[WIRE_ADDRESS];
    struct bus half = bus_mux(n, address.bit[1], bus_slice(word, 0, 16), bus_slice(word, 16, 16));
    struct bus byte = bus_mux(n, address.bit[0], bus_slice(half, 0, 8), bus_slice(half, 8, 8));
    net_id top = net_mux(n, OR(n, size.bit[0], address.bit[0]), half.bit[7], half.bit[15]);
    net_id sign = AND(n, net_not(n, size.bit[2]), top);
    struct bus second =
        bus_mux(n, OR(n, size.bit[0], size.bit[1]), bus_extend(NETS(sign), 8, sign), bus_slice(half, 8, 8));
    struct bus upper = bus_mux(n, size.bit[1], bus_extend(NETS(sign), 16, sign), bus_slice(word, 16, 16));
    w->of[WIRE_RESULT] = bus_mux(n, flag(w, WIRE_LOAD), w->of[WIRE_RESULT], bus_join(bus_join(byte, second), upper));
}
