#include "sim/isa/hart.h"
#include "sim/netlist/datapath.h"

net_id datapath_has_opcode(struct netlist *n, struct bus word, enum opcode opcode)
{
    return bus_is(n, bus_slice(word, 0, 7), opcode);
}

static struct bus with_sign(struct bus low, struct bus word)
{
    return bus_extend(low, 32, word.bit[31]);
}

struct bus datapath_branch_offset(struct bus word)
{
    struct bus low = bus_join(NETS(NET_LOW), bus_slice(word, 8, 4));
    return with_sign(bus_join(bus_join(low, bus_slice(word, 25, 6)), NETS(word.bit[7])), word);
}

struct bus datapath_jump_offset(struct bus word)
{
    struct bus low = bus_join(NETS(NET_LOW), bus_slice(word, 21, 10));
    return with_sign(bus_join(bus_join(low, NETS(word.bit[20])), bus_slice(word, 12, 8)), word);
}

/* Which opcode a word has, legal or not. */
struct opcodes {
    net_id lui, auipc, jal, jalr, branch, load, store, alu_immediate, alu, fence;
};

static struct bus immediate(struct netlist *n, struct bus word, const struct opcodes *is)
{
    return CHOOSE(n, {OR(n, is->jalr, is->load, is->alu_immediate), with_sign(bus_slice(word, 20, 12), word)},
                  {is->store, with_sign(bus_join(bus_slice(word, 7, 5), bus_slice(word, 25, 7)), word)},
                  {is->branch, datapath_branch_offset(word)}, {is->jal, datapath_jump_offset(word)},
                  {OR(n, is->lui, is->auipc), bus_join(bus_constant(12, 0), bus_slice(word, 12, 20))});
}

/* Narrows each opcode to its legal encodings in a word that was really fetched. */
static struct opcodes legal_encodings(struct netlist *n, struct bus word, net_id fetched, const struct opcodes *is)
{
    struct bus funct3 = bus_slice(word, 12, 3), funct7 = bus_slice(word, 25, 7);
    net_id low = funct3.bit[0], middle = funct3.bit[1], high = funct3.bit[2];
    net_id zero = bus_is(n, funct3, 0), shift = AND(n, low, net_not(n, middle));
    net_id plain = bus_is(n, funct7, 0), alternate = bus_is(n, funct7, 0x20);
    net_id arithmetic_shift = AND(n, shift, high, alternate), up_to_word = net_not(n, AND(n, low, middle));
    return (struct opcodes){
        .lui = AND(n, fetched, is->lui),
        .auipc = AND(n, fetched, is->auipc),
        .jal = AND(n, fetched, is->jal),
        .jalr = AND(n, fetched, is->jalr, zero),
        .branch = AND(n, fetched, is->branch, OR(n, high, net_not(n, middle))),
        .load = AND(n, fetched, is->load, up_to_word, net_not(n, AND(n, middle, high))),
        .store = AND(n, fetched, is->store, up_to_word, net_not(n, high)),
        .alu_immediate = AND(n, fetched, is->alu_immediate, OR(n, net_not(n, shift), plain, arithmetic_shift)),
        .alu = AND(n, fetched, is->alu, OR(n, plain, AND(n, zero, alternate), arithmetic_shift)),
        .fence = AND(n, fetched, is->fence, zero),
    };
}

static struct bus trap_code(struct netlist *n, struct bus word, net_id fault, net_id legal)
{
    net_id fetched = net_not(n, fault);
    /* ECALL and EBREAK differ in bit 20 alone. */
    net_id system = bus_is(n, bus_join(bus_slice(word, 0, 20), bus_slice(word, 21, 11)), OPCODE_SYSTEM);
    return CHOOSE(n, {fault, bus_constant(4, TRAP_FETCH_FAULT)},
                  {AND(n, fetched, net_not(n, system), net_not(n, legal)), bus_constant(4, TRAP_ILLEGAL)},
                  {AND(n, fetched, system, net_not(n, word.bit[20])), bus_constant(4, TRAP_ECALL)},
                  {AND(n, fetched, system, word.bit[20]), bus_constant(4, TRAP_EBREAK)});
}

