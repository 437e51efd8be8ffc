/* A memory behind its request/response port. The run loop owns the ports and clocks them; a core only reads them.
 *
 * FF memory is combinational: always ready, with the word at whatever address the core drives, and written at the
 * edge. A delayed memory is registered, so its `ready` and its word hold still for the whole cycle. Its sequencer
 * takes a valid request at an edge at which it is idle, and shows the result from the first edge after the device
 * has finished until the core releases the request. A request that is released sooner gets no response, but the
 * device stays busy until it has finished. */
#ifndef SIM_INORDER_PORT_H
#define SIM_INORDER_PORT_H

#include "sim/inorder/config.h"

enum { PORT_WORDS = 1 << 16, PORT_BYTES = 4 * PORT_WORDS };

/* A port's pins, settled, just before an edge. */
struct port_pins {
    uint32_t address;    /* in bytes, as the instruction computed it; aligned and in range when valid */
    uint32_t write_data; /* each byte in its lane of the word */
    uint8_t write_mask;  /* bit n selects lane n; 0 for a read */
    bool valid;
    bool release; /* the core is done with the request at this edge: it takes the response, or gives up */
};

enum port_phase { PORT_IDLE, PORT_BUSY, PORT_ABANDONED, PORT_ANSWERED };

struct port {
    uint32_t *words; /* PORT_WORDS of them */
    enum technology technology;
    bool delayed; /* the technology's trait, which every cycle asks */
    enum port_phase phase;
    uint32_t response;
    uint64_t done_tick;    /* of the operation that is under way */
    uint64_t refresh_tick; /* DRAM: when the next refresh is due */
    uint32_t open_row;     /* DRAM */
};

/* The bits of a word that a write mask selects. */
static inline uint32_t port_lane_bits(uint8_t write_mask)
{
    uint32_t bits = 0;
    for (unsigned lane = 0; lane < 4; lane++)
        bits |= write_mask >> lane & 1 ? 0xffU << 8 * lane : 0;
    return bits;
}

/* Of the word that holds a byte. Addresses wrap round. */
static inline uint32_t port_index(uint32_t address)
{
    return address / 4 % PORT_WORDS;
}

static inline bool port_ready(const struct port *port)
{
    return !port->delayed || port->phase == PORT_ANSWERED;
}

/* Has no effect and accepts any address, so a netlist may call it while its address settles. */
static inline uint32_t port_word(const struct port *port, uint32_t address)
{
    return port->delayed ? port->response : port->words[port_index(address)];
}

/* The memory starts as zeros. */
void port_init(struct port *port, enum technology technology);
void port_free(struct port *port);
/* The clock edge at time `tick`. A write takes effect at the edge at which it is both valid and ready. */
void port_edge(struct port *port, const struct port_pins *pins, uint64_t tick);

#endif
