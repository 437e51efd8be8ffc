/* The RV32I datapath in gates, which all three cores put together. Each block adds to an instruction's wires. */
#ifndef SIM_NETLIST_DATAPATH_H
#define SIM_NETLIST_DATAPATH_H

#include "sim/netlist/logic.h"

/* Constant, name and width. */
/* clang-format off */
#define WIRE_LIST(X) \
    /* fetch */ \
    X(WIRE_PC, "pc", 32) X(WIRE_WORD, "word", 32) X(WIRE_FETCH_FAULT, "fetch_fault", 1) \
    X(WIRE_PREDICTED_PC, "predicted_pc", 32) \
    /* decode */ \
    X(WIRE_RS1, "rs1", 5) X(WIRE_RS2, "rs2", 5) X(WIRE_RD, "rd", 5) X(WIRE_FUNCT3, "funct3", 3) \
    X(WIRE_IMMEDIATE, "immediate", 32) X(WIRE_USES_RS1, "uses_rs1", 1) X(WIRE_USES_RS2, "uses_rs2", 1) \
    X(WIRE_WRITES, "writes", 1) X(WIRE_TRAP, "trap", 4) \
    X(WIRE_ALU, "alu", 1) X(WIRE_LOAD, "load", 1) X(WIRE_STORE, "store", 1) X(WIRE_BRANCH, "branch", 1) \
    X(WIRE_JUMP, "jump", 1) X(WIRE_FROM_PC, "from_pc", 1) X(WIRE_FROM_RS1, "from_rs1", 1) \
    X(WIRE_SUBTRACT, "subtract", 1) X(WIRE_ALTERNATE, "alternate", 1) X(WIRE_UNSIGNED, "is_unsigned", 1) \
    X(WIRE_WITH_IMMEDIATE, "with_immediate", 1) \
    /* operands, and whether a later stage has newer ones */ \
    X(WIRE_A, "a", 32) X(WIRE_B, "b", 32) \
    X(WIRE_A_IN_MEM, "a_in_mem", 1) X(WIRE_A_IN_WB, "a_in_wb", 1) \
    X(WIRE_B_IN_MEM, "b_in_mem", 1) X(WIRE_B_IN_WB, "b_in_wb", 1) \
    /* execute */ \
    X(WIRE_ADDRESS, "address", 32) X(WIRE_RESULT, "result", 32) X(WIRE_LINK, "link", 32) \
    X(WIRE_TARGET, "target", 32) X(WIRE_TAKEN, "taken", 1) X(WIRE_TRAPS, "traps", 1)
#define WIRE_CONSTANT(constant, name, width) constant,
enum wire { WIRE_LIST(WIRE_CONSTANT) WIRE_COUNT };
/* clang-format on */

/* Another expansion of WIRE_LIST, or of a list like it. */
struct wire_spec {
    const char *name;
    unsigned width;
};
#define WIRE_SPEC(constant, name, width) {name, width},

/* What is known of one instruction in one stage. A wire that the stage lacks has no width. */
struct wires {
    struct bus of[WIRE_COUNT];
};

/* A wire of one bit. One that the stage lacks is open, which the timing analysis refuses. */
static inline net_id flag(const struct wires *w, enum wire wire)
{
    return w->of[wire].width ? w->of[wire].bit[0] : NET_OPEN;
}

enum opcode {
    OPCODE_LOAD = 0x03,
    OPCODE_FENCE = 0x0f,
    OPCODE_ALU_IMMEDIATE = 0x13,
    OPCODE_AUIPC = 0x17,
    OPCODE_STORE = 0x23,
    OPCODE_ALU = 0x33,
    OPCODE_LUI = 0x37,
    OPCODE_BRANCH = 0x63,
    OPCODE_JALR = 0x67,
    OPCODE_JAL = 0x6f,
    OPCODE_SYSTEM = 0x73,
};

/* Begins, or returns to, the component that holds the PC. */
void datapath_begin_fetch(struct netlist *n);
net_id datapath_has_opcode(struct netlist *n, struct bus word, enum opcode opcode);
struct bus datapath_branch_offset(struct bus word);
struct bus datapath_jump_offset(struct bus word);
struct bus datapath_next_pc(struct netlist *n, struct bus pc);
net_id datapath_fetch_fault(struct netlist *n, struct bus pc);

/* From WORD and FETCH_FAULT. An instruction that traps here uses and writes no register, and is of no class. */
void datapath_decode(struct netlist *n, struct wires *w);
/* From the decoded wires, PC, A and B. Completes TRAP, and clears WRITES, LOAD and STORE when the instruction traps. */
void datapath_execute(struct netlist *n, struct wires *w);

/* From FUNCT3, ADDRESS and B: the lanes that a store writes while `enable` is high, and its data in them. */
struct bus datapath_store_mask(struct netlist *n, const struct wires *w, net_id enable);
struct bus datapath_store_data(struct netlist *n, const struct wires *w);
/* Replaces a load's RESULT with its part of `word`. */
void datapath_load(struct netlist *n, struct wires *w, struct bus word);

#endif