/* These steer data, and do not wait for legality: nothing that an illegal instruction computes is kept. */
static void decode_mux_selects(struct netlist *n, struct wires *w, const struct opcodes *is)
{
    struct bus word = w->of[WIRE_WORD];
    w->of[WIRE_RD] = bus_slice(word, 7, 5);
    w->of[WIRE_FUNCT3] = bus_slice(word, 12, 3);
    w->of[WIRE_RS1] = bus_slice(word, 15, 5);
    w->of[WIRE_RS2] = bus_slice(word, 20, 5);
    w->of[WIRE_IMMEDIATE] = immediate(n, word, is);
    w->of[WIRE_ALU] = NETS(OR(n, is->alu, is->alu_immediate));
    w->of[WIRE_FROM_PC] = NETS(OR(n, is->auipc, is->jal, is->branch));
    w->of[WIRE_FROM_RS1] = NETS(OR(n, is->jalr, is->load, is->store));
    w->of[WIRE_WITH_IMMEDIATE] = NETS(is->alu_immediate);
    w->of[WIRE_SUBTRACT] = NETS(AND(n, is->alu, word.bit[30]));
    w->of[WIRE_ALTERNATE] = NETS(word.bit[30]);
    w->of[WIRE_UNSIGNED] = NETS(net_mux(n, is->branch, word.bit[12], word.bit[13]));
}

void datapath_decode(struct netlist *n, struct wires *w)
{
    netlist_component(n, "decoder", "gates: opcode and legality matching, and a one-hot choice of immediates");
    struct bus word = w->of[WIRE_WORD];
    struct opcodes is = {
        .lui = datapath_has_opcode(n, word, OPCODE_LUI),
        .auipc = datapath_has_opcode(n, word, OPCODE_AUIPC),
        .jal = datapath_has_opcode(n, word, OPCODE_JAL),
        .jalr = datapath_has_opcode(n, word, OPCODE_JALR),
        .branch = datapath_has_opcode(n, word, OPCODE_BRANCH),
        .load = datapath_has_opcode(n, word, OPCODE_LOAD),
        .store = datapath_has_opcode(n, word, OPCODE_STORE),
        .alu_immediate = datapath_has_opcode(n, word, OPCODE_ALU_IMMEDIATE),
        .alu = datapath_has_opcode(n, word, OPCODE_ALU),
        .fence = datapath_has_opcode(n, word, OPCODE_FENCE),
    };
    decode_mux_selects(n, w, &is);

    net_id fault = flag(w, WIRE_FETCH_FAULT);
    struct opcodes legal = legal_encodings(n, word, net_not(n, fault), &is);
    net_id reads_two = OR(n, legal.alu, legal.branch, legal.store);
    net_id reads_one = OR(n, legal.alu_immediate, legal.load, legal.jalr);
    net_id has_result = OR(n, reads_one, legal.alu, OR(n, legal.lui, legal.auipc, legal.jal));
    w->of[WIRE_USES_RS1] = NETS(OR(n, reads_one, reads_two));
    w->of[WIRE_USES_RS2] = NETS(reads_two);
    w->of[WIRE_WRITES] = NETS(AND(n, has_result, bus_any(n, w->of[WIRE_RD])));
    w->of[WIRE_LOAD] = NETS(legal.load);
    w->of[WIRE_STORE] = NETS(legal.store);
    w->of[WIRE_BRANCH] = NETS(legal.branch);
    w->of[WIRE_JUMP] = NETS(OR(n, legal.jal, legal.jalr));
    w->of[WIRE_TRAP] = trap_code(n, word, fault, OR(n, has_result, reads_two, legal.fence));
}
