#include "sim/netlist/shell.h"

#include "sim/inorder/port.h"
#include <assert.h>

enum { WORD_ADDRESS_BITS = 16 };
static_assert(PORT_WORDS == 1 << WORD_ADDRESS_BITS, "the memories' address pins must cover them");

static const struct contract file_contract = {.setup = 6, .hold = 1, .pulse_width = 4, .earliest = 6, .latest = 12};
static const struct contract array_contract = {.setup = 12, .hold = 1, .pulse_width = 8, .earliest = 12, .latest = 24};

static const char file_verilog[] = "  reg [31:0] words [0:31];\n"
                                   "  integer i;\n"
                                   "  assign #DELAY a = words[rs1];\n"
                                   "  assign #DELAY b = words[rs2];\n"
                                   "  always @(posedge clock)\n"
                                   "    if (reset) for (i = 0; i < 32; i = i + 1) words[i] <= 0;\n"
                                   "    else if (write) words[rd] <= value;\n";

#define ARRAY_VERILOG                            \
    "  reg [7:0] bytes [0:262143];\n"            \
    "  wire [17:0] at = {read_address, 2'b0};\n" \
    "  assign #DELAY word = {bytes[at + 3], bytes[at + 2], bytes[at + 1], bytes[at]};\n"
static const char read_only_verilog[] = ARRAY_VERILOG;
static const char writable_verilog[] =
    ARRAY_VERILOG "  integer i;\n"
                  "  always @(posedge clock)\n"
                  "    for (i = 0; i < 4; i = i + 1)\n"
                  "      if (mask[i]) bytes[{address, i[1:0]}] <= data[8 * i +: 8];\n";

static const struct wire_spec output_specs[] = {OUTPUT_LIST(WIRE_SPEC)};

static enum technology technology_of(const struct shell *shell, enum shell_cell memory)
{
    return memory == SHELL_DATA_MEMORY ? shell->config->data_memory : shell->config->instruction_memory;
}

static void add_memory(struct shell *shell, enum shell_cell memory, const char *name, const char *verilog)
{
    struct netlist *n = shell->netlist;
    bool delayed = technology_traits[technology_of(shell, memory)].delayed;
    netlist_component(n, name,
                      delayed ? "compact: the registered port of a delayed device, whose sequencer is behavioral"
                              : "compact: 65,536 words of flip-flops, read with no clock");
    netlist_cell(n, CELL_STORAGE, name, delayed ? &flip_flop_contract : &array_contract);
    n->cells[memory].verilog = delayed ? NULL : verilog;
}

void shell_begin(struct shell *shell, const struct inorder_config *config)
{
    struct netlist *n = netlist_create("core");
    *shell = (struct shell){.netlist = n, .config = config};
    for (size_t i = 0; i < OUTPUT_COUNT; i++)
        shell->outputs[i] = bus_constant(output_specs[i].width, 0);

    netlist_component(n, "boundary", "the core's pins, timed as if flip-flops outside drove and captured them");
    netlist_cell(n, CELL_BOUNDARY, "inputs", &flip_flop_contract);
    netlist_cell(n, CELL_BOUNDARY, "outputs", &flip_flop_contract);
    shell->reset = netlist_output_pin(n, SHELL_INPUTS, "reset", 1).bit[0];
    shell->start_pc = netlist_output_pin(n, SHELL_INPUTS, "start_pc", 32);
    shell->running = net_not(n, shell->reset);

    netlist_component(n, "register_file", "compact: 32 words, two read ports with no clock, and one write port");
    netlist_cell(n, CELL_STORAGE, "register_file", &file_contract);
    n->cells[SHELL_REGISTER_FILE].verilog = file_verilog;
    add_memory(shell, SHELL_INSTRUCTION_MEMORY, "instruction_memory", read_only_verilog);
    add_memory(shell, SHELL_DATA_MEMORY, "data_memory", writable_verilog);
}

static struct bus word_address(struct bus address)
{
    return bus_slice(address, 2, WORD_ADDRESS_BITS);
}

struct memory_response shell_memory(struct shell *shell, enum shell_cell memory, struct bus address)
{
    struct netlist *n = shell->netlist;
    struct memory_response response = {.ready = NET_HIGH};
    if (!technology_traits[technology_of(shell, memory)].delayed)
        netlist_input_pin(n, memory, "read_address", PIN_ADDRESS, word_address(address));
    else
        response.ready = netlist_output_pin(n, memory, "ready", 1).bit[0];
    response.word = netlist_output_pin(n, memory, "word", 32);
    return response;
}

