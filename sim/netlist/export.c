#include "sim/netlist/export.h"

#include "common/alloc.h"
#include "common/text.h"
#include <assert.h>
#include <stdio.h>
#include <string.h>

#define VERILOG_TIMESCALE "`timescale 1ns / 1ns\n"

/* Gates of one kind and delay share a type, as do registers of one width; a storage cell is a type of its own. */
static void write_gate_type(FILE *out, const struct gate *gate)
{
    fprintf(out, "%s_t%u", gate_types[gate->kind].name, gate->delay_ticks);
}

static void write_cell_type(FILE *out, const struct compact_cell *cell)
{
    if (cell->kind == CELL_REGISTER)
        fprintf(out, "flip_flops_%u", cell->pins[REGISTER_Q].bus.width);
    else
        fprintf(out, "%s_cell", cell->name);
}

struct type_writer {
    void (*gate)(FILE *out, const struct gate *gate);
    void (*cell)(FILE *out, const struct compact_cell *cell, bool latest);
    bool latest;
};

static void write_types(FILE *out, const struct netlist *n, struct type_writer writer)
{
    bool gate_done[GATE_KIND_COUNT][GATE_DELAY_LIMIT + 1] = {0}, register_done[BUS_WIDTH_LIMIT + 1] = {0};
    for (const struct gate *gate = n->gates; gate < n->gates + n->gate_count; gate++) {
        if (!gate_done[gate->kind][gate->delay_ticks])
            writer.gate(out, gate);
        gate_done[gate->kind][gate->delay_ticks] = true;
    }
    for (const struct compact_cell *cell = n->cells; cell < n->cells + n->cell_count; cell++) {
        assert(cell->contract);
        if (cell->kind == CELL_STORAGE) {
            writer.cell(out, cell, writer.latest);
        } else if (cell->kind == CELL_REGISTER && !register_done[cell->pins[REGISTER_Q].bus.width]) {
            writer.cell(out, cell, writer.latest);
            register_done[cell->pins[REGISTER_Q].bus.width] = true;
        }
    }
}

static void write_net(FILE *out, const struct netlist *n, net_id id)
{
    const struct net *net = &n->nets[id];
    if (net->driver == DRIVER_GATE) {
        fprintf(out, "n%u", net->index);
    } else if (net->driver == DRIVER_CELL) {
        const struct compact_cell *cell = &n->cells[net->index];
        if (cell->kind != CELL_BOUNDARY)
            fprintf(out, "%s_", cell->name);
        fprintf(out, "%s[%u]", cell->pins[net->pin].name, net->bit);
    } else {
        fputs(id == NET_LOW ? "1'b0" : id == NET_HIGH ? "1'b1" : "1'bx", out);
    }
}

/* What a boundary cell drives is an input of the module, the opposite of any other cell. */
static void write_ports(FILE *out, const struct compact_cell *cell, bool declare)
{
    for (const struct pin *pin = cell->pins; pin < cell->pins + cell->pin_count; pin++) {
        bool input = (pin->role == PIN_OUTPUT) == (cell->kind == CELL_BOUNDARY);
        if (declare)
            fprintf(out, "  %s [%u:0] %s;\n", input ? "input" : "output", pin->bus.width - 1, pin->name);
        else
            fprintf(out, ", %s", pin->name);
    }
}

static void write_declarations(FILE *out, const struct netlist *n)
{
    const struct compact_cell *end = n->cells + n->cell_count;
    fprintf(out, "module %s (clock", n->name);
    for (const struct compact_cell *cell = n->cells; cell < end; cell++)
        if (cell->kind == CELL_BOUNDARY)
            write_ports(out, cell, false);
    fputs(");\n  input clock;\n", out);
    for (const struct compact_cell *cell = n->cells; cell < end; cell++)
        if (cell->kind == CELL_BOUNDARY)
            write_ports(out, cell, true);
    for (const struct compact_cell *cell = n->cells; cell < end; cell++)
        for (const struct pin *pin = cell->pins; pin < cell->pins + cell->pin_count; pin++)
            if (cell->kind != CELL_BOUNDARY && pin->role == PIN_OUTPUT)
                fprintf(out, "  wire [%u:0] %s_%s;\n", pin->bus.width - 1, cell->name, pin->name);
    for (size_t i = 0; i < n->gate_count; i++)
        fprintf(out, "  wire n%zu;\n", i);
}

