#include "sim/inorder/behavioral.h"
#include "common/alloc.h"
#include "sim/inorder/predictor.h"
#include <stdlib.h>

enum { FUNCT3_MASK = 0x7000 };

/* An instruction on its way, as an interstage register holds it. */
struct latch {
    struct insn insn;
    uint32_t pc, predicted_pc, next_pc;
    uint32_t a, b;  /* rs1 and rs2 */
    uint32_t value; /* for rd; from EX to MEM, an access's address */
    uint8_t trap;
    bool valid, taken;
};

struct decoded {
    struct insn insn;
    uint32_t word;
    uint8_t trap;
};

struct behavioral {
    struct model model;
    const struct port *instructions, *data;
    bool predicts, forwards, halted;
    uint32_t pc, registers[32];
    struct latch id, ex, mem, wb; /* each is its stage's input */
    struct direction_table directions;
    struct decoded decoded[PORT_WORDS]; /* by address, to spare the decoder a word that it has seen there */
};

static bool fetch_faults(uint32_t pc)
{
    return pc % 4 || pc >= PORT_BYTES;
}

static void decode_word(struct decoded *decoded, uint32_t word)
{
    struct insn *insn = &decoded->insn;
    insn_decode(insn, word, ISA_RV32I);
    decoded->word = word;
    decoded->trap = insn->unit != UNIT_SYSTEM ? TRAP_NONE
                    : insn->op == OP_ECALL    ? TRAP_ECALL
                    : insn->op == OP_EBREAK   ? TRAP_EBREAK
                                              : TRAP_ILLEGAL;
    if (decoded->trap == TRAP_NONE)
        return;
    /* Fetch predicts from the opcode alone, so an illegal branch keeps its offset. */
    struct insn plain;
    insn_decode(&plain, word & ~(uint32_t)FUNCT3_MASK, ISA_RV32I);
    *insn = (struct insn){.length = 4, .unit = UNIT_SYSTEM};
    if (plain.op == OP_BEQ) {
        insn->imm = plain.imm;
        insn->control = plain.control;
    }
}

static void fetch(struct behavioral *core, struct latch *latch)
{
    latch->valid = true;
    latch->pc = core->pc;
    if (fetch_faults(core->pc)) {
        latch->insn = (struct insn){.unit = UNIT_SYSTEM};
        latch->trap = TRAP_FETCH_FAULT;
        return;
    }
    struct decoded *decoded = &core->decoded[core->pc / 4];
    uint32_t word = port_word(core->instructions, core->pc);
    if (decoded->word != word || !decoded->insn.length)
        decode_word(decoded, word);
    latch->insn = decoded->insn;
    latch->trap = decoded->trap;
}

static uint32_t predict(const struct behavioral *core, const struct latch *latch)
{
    const struct insn *insn = &latch->insn;
    bool taken = core->predicts &&
                 (insn->control == CONTROL_CONDITIONAL ? direction_predict(&core->directions, latch->pc, insn->imm)
                                                       : insn->op == OP_JAL && !latch->trap);
    return latch->pc + (taken ? (uint32_t)insn->imm : 4);
}

static void read_registers(const struct behavioral *core, struct latch *latch)
{
    latch->a = core->registers[latch->insn.rs1];
    latch->b = core->registers[latch->insn.rs2];
}

static void execute(struct latch *latch)
{
    const struct insn *insn = &latch->insn;
    if (latch->trap)
        return;
    struct insn_result result;
    insn_compute(insn, ISA_RV32I, latch->pc, sext32(latch->a), sext32(latch->b), 0, 0, &result);
    latch->value = (uint32_t)result.value;
    latch->next_pc = (uint32_t)result.next_pc;
    latch->taken = result.taken;
    bool store = insn->unit == UNIT_STORE;
    if (latch->next_pc % 4)
        latch->trap = TRAP_FETCH_MISALIGNED;
    else if (insn->access_bytes && latch->value & (insn->access_bytes - 1U))
        latch->trap = store ? TRAP_STORE_MISALIGNED : TRAP_LOAD_MISALIGNED;
    else if (insn->access_bytes && latch->value >= PORT_BYTES)
        latch->trap = store ? TRAP_STORE_FAULT : TRAP_LOAD_FAULT;
}

static struct port_pins data_request(const struct behavioral *core, const struct latch *latch)
{
    if (!latch->valid || latch->trap || !latch->insn.access_bytes)
        return (struct port_pins){0};
    unsigned lane = latch->value % 4, lanes = latch->insn.unit == UNIT_STORE ? (1U << latch->insn.access_bytes) - 1 : 0;
    return (struct port_pins){.valid = true,
                              .release = port_ready(core->data),
                              .address = latch->value,
                              .write_mask = (uint8_t)(lanes << lane),
                              .write_data = latch->b << 8 * lane};
}

static void finish_load(const struct behavioral *core, struct latch *latch)
{
    if (!latch->valid || latch->trap || latch->insn.unit != UNIT_LOAD)
        return;
    uint32_t bytes = port_word(core->data, latch->value) >> 8 * (latch->value % 4);
    latch->value = (uint32_t)insn_load_value(&latch->insn, bytes & byte_mask(latch->insn.access_bytes));
}

static void write_back(struct behavioral *core, const struct latch *latch, struct cycle_report *report)
{
    uint8_t rd = latch->trap ? 0 : latch->insn.rd;
    if (rd)
        core->registers[rd] = latch->value;
    report->retire.valid = true;
    report->retire.pc = latch->pc;
    report->retire.trap = latch->trap;
    report->retire.rd = rd;
    report->retire.value = core->registers[rd];
}

