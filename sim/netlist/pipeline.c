#include "sim/netlist/pipeline.h"

#include "common/alloc.h"
#include "sim/inorder/model.h"
#include "sim/netlist/predictor.h"
#include <stdio.h>
#include <stdlib.h>

static const struct wire_spec wire_specs[] = {WIRE_LIST(WIRE_SPEC)};

/* The wires that the register in front of each stage holds, and those that only the advanced core adds. */
#define W(name) (UINT64_C(1) << WIRE_##name)
#define RETIREMENT_WIRES (W(PC) | W(RD) | W(WRITES) | W(TRAP))
#define ACCESS_WIRES (W(FUNCT3) | W(LOAD) | W(STORE) | W(B))
static const uint64_t held_wires[STAGE_COUNT] = {
    [STAGE_ID] = W(PC) | W(WORD) | W(FETCH_FAULT),
    [STAGE_EX] = RETIREMENT_WIRES | ACCESS_WIRES | W(A) | W(IMMEDIATE) | W(ALU) | W(BRANCH) | W(JUMP) | W(FROM_PC) |
                 W(FROM_RS1) | W(SUBTRACT) | W(ALTERNATE) | W(UNSIGNED) | W(WITH_IMMEDIATE),
    [STAGE_MEM] = RETIREMENT_WIRES | ACCESS_WIRES | W(RESULT),
    [STAGE_WB] = RETIREMENT_WIRES | W(RESULT),
};
static const uint64_t advanced_wires[STAGE_COUNT] = {
    [STAGE_ID] = W(PREDICTED_PC),
    [STAGE_EX] = W(PREDICTED_PC) | W(A_IN_MEM) | W(A_IN_WB) | W(B_IN_MEM) | W(B_IN_WB),
};

struct pipeline {
    struct shell *shell;
    struct netlist *n;
    bool advanced;
    struct wires held[STAGE_COUNT]; /* the outputs of the register in front of the stage */
    struct wires done[STAGE_COUNT]; /* the same, after the stage's own logic */
    net_id valid[STAGE_COUNT];
    net_id moving; /* there is no data wait */
    net_id hazard, fetch_waits, halt, flush;
    struct training training;
};

static void begin_control(struct pipeline *p)
{
    netlist_component(p->n, "control", "gates and compact flip-flops: valid bits, hazards, flushes and waits");
}

static void begin_registers(struct pipeline *p)
{
    netlist_component(p->n, "stage_registers", "compact flip-flops, behind multiplexers where a stage can hold");
}

static void begin_forwarding(struct pipeline *p)
{
    netlist_component(p->n, "forwarding", "gates: operand multiplexers in ID and EX, whose selects are found in ID");
}

static struct bus stage_register(struct pipeline *p, enum stage stage, const char *what, unsigned width)
{
    char name[NAME_LIMIT / 2];
    snprintf(name, sizeof name, "%s_%s", stage_name(stage), what);
    return netlist_register(p->n, name, width);
}

static void add_registers(struct pipeline *p)
{
    datapath_begin_fetch(p->n);
    p->held[STAGE_IF].of[WIRE_PC] = stage_register(p, STAGE_IF, "pc", 32);
    for (enum stage stage = STAGE_IF; stage < STAGE_COUNT; stage++) {
        begin_control(p);
        p->valid[stage] = stage_register(p, stage, "valid", 1).bit[0];
        begin_registers(p);
        uint64_t wires = held_wires[stage] | (p->advanced ? advanced_wires[stage] : 0);
        for (enum wire wire = 0; wire < WIRE_COUNT; wire++)
            if (wires >> wire & 1)
                p->held[stage].of[wire] = stage_register(p, stage, wire_specs[wire].name, wire_specs[wire].width);
        p->done[stage] = p->held[stage];
        p->shell->outputs[OUTPUT_PC_IF + stage] = p->held[stage].of[WIRE_PC];
        p->shell->outputs[OUTPUT_STAGES].bit[stage] = p->valid[stage];
    }
}

static void build_memory_and_writeback(struct pipeline *p)
{
    struct wires *mem = &p->done[STAGE_MEM];
    mem->of[WIRE_ADDRESS] = mem->of[WIRE_RESULT];
    p->moving = net_not(p->n, shell_access(p->shell, mem, p->valid[STAGE_MEM]));
    begin_control(p);
    shell_retire(p->shell, &p->done[STAGE_WB], AND(p->n, p->moving, p->valid[STAGE_WB]));
}

