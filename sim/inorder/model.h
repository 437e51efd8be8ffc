/* The seam between the run loop and a core of either fidelity, and the rules on which both agree in every cycle.
 *
 * Decoding. ECALL and EBREAK are their two exact words. FENCE (funct3 0) does nothing and uses no register. FENCE.I,
 * the CSR instructions and all else outside RV32I are illegal. A terminal instruction found in IF or ID uses no
 * register. A store uses both of its registers.
 *
 * Traps, first that applies: fetch fault (the PC is out of range or not a multiple of 4; no request is made, and
 * nothing is waited for), illegal, ECALL, EBREAK, misaligned target of a jump or taken branch, misaligned access,
 * access out of range. An instruction that traps makes no data request, writes no register, does not resolve and does
 * not train. Its attempt is the last: the loop does not clock the core again.
 *
 * Single. Each cycle is one attempt. Only STAGE_IF is valid, and no event is ever raised.
 *
 * Pipelines. The first cycle after reset fetches at the start PC. STAGE_IF is valid until the core has halted. The
 * fetch request is valid when STAGE_IF is valid and the PC does not fault, also during a stall or a data wait. MEM
 * makes the data request, and WB retires. At each edge, the first of these that applies decides what moves:
 *   data wait   (the data request is valid and not ready) nothing moves, retires or trains, and no event is raised;
 *   halt        (EX holds an instruction that traps; all traps are known there) it moves on, the two younger
 *               instructions are dropped, and nothing is fetched again; the PC no longer matters;
 *   flush       (EX resolves a branch or jump: any in baseline, one with a wrong next PC in advanced) it moves on, the
 *               two younger instructions are dropped, and the PC becomes its real next PC;
 *   stall       (ID uses a register other than x0 that is written by an instruction in EX, MEM or WB in baseline, or by
 *               a load in EX in advanced) IF and ID hold, and EX gets a bubble;
 *   fetch wait  (the fetch request is valid and not ready) IF holds, and ID gets a bubble;
 *   otherwise   everything moves, and the PC becomes the predicted next PC.
 * The fetch request is released at a halt, at a flush and when everything moves; the data request, when it is ready.
 *
 * Prediction. Baseline always fetches PC+4. Advanced looks at the fetched word's opcode alone: JAL goes to its target,
 * BRANCH to its target if the predictor says taken (backward-taken: if the offset is negative), and all else to PC+4.
 * The table is read in the cycle in which the instruction leaves IF, and a conditional branch trains it at the edge
 * at which it resolves. */
#ifndef SIM_INORDER_MODEL_H
#define SIM_INORDER_MODEL_H

#include "sim/inorder/port.h"
#include "sim/isa/hart.h"
#include "sim/measure/outcome.h"

enum stage { STAGE_IF, STAGE_ID, STAGE_EX, STAGE_MEM, STAGE_WB, STAGE_COUNT };

static inline const char *stage_name(enum stage stage)
{
    static const char *const names[STAGE_COUNT] = {"if", "id", "ex", "mem", "wb"};
    return names[stage];
}

/* One clock cycle. What is not valid may hold anything: the loop ignores it. */
struct cycle_report {
    /* Settled, just before the edge. */
    uint32_t pc[STAGE_COUNT];
    bool valid[STAGE_COUNT];
    struct port_pins fetch, data;
    bool halt, flush, stall;
    bool resolve;     /* a branch or jump leaves EX; the next three are false without it */
    bool conditional; /* it is a branch */
    bool taken;       /* true for a jump */
    bool mispredict;  /* advanced only: its predicted and its real next PC differ */

    /* The attempt that the edge completes. The loop knows its store, if any, from the data port. */
    struct {
        bool valid;
        uint8_t trap; /* enum trap */
        uint8_t rd;   /* 0 when no register is written, as with a trap */
        uint32_t pc;
        uint32_t value; /* that rd holds after the edge */
    } retire;
};

/* The simulator's own work since reset settled. */
struct model_work {
    uint64_t events, evaluations, wire_changes, max_queue_depth;
};

/* What a core is made from. The registers are zero and the PC is the entry point, unless --skip has run first. */
struct model_setup {
    const struct inorder_config *config;
    const struct port *instructions, *data; /* they outlive the core */
    uint32_t pc, registers[32];
};

struct model;

struct model_ops {
    /* Simulates one cycle and its edge. False, with `outcome` set, when the cycle cannot be trusted:
     * STATUS_TIMING_VIOLATION for a broken setup or hold time, STATUS_MISMATCH for an active pin that is unknown. */
    bool (*cycle)(struct model *model, struct cycle_report *report, struct outcome *outcome);
    /* The register file after the last edge. False if a bit of it is unknown. */
    bool (*registers)(const struct model *model, uint32_t registers[32]);
    void (*destroy)(struct model *model);
};

/* A core embeds this as its first member, and is handed over with its reset settled. */
struct model {
    const struct model_ops *ops;
    struct model_work work;
};

#endif