/* A cycle is one event, and evaluates the one component. */
static void count_cycle(struct model *model)
{
    model->work.events++;
    model->work.evaluations++;
}

static bool single_cycle(struct model *model, struct cycle_report *report, struct outcome *outcome)
{
    (void)outcome;
    struct behavioral *core = (struct behavioral *)model;
    count_cycle(model);
    *report = (struct cycle_report){.pc[STAGE_IF] = core->pc,
                                    .valid[STAGE_IF] = true,
                                    .fetch = {.valid = !fetch_faults(core->pc), .address = core->pc, .release = true}};
    struct latch *latch = &core->ex;
    fetch(core, latch);
    read_registers(core, latch);
    execute(latch);
    report->data = data_request(core, latch);
    finish_load(core, latch);
    write_back(core, latch, report);
    core->pc = latch->next_pc;
    return true;
}

static bool feeds(const struct latch *producer, const struct latch *consumer)
{
    uint8_t rd = producer->insn.rd;
    return producer->valid && rd && (rd == consumer->insn.rs1 || rd == consumer->insn.rs2);
}

static bool must_stall(const struct behavioral *core)
{
    if (!core->id.valid)
        return false;
    if (core->forwards)
        return core->ex.insn.unit == UNIT_LOAD && feeds(&core->ex, &core->id);
    return feeds(&core->ex, &core->id) || feeds(&core->mem, &core->id) || feeds(&core->wb, &core->id);
}

static void forward(const struct latch *producer, struct latch *consumer)
{
    uint8_t rd = producer->valid ? producer->insn.rd : 0;
    if (rd && rd == consumer->insn.rs1)
        consumer->a = producer->value;
    if (rd && rd == consumer->insn.rs2)
        consumer->b = producer->value;
}

static void execute_stage(struct behavioral *core, struct cycle_report *report)
{
    struct latch *ex = &core->ex;
    if (core->forwards) {
        forward(&core->wb, ex);
        forward(&core->mem, ex);
    }
    execute(ex);
    report->halt = ex->trap != TRAP_NONE;
    if (report->halt || ex->insn.control == CONTROL_NONE)
        return;
    report->resolve = true;
    report->conditional = ex->insn.control == CONTROL_CONDITIONAL;
    report->taken = ex->taken;
    report->mispredict = core->predicts && ex->next_pc != ex->predicted_pc;
    report->flush = report->mispredict || !core->predicts;
}

/* Moves IF and ID on, once the later stages have moved. */
static void advance_front(struct behavioral *core, struct cycle_report *report)
{
    if (report->halt || report->flush) {
        core->halted = report->halt;
        core->pc = core->mem.next_pc;
        core->id.valid = core->ex.valid = false;
        report->fetch.release = true;
    } else if (report->stall) {
        core->ex.valid = false;
    } else {
        core->ex = core->id;
        core->id.valid = false;
        if (core->halted || (report->fetch.valid && !port_ready(core->instructions)))
            return;
        fetch(core, &core->id);
        core->pc = core->id.predicted_pc = predict(core, &core->id);
        report->fetch.release = true;
    }
}

static bool pipeline_cycle(struct model *model, struct cycle_report *report, struct outcome *outcome)
{
    (void)outcome;
    struct behavioral *core = (struct behavioral *)model;
    count_cycle(model);
    *report =
        (struct cycle_report){.pc = {core->pc, core->id.pc, core->ex.pc, core->mem.pc, core->wb.pc},
                              .valid = {!core->halted, core->id.valid, core->ex.valid, core->mem.valid, core->wb.valid},
                              .fetch = {.valid = !core->halted && !fetch_faults(core->pc), .address = core->pc},
                              .data = data_request(core, &core->mem)};
    if (report->data.valid && !report->data.release)
        return true;
    if (core->ex.valid)
        execute_stage(core, report);
    report->stall = !report->halt && !report->flush && must_stall(core);
    /* Only the advanced core's ID sees the value that WB writes in the same cycle. */
    read_registers(core, &core->id);
    if (core->forwards)
        forward(&core->wb, &core->id);
    if (core->wb.valid)
        write_back(core, &core->wb, report);
    finish_load(core, &core->mem);
    core->wb = core->mem;
    core->mem = core->ex;
    advance_front(core, report);
    if (report->conditional)
        direction_train(&core->directions, core->mem.pc, report->taken);
    return true;
}

static bool copy_registers(const struct model *model, uint32_t registers[32])
{
    const struct behavioral *core = (const struct behavioral *)model;
    memcpy(registers, core->registers, sizeof core->registers);
    return true;
}

static void destroy(struct model *model)
{
    free(model);
}

struct model *behavioral_create(const struct model_setup *setup)
{
    static const struct model_ops single_ops = {single_cycle, copy_registers, destroy};
    static const struct model_ops pipeline_ops = {pipeline_cycle, copy_registers, destroy};
    const struct inorder_config *config = setup->config;
    struct behavioral *core = xcalloc(1, sizeof *core);
    core->model.ops = inorder_core_traits[config->core].pipelined ? &pipeline_ops : &single_ops;
    core->model.work.max_queue_depth = 1;
    core->instructions = setup->instructions;
    core->data = setup->data;
    core->predicts = inorder_core_traits[config->core].predicts;
    core->forwards = inorder_core_traits[config->core].forwards;
    core->pc = setup->pc;
    memcpy(core->registers, setup->registers, sizeof core->registers);
    core->directions.kind = config->predictor;
    core->directions.index_mask = core->predicts ? config->predictor_entries - 1 : 0;
    return &core->model;
}
