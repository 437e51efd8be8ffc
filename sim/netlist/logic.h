/* Combinational building blocks. Each adds gates to the current component, and none for what is constant. */
#ifndef SIM_NETLIST_LOGIC_H
#define SIM_NETLIST_LOGIC_H

#include "sim/netlist/netlist.h"

#define NETS(...) ((struct bus){sizeof((net_id[]){__VA_ARGS__}) / sizeof(net_id), {__VA_ARGS__}})
#define AND(n, ...) bus_all(n, NETS(__VA_ARGS__))
#define OR(n, ...) bus_any(n, NETS(__VA_ARGS__))

net_id net_not(struct netlist *n, net_id a);
net_id net_xor(struct netlist *n, net_id a, net_id b);
net_id net_mux(struct netlist *n, net_id select, net_id when_low, net_id when_high);

/* Wiring only. */
struct bus bus_constant(unsigned width, uint32_t value);
struct bus bus_slice(struct bus a, unsigned first, unsigned width);
struct bus bus_join(struct bus low, struct bus high);
struct bus bus_extend(struct bus a, unsigned width, net_id fill);

net_id bus_all(struct netlist *n, struct bus a);
net_id bus_any(struct netlist *n, struct bus a);
net_id bus_is(struct netlist *n, struct bus a, uint32_t value);
net_id bus_equal(struct netlist *n, struct bus a, struct bus b);
/* Unsigned. */
net_id bus_below(struct netlist *n, struct bus a, uint32_t limit);
/* Signed when `is_signed` is high. */
net_id bus_less(struct netlist *n, struct bus a, struct bus b, net_id is_signed);

struct bus bus_and(struct netlist *n, struct bus a, struct bus b);
struct bus bus_xor(struct netlist *n, struct bus a, struct bus b);
/* Zero unless `enable` is high. */
struct bus bus_gate(struct netlist *n, net_id enable, struct bus a);
struct bus bus_mux(struct netlist *n, net_id select, struct bus when_low, struct bus when_high);

struct choice {
    net_id when;
    struct bus value;
};
/* The OR of the values whose condition is high. */
struct bus bus_choose(struct netlist *n, const struct choice *choices, size_t count);
#define CHOOSE(n, ...) \
    bus_choose(n, (struct choice[]){__VA_ARGS__}, sizeof((struct choice[]){__VA_ARGS__}) / sizeof(struct choice))
/* A tree of multiplexers over 2^width entries. */
struct bus bus_lookup(struct netlist *n, struct bus index, const struct bus *entries);

/* A Sklansky parallel-prefix adder; the carry out is dropped. */
struct bus bus_add(struct netlist *n, struct bus a, struct bus b, net_id carry);
/* A logarithmic shifter. A shift to the right brings in `fill`, which must be low for a shift to the left. */
struct bus bus_shift(struct netlist *n, struct bus a, struct bus amount, net_id right, net_id fill);

#endif