static void write_boundary(FILE *out, const struct netlist *n, const struct compact_cell *cell)
{
    for (const struct pin *pin = cell->pins; pin < cell->pins + cell->pin_count; pin++)
        for (unsigned i = 0; pin->role != PIN_OUTPUT && i < pin->bus.width; i++) {
            fprintf(out, "  assign %s[%u] = ", pin->name, i);
            write_net(out, n, pin->bus.bit[i]);
            fputs(";\n", out);
        }
}

static void write_cell_instance(FILE *out, const struct netlist *n, const struct compact_cell *cell)
{
    fputs("  ", out);
    write_cell_type(out, cell);
    fprintf(out, " %s (.clock(clock)", cell->name);
    for (const struct pin *pin = cell->pins; pin < cell->pins + cell->pin_count; pin++) {
        if (pin->role == PIN_OUTPUT) {
            fprintf(out, ",\n    .%s(%s_%s)", pin->name, cell->name, pin->name);
            continue;
        }
        fprintf(out, ",\n    .%s({", pin->name);
        for (unsigned i = pin->bus.width; i--;) {
            write_net(out, n, pin->bus.bit[i]);
            fputs(i ? ", " : "})", out);
        }
    }
    fputs(");\n", out);
}

char *export_verilog(const struct netlist *n)
{
    struct text_stream text;
    FILE *out = text_open(&text);
    char hash[NETLIST_HASH_LIMIT];
    netlist_hash(n, hash);
    fprintf(out, "// Netlist %s\n" VERILOG_TIMESCALE, hash);
    write_declarations(out, n);
    for (size_t i = 0; i < n->gate_count; i++) {
        const struct gate *gate = &n->gates[i];
        fputs("  ", out);
        write_gate_type(out, gate);
        fprintf(out, " %s_%zu (", n->components[gate->component].name, i);
        for (int k = 0; k < gate_types[gate->kind].inputs; k++) {
            fprintf(out, ".%c(", 'a' + k);
            write_net(out, n, gate->in[k]);
            fputs("), ", out);
        }
        fprintf(out, ".y(n%zu));\n", i);
    }
    for (const struct compact_cell *cell = n->cells; cell < n->cells + n->cell_count; cell++)
        (cell->kind == CELL_BOUNDARY ? write_boundary : write_cell_instance)(out, n, cell);
    fputs("endmodule\n", out);
    return text_close(&text);
}

static void write_gate_module(FILE *out, const struct gate *gate)
{
    fputs("\nmodule ", out);
    write_gate_type(out, gate);
    fputs(" (", out);
    for (int k = 0; k < gate_types[gate->kind].inputs; k++)
        fprintf(out, "input %c, ", 'a' + k);
    fprintf(out, "output y);\n  assign #%u y = %s;\nendmodule\n", gate->delay_ticks, gate_types[gate->kind].function);
}

static void write_cell_module(FILE *out, const struct compact_cell *cell, bool latest)
{
    fputs("\nmodule ", out);
    write_cell_type(out, cell);
    fputs(" (clock", out);
    write_ports(out, cell, false);
    fputs(");\n  input clock;\n", out);
    write_ports(out, cell, true);
    fprintf(out, "  localparam DELAY = %u;\n", latest ? cell->contract->latest : cell->contract->earliest);
    if (cell->kind == CELL_REGISTER)
        fprintf(out, "  reg [%u:0] q;\n  always @(posedge clock) q <= #DELAY d;\n", cell->pins[0].bus.width - 1);
    else
        fputs(cell->verilog ? cell->verilog : "  // A black box.\n", out);
    fputs("endmodule\n", out);
}

char *export_verilog_cells(const struct netlist *n)
{
    struct text_stream text;
    FILE *out = text_open(&text);
    fputs(VERILOG_TIMESCALE, out);
    write_types(out, n, (struct type_writer){write_gate_module, write_cell_module, true});
    return text_close(&text);
}

static void write_delay_arc(FILE *out, const char *from, const char *type, unsigned ticks)
{
    fprintf(out,
            "      timing () { related_pin : \"%s\"; timing_type : %s; timing_sense : non_unate;\n"
            "        cell_rise (scalar) { values (\"%u\"); } cell_fall (scalar) { values (\"%u\"); }\n"
            "        rise_transition (scalar) { values (\"0\"); } fall_transition (scalar) { values (\"0\"); } }\n",
            from, type, ticks, ticks);
}

static void write_check_arc(FILE *out, const char *type, unsigned ticks)
{
    fprintf(out,
            "      timing () { related_pin : \"clock\"; timing_type : %s;\n"
            "        rise_constraint (scalar) { values (\"%u\"); } fall_constraint (scalar) { values (\"%u\"); } }\n",
            type, ticks, ticks);
}

