/* A circuit on one clock: gates of at most four inputs, and compact cells whose timing is stated as a contract. */
#ifndef SIM_NETLIST_NETLIST_H
#define SIM_NETLIST_NETLIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint32_t net_id;
enum { NET_LOW, NET_HIGH, NET_OPEN /* driven by nothing */ };
enum { GATE_INPUT_LIMIT = 4, GATE_DELAY_LIMIT = UINT8_MAX, BUS_WIDTH_LIMIT = 32, CELL_PIN_LIMIT = 32, NAME_LIMIT = 96 };

/* Least significant bit first. */
struct bus {
    unsigned width;
    net_id bit[BUS_WIDTH_LIMIT];
};

/* Constant, name, inputs, delay in ticks and function. The function's one text serves C, Verilog and Liberty. */
/* clang-format off */
#define GATE_TYPES(X) \
    X(GATE_NOT, "not1", 1, 1, ~a) \
    X(GATE_AND2, "and2", 2, 2, a & b) X(GATE_AND3, "and3", 3, 2, a & b & c) X(GATE_AND4, "and4", 4, 3, a & b & c & d) \
    X(GATE_OR2, "or2", 2, 2, a | b) X(GATE_OR3, "or3", 3, 2, a | b | c) X(GATE_OR4, "or4", 4, 3, a | b | c | d) \
    X(GATE_XOR, "xor2", 2, 3, a ^ b) X(GATE_MUX, "mux2", 3, 3, (a & ~c) | (b & c)) \
    X(GATE_AO21, "ao21", 3, 2, (a & b) | c) X(GATE_AO22, "ao22", 4, 3, (a & b) | (c & d))
#define GATE_CONSTANT(constant, name, inputs, delay, function) constant,
enum gate_kind { GATE_TYPES(GATE_CONSTANT) GATE_KIND_COUNT };
/* clang-format on */

struct gate_type {
    const char *name, *function;
    uint8_t inputs, delay_ticks;
};
extern const struct gate_type gate_types[GATE_KIND_COUNT];
/* Bit i is the output when input k has the value of bit k of i. */
uint16_t gate_truth_table(enum gate_kind kind);

struct gate {
    net_id in[GATE_INPUT_LIMIT], out;
    uint8_t kind, delay_ticks;
    uint16_t component;
};

/* All in ticks. An output changes from `earliest` to `latest` after the clock edge, or after its address. */
struct contract {
    unsigned setup, hold, pulse_width, earliest, latest;
};
extern const struct contract flip_flop_contract;

enum cell_kind {
    CELL_REGISTER, /* flip-flops: pins d and q */
    CELL_STORAGE,  /* the register file and the memories, whose behaviour is attached by whoever simulates them */
    CELL_BOUNDARY, /* the circuit's own inputs and outputs, which flip-flops outside it drive and capture */
};

enum pin_role {
    PIN_CAPTURE, /* sampled at the clock edge */
    PIN_ADDRESS, /* selects, with no clock, what the next pin shows */
    PIN_OUTPUT,
};

struct pin {
    const char *name;
    enum pin_role role;
    struct bus bus;
};

struct compact_cell {
    char name[NAME_LIMIT / 2];
    enum cell_kind kind;
    uint16_t component;
    const struct contract *contract; /* null: its timing is not known */
    const char *verilog;             /* storage: the body of its module, or null for a black box */
    struct pin *pins;
    size_t pin_count, pin_capacity;
};

struct component {
    const char *name, *implementation;
};

enum driver_kind { DRIVER_NONE, DRIVER_CONSTANT, DRIVER_GATE, DRIVER_CELL };

struct net {
    uint32_t index; /* of the gate or cell */
    uint8_t driver, pin, bit;
    net_id inverse; /* while building: its complement, if that exists already */
};

/* Names and descriptions are borrowed, except those of cells. */
struct netlist {
    const char *name;
    struct net *nets;
    struct gate *gates;
    struct compact_cell *cells;
    struct component *components;
    size_t net_count, gate_count, cell_count, component_count;
    size_t net_capacity, gate_capacity, cell_capacity, component_capacity;
    uint16_t component; /* the one that is being built */
};

struct netlist *netlist_create(const char *name);
void netlist_destroy(struct netlist *n);

/* What is added from here on belongs to this component, which may have been begun before. */
void netlist_component(struct netlist *n, const char *name, const char *implementation);
net_id netlist_gate(struct netlist *n, enum gate_kind kind, const net_id *inputs);
/* Returns the cell's index. Pins are numbered in the order in which they are added. */
size_t netlist_cell(struct netlist *n, enum cell_kind kind, const char *name, const struct contract *contract);
void netlist_input_pin(struct netlist *n, size_t cell, const char *name, enum pin_role role, struct bus bus);
struct bus netlist_output_pin(struct netlist *n, size_t cell, const char *name, unsigned width);

/* A register's output exists before its input does, which is how a circuit feeds back. */
enum { REGISTER_D, REGISTER_Q };
struct bus netlist_register(struct netlist *n, const char *name, unsigned width);
void netlist_connect(struct netlist *n, struct bus q, struct bus d);

/* Drops the gates that nothing depends on, and orders the rest by structure alone, so that names and the hash do not
 * depend on the order in which a compiler evaluates arguments. */
void netlist_finish(struct netlist *n);

/* The address that an output pin follows, or null when it follows the clock alone. */
const struct pin *cell_address_of(const struct compact_cell *cell, size_t pin);
/* "cell/pin[bit]", "component_12/y", or a boundary's "pin[bit]": the names that the exported netlist uses. */
void netlist_pin_name(const struct compact_cell *cell, size_t pin, unsigned bit, char name[NAME_LIMIT]);
void netlist_driver_name(const struct netlist *n, net_id net, char name[NAME_LIMIT]);

enum { NETLIST_HASH_LIMIT = 33 };
/* XXH3-128, in hexadecimal, of every gate, delay, cell, contract and connection. */
void netlist_hash(const struct netlist *n, char text[NETLIST_HASH_LIMIT]);

#endif