/* Whether the instruction in `stage` writes the register that ID names in `source`. */
static net_id produces(struct pipeline *p, enum stage stage, enum wire source)
{
    const struct wires *w = &p->held[stage];
    net_id same = bus_equal(p->n, w->of[WIRE_RD], p->done[STAGE_ID].of[source]);
    return AND(p->n, p->valid[stage], flag(w, WIRE_WRITES), same);
}

struct operand {
    enum wire source, uses, value, in_mem, in_wb;
};
static const struct operand operands[] = {{WIRE_RS1, WIRE_USES_RS1, WIRE_A, WIRE_A_IN_MEM, WIRE_A_IN_WB},
                                          {WIRE_RS2, WIRE_USES_RS2, WIRE_B, WIRE_B_IN_MEM, WIRE_B_IN_WB}};

/* Returns whether ID must wait for the operand. */
static net_id supply_operand(struct pipeline *p, const struct operand *operand)
{
    struct netlist *n = p->n;
    struct wires *id = &p->done[STAGE_ID];
    begin_control(p);
    net_id in_ex = produces(p, STAGE_EX, operand->source), in_mem = produces(p, STAGE_MEM, operand->source);
    net_id in_wb = produces(p, STAGE_WB, operand->source);
    net_id late = p->advanced ? AND(n, in_ex, flag(&p->held[STAGE_EX], WIRE_LOAD)) : OR(n, in_ex, in_mem, in_wb);
    net_id waits = AND(n, flag(id, operand->uses), late);
    if (p->advanced) {
        begin_forwarding(p);
        id->of[operand->value] = bus_mux(n, in_wb, id->of[operand->value], p->held[STAGE_WB].of[WIRE_RESULT]);
        /* By the time that the consumer is in EX, each producer has moved on by a stage too. */
        id->of[operand->in_mem] = NETS(in_ex);
        id->of[operand->in_wb] = NETS(in_mem);
    }
    return waits;
}

static void build_decode(struct pipeline *p)
{
    datapath_decode(p->n, &p->done[STAGE_ID]);
    shell_read_registers(p->shell, &p->done[STAGE_ID]);
    net_id first = supply_operand(p, &operands[0]), second = supply_operand(p, &operands[1]);
    begin_control(p);
    p->hazard = AND(p->n, p->valid[STAGE_ID], OR(p->n, first, second));
}

static void forward_operands(struct pipeline *p)
{
    struct wires *ex = &p->done[STAGE_EX];
    begin_forwarding(p);
    for (const struct operand *operand = operands; operand < operands + COUNT_OF(operands); operand++) {
        struct bus *value = &ex->of[operand->value];
        *value = bus_mux(p->n, flag(ex, operand->in_wb), *value, p->held[STAGE_WB].of[WIRE_RESULT]);
        *value = bus_mux(p->n, flag(ex, operand->in_mem), *value, p->held[STAGE_MEM].of[WIRE_RESULT]);
    }
}

static net_id prediction_is_wrong(struct pipeline *p)
{
    const struct wires *ex = &p->done[STAGE_EX];
    net_id is_link = bus_equal(p->n, ex->of[WIRE_PREDICTED_PC], ex->of[WIRE_LINK]);
    net_id is_target = bus_equal(p->n, ex->of[WIRE_PREDICTED_PC], ex->of[WIRE_TARGET]);
    return net_mux(p->n, flag(ex, WIRE_TAKEN), net_not(p->n, is_link), net_not(p->n, is_target));
}

static void build_execute(struct pipeline *p)
{
    struct netlist *n = p->n;
    struct wires *ex = &p->done[STAGE_EX];
    if (p->advanced)
        forward_operands(p);
    datapath_execute(n, ex);

    begin_control(p);
    net_id leaves = AND(n, p->shell->running, p->moving, p->valid[STAGE_EX]);
    net_id branch = flag(ex, WIRE_BRANCH), taken = flag(ex, WIRE_TAKEN);
    /* A misaligned target is the only trap of a branch or jump, so neither waits for the slower range check. */
    net_id sound = net_not(n, AND(n, taken, ex->of[WIRE_TARGET].bit[1]));
    net_id resolve = AND(n, leaves, OR(n, branch, flag(ex, WIRE_JUMP)), sound);
    p->halt = AND(n, leaves, flag(ex, WIRE_TRAPS));
    p->flush = p->advanced ? AND(n, resolve, prediction_is_wrong(p)) : resolve;
    p->training = (struct training){AND(n, leaves, branch, sound), taken, ex->of[WIRE_PC]};

    struct bus *outputs = p->shell->outputs;
    outputs[OUTPUT_HALT] = NETS(p->halt);
    outputs[OUTPUT_FLUSH] = NETS(p->flush);
    outputs[OUTPUT_RESOLVE] = NETS(resolve);
    outputs[OUTPUT_CONDITIONAL] = NETS(p->training.enable);
    outputs[OUTPUT_TAKEN] = NETS(AND(n, resolve, taken));
    outputs[OUTPUT_MISPREDICT] = NETS(p->advanced ? p->flush : NET_LOW);
}

