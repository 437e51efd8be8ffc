#include "sim/netlist/bundle.h"

#include "common/alloc.h"
#include "common/file.h"
#include "sim/inorder/port.h"
#include "sim/netlist/core.h"
#include "sim/netlist/export.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

static const char timing_script[] = "read_liberty -max latest.lib\n"
                                    "read_liberty -min earliest.lib\n"
                                    "read_verilog core.v\n"
                                    "link_design core\n"
                                    "read_sdc core.sdc\n"
                                    "report_checks -path_delay max\n"
                                    "report_checks -path_delay min\n";

static_assert(PORT_BYTES == 262144, "the testbench goes through both memories");

/* Takes half of the period. Outputs are sampled at the edge, before the flip-flops' delay has passed. */
#define TESTBENCH                                                                                   \
    "`timescale 1ns / 1ns\n"                                                                        \
    "module testbench;\n"                                                                           \
    "  reg clock = 0, reset = 1, ended = 0;\n"                                                      \
    "  reg [31:0] start_pc, word;\n"                                                                \
    "  reg [8 * 4096 - 1:0] image;\n"                                                               \
    "  integer cycles = 0, max_cycles, i;\n"                                                        \
    "  core core (.clock(clock), .reset(reset), .start_pc(start_pc));\n"                            \
    "  always #%u clock = !clock;\n"                                                                \
    "  initial begin\n"                                                                             \
    "    if (!$value$plusargs(\"image=%%s\", image)) $fatal(1, \"give +image=FILE\");\n"            \
    "    if (!$value$plusargs(\"start_pc=%%h\", start_pc)) start_pc = 0;\n"                         \
    "    if (!$value$plusargs(\"max_cycles=%%d\", max_cycles)) max_cycles = 10000;\n"               \
    "    for (i = 0; i < 262144; i = i + 1) begin\n"                                                \
    "      core.instruction_memory.bytes[i] = 0;\n"                                                 \
    "      core.data_memory.bytes[i] = 0;\n"                                                        \
    "    end\n"                                                                                     \
    "    $readmemh(image, core.instruction_memory.bytes);\n"                                        \
    "    $readmemh(image, core.data_memory.bytes);\n"                                               \
    "    repeat (2) @(posedge clock);\n"                                                            \
    "    reset <= #4 0;\n"                                                                          \
    "    while (!ended && cycles < max_cycles) begin\n"                                             \
    "      @(posedge clock) cycles = cycles + 1;\n"                                                 \
    "      ended = core.retire_valid && core.retire_trap != 0;\n"                                   \
    "    end\n"                                                                                     \
    "    if (ended) $display(\"trap %%0h\\npc %%h\", core.retire_trap, core.retire_pc);\n"          \
    "    #1 $display(\"cycles %%0d\", cycles);\n"                                                   \
    "    for (i = 0; i < 32; i = i + 1) $display(\"x%%0d %%h\", i, core.register_file.words[i]);\n" \
    "    for (i = 0; i < 262144; i = i + 4) begin\n"                                                \
    "      word = {core.data_memory.bytes[i + 3], core.data_memory.bytes[i + 2],\n"                 \
    "              core.data_memory.bytes[i + 1], core.data_memory.bytes[i]};\n"                    \
    "      if (word !== 0) $display(\"@%%h %%h\", i, word);\n"                                      \
    "    end\n"                                                                                     \
    "    $finish;\n"                                                                                \
    "  end\n"                                                                                       \
    "endmodule\n"

/* Takes the text. */
static bool write_text(const char *directory, const char *name, char *text, struct error *err)
{
    char *path = path_join(directory, name);
    bool ok = file_write(path, text, strlen(text), err);
    free(path);
    free(text);
    return ok;
}

bool bundle_write(const struct inorder_config *config, const char *directory, struct error *err)
{
    struct netlist *n = core_netlist(config);
    bool runnable =
        !technology_traits[config->instruction_memory].delayed && !technology_traits[config->data_memory].delayed;
    bool ok = file_make_directories(directory, err) && write_text(directory, "core.v", export_verilog(n), err) &&
              write_text(directory, "cells.v", export_verilog_cells(n), err) &&
              write_text(directory, "latest.lib", export_liberty(n, true), err) &&
              write_text(directory, "earliest.lib", export_liberty(n, false), err) &&
              write_text(directory, "core.sdc", export_constraints(n, config->period_ticks), err) &&
              write_text(directory, "timing.tcl", xstrdup(timing_script), err) &&
              (!runnable || write_text(directory, "testbench.v", xformat(TESTBENCH, config->period_ticks / 2), err));
    netlist_destroy(n);
    return ok;
}