void shell_read_registers(struct shell *shell, struct wires *w)
{
    struct netlist *n = shell->netlist;
    netlist_input_pin(n, SHELL_REGISTER_FILE, "rs1", PIN_ADDRESS, w->of[WIRE_RS1]);
    w->of[WIRE_A] = netlist_output_pin(n, SHELL_REGISTER_FILE, "a", 32);
    netlist_input_pin(n, SHELL_REGISTER_FILE, "rs2", PIN_ADDRESS, w->of[WIRE_RS2]);
    w->of[WIRE_B] = netlist_output_pin(n, SHELL_REGISTER_FILE, "b", 32);
}

static void begin_ports(struct netlist *n)
{
    netlist_component(n, "ports", "gates: the enables of the data port and of the register file's write port");
}

void shell_retire(struct shell *shell, const struct wires *w, net_id valid)
{
    struct netlist *n = shell->netlist;
    begin_ports(n);
    netlist_input_pin(n, SHELL_REGISTER_FILE, "reset", PIN_CAPTURE, NETS(shell->reset));
    netlist_input_pin(n, SHELL_REGISTER_FILE, "write", PIN_CAPTURE, NETS(AND(n, valid, flag(w, WIRE_WRITES))));
    netlist_input_pin(n, SHELL_REGISTER_FILE, "rd", PIN_CAPTURE, w->of[WIRE_RD]);
    netlist_input_pin(n, SHELL_REGISTER_FILE, "value", PIN_CAPTURE, w->of[WIRE_RESULT]);
    shell->outputs[OUTPUT_RETIRE_VALID] = NETS(valid);
    shell->outputs[OUTPUT_RETIRE_PC] = w->of[WIRE_PC];
    shell->outputs[OUTPUT_RETIRE_TRAP] = w->of[WIRE_TRAP];
    shell->outputs[OUTPUT_RETIRE_RD] = bus_gate(n, flag(w, WIRE_WRITES), w->of[WIRE_RD]);
}

net_id shell_access(struct shell *shell, struct wires *w, net_id valid)
{
    struct netlist *n = shell->netlist;
    struct memory_response response = shell_memory(shell, SHELL_DATA_MEMORY, w->of[WIRE_ADDRESS]);
    begin_ports(n);
    net_id request = AND(n, valid, shell->running, OR(n, flag(w, WIRE_LOAD), flag(w, WIRE_STORE)));
    net_id waits = AND(n, request, net_not(n, response.ready));
    shell->outputs[OUTPUT_DATA_VALID] = NETS(request);
    shell->outputs[OUTPUT_DATA_RELEASE] = NETS(AND(n, request, response.ready));
    shell->outputs[OUTPUT_DATA_ADDRESS] = w->of[WIRE_ADDRESS];
    shell->outputs[OUTPUT_WRITE_MASK] = datapath_store_mask(n, w, AND(n, valid, shell->running, flag(w, WIRE_STORE)));
    shell->outputs[OUTPUT_WRITE_DATA] = datapath_store_data(n, w);
    datapath_load(n, w, response.word);
    return waits;
}

static void connect_request(struct shell *shell, enum shell_cell memory, enum output_pin address, enum output_pin valid,
                            enum output_pin release)
{
    struct netlist *n = shell->netlist;
    bool delayed = technology_traits[technology_of(shell, memory)].delayed, writable = memory == SHELL_DATA_MEMORY;
    if (delayed || writable)
        netlist_input_pin(n, memory, "address", PIN_CAPTURE, word_address(shell->outputs[address]));
    if (delayed) {
        netlist_input_pin(n, memory, "valid", PIN_CAPTURE, shell->outputs[valid]);
        netlist_input_pin(n, memory, "done", PIN_CAPTURE, shell->outputs[release]);
    }
    if (writable) {
        netlist_input_pin(n, memory, "mask", PIN_CAPTURE, shell->outputs[OUTPUT_WRITE_MASK]);
        netlist_input_pin(n, memory, "data", PIN_CAPTURE, shell->outputs[OUTPUT_WRITE_DATA]);
    }
}

struct netlist *shell_finish(struct shell *shell)
{
    connect_request(shell, SHELL_INSTRUCTION_MEMORY, OUTPUT_PC_IF, OUTPUT_FETCH_VALID, OUTPUT_FETCH_RELEASE);
    connect_request(shell, SHELL_DATA_MEMORY, OUTPUT_DATA_ADDRESS, OUTPUT_DATA_VALID, OUTPUT_DATA_RELEASE);
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        assert(shell->outputs[i].width == output_specs[i].width);
        netlist_input_pin(shell->netlist, SHELL_OUTPUTS, output_specs[i].name, PIN_CAPTURE, shell->outputs[i]);
    }
    netlist_finish(shell->netlist);
    return shell->netlist;
}