static void build_fetch(struct pipeline *p)
{
    struct netlist *n = p->n;
    struct wires *fetch = &p->done[STAGE_IF], *ex = &p->done[STAGE_EX];
    struct bus pc = fetch->of[WIRE_PC];
    struct memory_response response = shell_memory(p->shell, SHELL_INSTRUCTION_MEMORY, pc);
    datapath_begin_fetch(p->n);
    net_id fault = datapath_fetch_fault(n, pc);
    fetch->of[WIRE_WORD] = response.word;
    fetch->of[WIRE_FETCH_FAULT] = NETS(fault);
    struct bus predicted = p->advanced ? predictor_build(p->shell, fetch, &p->training) : datapath_next_pc(n, pc);
    fetch->of[WIRE_PREDICTED_PC] = predicted;

    datapath_begin_fetch(p->n);
    net_id request = AND(n, p->valid[STAGE_IF], net_not(n, fault));
    p->fetch_waits = AND(n, request, net_not(n, response.ready));
    net_id advance = AND(n, p->shell->running, p->moving, net_not(n, p->hazard), net_not(n, p->fetch_waits));
    struct bus kept = bus_mux(n, p->shell->reset, pc, p->shell->start_pc);
    struct bus real = bus_mux(n, flag(ex, WIRE_TAKEN), ex->of[WIRE_LINK], ex->of[WIRE_TARGET]);
    netlist_connect(n, pc, bus_mux(n, p->flush, bus_mux(n, advance, kept, predicted), real));
    p->shell->outputs[OUTPUT_FETCH_VALID] = NETS(request);
    p->shell->outputs[OUTPUT_FETCH_RELEASE] = NETS(AND(n, request, OR(n, p->halt, p->flush, advance)));
}

/* Moves an instruction into `stage` while `enable` is high. It is a bubble unless `arrives`, and gone unless `kept`. */
static void connect_stage(struct pipeline *p, enum stage stage, net_id enable, net_id arrives, net_id kept)
{
    struct netlist *n = p->n;
    begin_control(p);
    net_id valid = net_mux(n, enable, p->valid[stage], AND(n, p->valid[stage - 1], arrives));
    netlist_connect(n, NETS(p->valid[stage]), NETS(AND(n, p->shell->running, kept, valid)));
    begin_registers(p);
    for (enum wire wire = 0; wire < WIRE_COUNT; wire++) {
        struct bus held = p->held[stage].of[wire];
        if (held.width)
            netlist_connect(n, held, bus_mux(n, enable, held, p->done[stage - 1].of[wire]));
    }
}

static void connect_stages(struct pipeline *p)
{
    struct netlist *n = p->n;
    begin_control(p);
    net_id kept = net_not(n, OR(n, p->halt, p->flush)), clear = net_not(n, p->hazard);
    net_id fetching = OR(n, p->shell->reset, AND(n, p->valid[STAGE_IF], net_not(n, p->halt)));
    netlist_connect(n, NETS(p->valid[STAGE_IF]), NETS(fetching));
    p->shell->outputs[OUTPUT_STALL] = NETS(AND(n, p->moving, kept, p->hazard));
    connect_stage(p, STAGE_ID, AND(n, p->moving, clear), net_not(n, p->fetch_waits), kept);
    connect_stage(p, STAGE_EX, p->moving, clear, kept);
    connect_stage(p, STAGE_MEM, p->moving, NET_HIGH, NET_HIGH);
    connect_stage(p, STAGE_WB, p->moving, NET_HIGH, NET_HIGH);
}

void pipeline_build(struct shell *shell)
{
    struct pipeline *p = xcalloc(1, sizeof *p);
    p->shell = shell;
    p->n = shell->netlist;
    p->advanced = shell->config->core == CORE_ADVANCED;
    add_registers(p);
    build_decode(p);
    build_memory_and_writeback(p);
    build_execute(p);
    build_fetch(p);
    connect_stages(p);
    free(p);
}
