#include "sim/netlist/predictor.h"

#include "common/alloc.h"
#include <stdio.h>
#include <stdlib.h>

static struct bus table_index(const struct shell *shell, struct bus pc)
{
    return bus_slice(pc, 2, (unsigned)__builtin_ctz(shell->config->predictor_entries));
}

/* A step of a saturating counter from 0 to 3. */
static struct bus counted(struct netlist *n, struct bus old, net_id taken)
{
    net_id low = old.bit[0], high = old.bit[1], not_low = net_not(n, low);
    return bus_mux(n, taken, NETS(AND(n, high, not_low), AND(n, high, low)),
                   NETS(OR(n, high, not_low), OR(n, high, low)));
}

/* Returns whether the branch at `pc` is predicted taken. */
static net_id build_table(struct shell *shell, unsigned bits, struct bus pc, const struct training *training)
{
    struct netlist *n = shell->netlist;
    netlist_component(n, "predictor",
                      "gates and compact flip-flops: a table with multiplexer trees and a write decoder");
    unsigned count = shell->config->predictor_entries, per_register = BUS_WIDTH_LIMIT / bits;
    struct bus *entries = xcalloc(count, sizeof *entries);
    for (unsigned first = 0; first < count; first += per_register) {
        char name[NAME_LIMIT / 2];
        snprintf(name, sizeof name, "predictor_from_%u", first);
        struct bus q = netlist_register(n, name, bits * (count < per_register ? count : per_register));
        for (unsigned i = 0; i < q.width / bits; i++)
            entries[first + i] = bus_slice(q, i * bits, bits);
    }
    struct bus index = table_index(shell, training->pc);
    struct bus next = bits == 1 ? NETS(training->taken) : counted(n, bus_lookup(n, index, entries), training->taken);
    for (unsigned i = 0; i < count; i++) {
        net_id write = AND(n, training->enable, bus_is(n, index, i));
        netlist_connect(n, entries[i], bus_mux(n, write, bus_gate(n, shell->running, entries[i]), next));
    }
    net_id taken = bus_lookup(n, table_index(shell, pc), entries).bit[bits - 1];
    free(entries);
    return taken;
}

static net_id predict_direction(struct shell *shell, const struct wires *fetch, const struct training *training)
{
    switch (shell->config->predictor) {
    case PREDICT_TAKEN:
        return NET_HIGH;
    case PREDICT_BACKWARD_TAKEN:
        return fetch->of[WIRE_WORD].bit[31];
    case PREDICT_ONE_BIT:
        return build_table(shell, 1, fetch->of[WIRE_PC], training);
    case PREDICT_TWO_BIT:
        return build_table(shell, 2, fetch->of[WIRE_PC], training);
    default:
        return NET_LOW;
    }
}

struct bus predictor_build(struct shell *shell, const struct wires *fetch, const struct training *training)
{
    struct netlist *n = shell->netlist;
    net_id direction = predict_direction(shell, fetch, training);
    netlist_component(n, "predecoder", "gates: opcode matching and a Sklansky adder for the fetched word's target");
    struct bus pc = fetch->of[WIRE_PC], word = fetch->of[WIRE_WORD];
    net_id branches = AND(n, datapath_has_opcode(n, word, OPCODE_BRANCH), direction);
    net_id leaves =
        AND(n, OR(n, branches, datapath_has_opcode(n, word, OPCODE_JAL)), net_not(n, flag(fetch, WIRE_FETCH_FAULT)));
    /* Bit 2 is enough to tell JAL from a branch, and is there long before the whole opcode is matched. */
    net_id is_jump = direction == NET_LOW ? NET_HIGH : word.bit[2];
    struct bus offset = bus_mux(n, is_jump, datapath_branch_offset(word), datapath_jump_offset(word));
    return bus_mux(n, leaves, datapath_next_pc(n, pc), bus_add(n, pc, offset, NET_LOW));
}
