/* What surrounds the gates of every core: its inputs and outputs, the register file and the two memories. */
#ifndef SIM_NETLIST_SHELL_H
#define SIM_NETLIST_SHELL_H

#include "sim/inorder/config.h"
#include "sim/netlist/datapath.h"

/* These cells come first, in this order, and their pins are numbered as below. */
enum shell_cell { SHELL_INPUTS, SHELL_OUTPUTS, SHELL_REGISTER_FILE, SHELL_INSTRUCTION_MEMORY, SHELL_DATA_MEMORY };
enum input_pin { INPUT_RESET, INPUT_START_PC };
enum file_pin { FILE_RS1, FILE_A, FILE_RS2, FILE_B, FILE_RESET, FILE_WRITE, FILE_RD, FILE_VALUE };
enum memory_pin { MEMORY_PIN_READY /* on FF memory, the read address */, MEMORY_PIN_WORD };

/* The outputs, which are the fields of a cycle_report: constant, name and width. */
/* clang-format off */
#define OUTPUT_LIST(X) \
    X(OUTPUT_PC_IF, "pc_if", 32) X(OUTPUT_PC_ID, "pc_id", 32) X(OUTPUT_PC_EX, "pc_ex", 32) \
    X(OUTPUT_PC_MEM, "pc_mem", 32) X(OUTPUT_PC_WB, "pc_wb", 32) X(OUTPUT_STAGES, "stage_valid", 5) \
    X(OUTPUT_FETCH_VALID, "fetch_valid", 1) X(OUTPUT_FETCH_RELEASE, "fetch_release", 1) \
    X(OUTPUT_DATA_VALID, "data_valid", 1) X(OUTPUT_DATA_RELEASE, "data_release", 1) \
    X(OUTPUT_DATA_ADDRESS, "data_address", 32) X(OUTPUT_WRITE_MASK, "write_mask", 4) \
    X(OUTPUT_WRITE_DATA, "write_data", 32) \
    X(OUTPUT_HALT, "halt", 1) X(OUTPUT_FLUSH, "flush", 1) X(OUTPUT_STALL, "stall", 1) \
    X(OUTPUT_RESOLVE, "resolve", 1) X(OUTPUT_CONDITIONAL, "conditional", 1) X(OUTPUT_TAKEN, "taken", 1) \
    X(OUTPUT_MISPREDICT, "mispredict", 1) \
    X(OUTPUT_RETIRE_VALID, "retire_valid", 1) X(OUTPUT_RETIRE_PC, "retire_pc", 32) \
    X(OUTPUT_RETIRE_TRAP, "retire_trap", 4) X(OUTPUT_RETIRE_RD, "retire_rd", 5)
enum output_pin { OUTPUT_LIST(WIRE_CONSTANT) OUTPUT_COUNT };
/* clang-format on */

struct shell {
    struct netlist *netlist;
    const struct inorder_config *config;
    net_id reset, running /* its complement */;
    struct bus start_pc;
    struct bus outputs[OUTPUT_COUNT]; /* one that the core leaves alone is zero */
};

struct memory_response {
    struct bus word;
    net_id ready;
};

void shell_begin(struct shell *shell, const struct inorder_config *config);
/* Connects the memories' requests to the outputs that show them, and finishes the netlist. */
struct netlist *shell_finish(struct shell *shell);

/* Each of these is called once, and reading comes before writing. */
struct memory_response shell_memory(struct shell *shell, enum shell_cell memory, struct bus address);
void shell_read_registers(struct shell *shell, struct wires *w);
/* Writes RESULT to the register file while `valid` is high, and shows the attempt on the outputs. */
void shell_retire(struct shell *shell, const struct wires *w, net_id valid);
/* The data port of the instruction `w`, which is there while `valid` is high. A load gets its RESULT. Returns the net
 * that is high while it waits. */
net_id shell_access(struct shell *shell, struct wires *w, net_id valid);

#endif