static void write_liberty_gate(FILE *out, const struct gate *gate)
{
    const struct gate_type *type = &gate_types[gate->kind];
    fputs("  cell (", out);
    write_gate_type(out, gate);
    fputs(") {\n", out);
    for (int k = 0; k < type->inputs; k++)
        fprintf(out, "    pin (%c) { direction : input; }\n", 'a' + k);
    fputs("    pin (y) { direction : output; function : \"", out);
    for (const char *letter = type->function; *letter; letter++)
        fputc(*letter == '~' ? '!' : *letter, out);
    fputs("\";\n", out);
    for (int k = 0; k < type->inputs; k++)
        write_delay_arc(out, (char[]){(char)('a' + k), 0}, "combinational", gate->delay_ticks);
    fputs("    }\n  }\n", out);
}

static void write_liberty_cell(FILE *out, const struct compact_cell *cell, bool latest)
{
    const struct contract *contract = cell->contract;
    unsigned delay = latest ? contract->latest : contract->earliest;
    fputs("  cell (", out);
    write_cell_type(out, cell);
    fprintf(out, ") {\n    pin (clock) { direction : input; clock : true;\n");
    fprintf(out, "      min_pulse_width_high : %u; min_pulse_width_low : %u; }\n", contract->pulse_width,
            contract->pulse_width);
    for (size_t i = 0; i < cell->pin_count; i++) {
        const struct pin *pin = &cell->pins[i], *address = cell_address_of(cell, i);
        fprintf(out, "    bus (%s) { bus_type : bits_%u; direction : %s;\n", pin->name, pin->bus.width,
                pin->role == PIN_OUTPUT ? "output" : "input");
        if (pin->role == PIN_CAPTURE) {
            write_check_arc(out, "setup_rising", contract->setup);
            write_check_arc(out, "hold_rising", contract->hold);
        } else if (pin->role == PIN_OUTPUT) {
            write_delay_arc(out, "clock", "rising_edge", delay);
        }
        for (unsigned bit = 0; address && bit < address->bus.width; bit++) {
            char name[NAME_LIMIT];
            snprintf(name, sizeof name, "%s[%u]", address->name, bit);
            write_delay_arc(out, name, "combinational", delay);
        }
        fputs("    }\n", out);
    }
    fputs("  }\n", out);
}

char *export_liberty(const struct netlist *n, bool latest)
{
    struct text_stream text;
    FILE *out = text_open(&text);
    fprintf(out, "library (%s) {\n  delay_model : table_lookup;\n  time_unit : \"1ns\";\n",
            latest ? "latest" : "earliest");
    fputs("  capacitive_load_unit (1, pf);\n", out);
    for (const char *const *edge = (const char *const[]){"rise", "fall", NULL}; *edge; edge++)
        fprintf(out,
                "  input_threshold_pct_%s : 50; output_threshold_pct_%s : 50;\n"
                "  slew_lower_threshold_pct_%s : 20; slew_upper_threshold_pct_%s : 80;\n",
                *edge, *edge, *edge, *edge);
    for (unsigned width = 1; width <= BUS_WIDTH_LIMIT; width++)
        fprintf(out, "  type (bits_%u) { base_type : array; data_type : bit; bit_from : %u; bit_to : 0; }\n", width,
                width - 1);
    write_types(out, n, (struct type_writer){write_liberty_gate, write_liberty_cell, latest});
    fputs("}\n", out);
    return text_close(&text);
}

char *export_constraints(const struct netlist *n, unsigned period_ticks)
{
    struct text_stream text;
    FILE *out = text_open(&text);
    fprintf(out, "create_clock -name clock -period %u [get_ports clock]\n", period_ticks);
    for (const struct compact_cell *cell = n->cells; cell < n->cells + n->cell_count; cell++)
        for (size_t i = 0; cell->kind == CELL_BOUNDARY && i < cell->pin_count; i++) {
            const struct contract *contract = cell->contract;
            const char *name = cell->pins[i].name;
            bool input = cell->pins[i].role == PIN_OUTPUT;
            const char *command = input ? "set_input_delay" : "set_output_delay";
            fprintf(out, "%s -clock clock -max %u [get_ports {%s[*]}]\n", command,
                    input ? contract->latest : contract->setup, name);
            fprintf(out, "%s -clock clock -min %d [get_ports {%s[*]}]\n", command,
                    input ? (int)contract->earliest : -(int)contract->hold, name);
        }
    return text_close(&text);
}
