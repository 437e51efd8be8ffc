#include "sim/inorder/port.h"
#include "common/alloc.h"
#include "common/number.h"
#include <stdlib.h>

enum {
    PHASE_TICKS = 32,
    GUARD_TICKS = 64,
    DRAM_ROW_BYTES = 1024,
    DRAM_REFRESH_INTERVAL_TICKS = 10000,
    /* The phases of each DRAM command. */
    DRAM_READ = 1,
    DRAM_WRITE = 3,
    DRAM_ACTIVATE = 3,
    DRAM_PRECHARGE = 3,
    DRAM_REFRESH = 5,
};

#define NO_ROW UINT32_MAX

void port_init(struct port *port, enum technology technology)
{
    *port = (struct port){.words = xcalloc(PORT_WORDS, sizeof *port->words),
                          .technology = technology,
                          .delayed = technology_traits[technology].delayed,
                          .refresh_tick = DRAM_REFRESH_INTERVAL_TICKS,
                          .open_row = NO_ROW};
}

void port_free(struct port *port)
{
    free(port->words);
}

static uint64_t command_ticks(unsigned phases)
{
    return 3 * GUARD_TICKS + phases * PHASE_TICKS;
}

static uint64_t close_row(struct port *port)
{
    bool open = port->open_row != NO_ROW;
    port->open_row = NO_ROW;
    return open ? command_ticks(DRAM_PRECHARGE) : 0;
}

/* A refresh that falls due goes ahead of any later request, as soon as the device is free. */
static uint64_t dram_done_tick(struct port *port, const struct port_pins *pins, uint64_t tick)
{
    uint64_t free_tick = port->done_tick;
    for (; port->refresh_tick <= tick; port->refresh_tick += DRAM_REFRESH_INTERVAL_TICKS)
        free_tick = max_u64(free_tick, port->refresh_tick) + close_row(port) + command_ticks(DRAM_REFRESH);
    tick = max_u64(tick, free_tick);
    uint32_t row = pins->address / DRAM_ROW_BYTES;
    if (row != port->open_row) {
        tick += close_row(port) + command_ticks(DRAM_ACTIVATE);
        port->open_row = row;
    }
    return tick + command_ticks(pins->write_mask ? DRAM_WRITE : DRAM_READ) + GUARD_TICKS;
}

static uint64_t device_done_tick(struct port *port, const struct port_pins *pins, uint64_t tick)
{
    if (port->technology == MEMORY_DRAM)
        return dram_done_tick(port, pins, tick);
    if (port->technology == MEMORY_NOR_FLASH)
        return tick + PHASE_TICKS + 4 * GUARD_TICKS;
    return tick + 4 * PHASE_TICKS + 3 * GUARD_TICKS;
}

static void sequencer_edge(struct port *port, const struct port_pins *pins, uint64_t tick)
{
    if (port->phase == PORT_IDLE && pins->valid && !pins->release) {
        port->done_tick = device_done_tick(port, pins, tick);
        port->response = port->words[port_index(pins->address)];
        port->phase = PORT_BUSY;
    } else if (pins->release && port->phase != PORT_IDLE) {
        port->phase = port->phase == PORT_ANSWERED ? PORT_IDLE : PORT_ABANDONED;
    }
    if (tick > port->done_tick && port->phase == PORT_BUSY)
        port->phase = PORT_ANSWERED;
    else if (tick > port->done_tick && port->phase == PORT_ABANDONED)
        port->phase = PORT_IDLE;
}

void port_edge(struct port *port, const struct port_pins *pins, uint64_t tick)
{
    if (pins->valid && pins->write_mask && port_ready(port)) {
        uint32_t *word = &port->words[port_index(pins->address)];
        *word ^= (*word ^ pins->write_data) & port_lane_bits(pins->write_mask);
    }
    if (port->delayed)
        sequencer_edge(port, pins, tick);
}
