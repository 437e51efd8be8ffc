/* The fidelities agree on any words, and the run loop catches a core that goes wrong. */
#include "common/alloc.h"
#include "common/number.h"
#include "sim/inorder/behavioral.h"
#include "sim/inorder/inorder.h"
#include "sim/isa/encoding.h"
#include "sim/netlist/core.h"
#include "sim/netlist/reference.h"
#include "sim/source/oracle.h"
#include "sim/workload/assembler.h"
#include "sim/workload/bare.h"
#include "sim/workload/programs.h"
#include "tests/support/check.h"
#include <stdio.h>

enum { SLOW_PERIOD = 200, ARRAY_SUM = 1 };

struct trial {
    struct outcome outcome;
    bool verified;
    json_t *cycles;
};

static struct trial run(const char *source, const struct inorder_config *config, model_factory *factory, void *context)
{
    struct elf_image image;
    struct error err;
    REQUIRE_OK(assemble(&image, source, &err), &err);
    struct guest *guest = bare_create(&image, &(struct bare_verdict){.ending = TRAP_EBREAK});
    struct simulation simulation = {
        .source = oracle_source_create(guest), .budget = {300, UINT64_MAX, UINT64_MAX}, .observations = json_object()};
    window_init(&simulation.window,
                &(struct window_plan){.start_pc = WINDOW_UNSET, .stop_pc = WINDOW_UNSET, .instructions = WINDOW_UNSET});
    json_t *cycles = json_array();
    inorder_run(&simulation, config, cycles, factory, context);
    source_destroy(simulation.source);
    json_decref(simulation.observations);
    elf_release(&image);
    return (struct trial){simulation.outcome, simulation.verified, cycles};
}

static struct model *create_behavioral(const struct model_setup *setup, void *context)
{
    (void)context;
    return behavioral_create(setup);
}

static struct model *create_reference(const struct model_setup *setup, void *context)
{
    (void)context;
    return reference_create(setup);
}

/* Mostly an RV32I instruction on few registers and with near targets, now and then with one bit wrong. */
static uint32_t random_word(uint64_t *state)
{
    const struct encoding *encoding;
    do
        encoding = &encodings[random_next(state) % OP_ILLEGAL];
    while (!(encoding->isas >> ISA_RV32I & 1) || encoding->unit == UNIT_SYSTEM);
    uint32_t fields = (uint32_t)random_next(state) & 0xfe318f80U;
    if (encoding->fields & FIELD_IMM_B)
        fields = (fields & 0x00318000U) | (uint32_t)(1 + random_next(state) % 3) << 9;
    else if (encoding->fields & FIELD_IMM_J)
        fields = (fields & 0x180U) | (uint32_t)(1 + random_next(state) % 3) << 22;
    else if (encoding->fields & FIELD_BASE && random_next(state) % 8)
        fields &= encoding->fields & FIELD_IMM_S ? 0x00300e00U : 0x03c00180U;
    uint32_t word = encoding->bits | (fields & ~encoding->mask);
    return random_next(state) % 24 ? word : word ^ 1U << random_next(state) % 32;
}

static struct inorder_config random_machine(uint64_t *state)
{
    struct inorder_config config = {.core = (enum inorder_core)min_u64(random_next(state) % 4, CORE_ADVANCED),
                                    .predictor_entries = 1U << random_next(state) % 4,
                                    .period_ticks = SLOW_PERIOD};
    if (config.core != CORE_ADVANCED)
        return config;
    config.predictor = (enum inorder_predictor)(random_next(state) % inorder_predictor_words.count);
    config.instruction_memory = random_next(state) % 2 ? MEMORY_FF : MEMORY_NOR_FLASH;
    config.data_memory = random_next(state) % 2 ? MEMORY_FF : MEMORY_DRAM;
    return config;
}

TEST(the_fidelities_and_the_oracle_agree_on_random_words_and_machines)
{
    size_t cycles = 0;
    for (uint64_t seed = 0; seed < 150; seed++) {
        uint64_t state = seed;
        char source[1024] = ".word";
        for (int i = 0, used = 5; i < 60; i++)
            used += snprintf(source + used, sizeof source - (size_t)used, " %u", random_word(&state));
        struct inorder_config config = random_machine(&state);
        struct trial behavioral = run(source, &config, create_behavioral, NULL);
        struct trial reference = run(source, &config, create_reference, NULL);
        CHECK_TEXT(reference.outcome.reason, behavioral.outcome.reason);
        CU_ASSERT(behavioral.verified && reference.verified && json_equal(behavioral.cycles, reference.cycles));
        cycles += json_array_size(reference.cycles);
        json_decref(behavioral.cycles);
        json_decref(reference.cycles);
    }
    CU_ASSERT(cycles > 4000);
}

enum fault { NO_FAULT, WRONG_PC, WRONG_RESULT, WRONG_STORE, WRONG_TRAP, WRONG_REGISTER, WRONG_MEMORY };

struct faulty_core {
    struct model model, *inner;
    enum fault fault;
    uint32_t *memory;
};

static bool faulty_cycle(struct model *model, struct cycle_report *report, struct outcome *outcome)
{
    struct faulty_core *core = (struct faulty_core *)model;
    bool ok = core->inner->ops->cycle(core->inner, report, outcome);
    report->retire.pc += core->fault == WRONG_PC ? 4 : 0;
    report->retire.value ^= core->fault == WRONG_RESULT;
    report->data.write_data ^= core->fault == WRONG_STORE;
    if (core->fault == WRONG_TRAP && report->retire.trap)
        report->retire.trap = TRAP_ECALL;
    core->memory[PORT_WORDS - 1] = core->fault == WRONG_MEMORY;
    return ok;
}

static bool faulty_registers(const struct model *model, uint32_t registers[32])
{
    const struct faulty_core *core = (const struct faulty_core *)model;
    bool known = core->inner->ops->registers(core->inner, registers);
    registers[31] ^= core->fault == WRONG_REGISTER;
    return known;
}

static void faulty_destroy(struct model *model)
{
    struct faulty_core *core = (struct faulty_core *)model;
    core->inner->ops->destroy(core->inner);
}

static struct model *create_faulty(const struct model_setup *setup, void *context)
{
    static const struct model_ops ops = {faulty_cycle, faulty_registers, faulty_destroy};
    struct faulty_core *core = context;
    core->model.ops = &ops;
    core->inner = behavioral_create(setup);
    core->memory = setup->data->words;
    return &core->model;
}

TEST(the_oracle_catches_each_kind_of_wrong_state)
{
    static const char *const words[] = {"as expected", "the pc",           "the result",           "the value stored",
                                        "the trap",    "a final register", "final word at 0x3fffc"};
    struct inorder_config config = {.core = CORE_ADVANCED, .predictor_entries = 1, .period_ticks = SLOW_PERIOD};
    for (enum fault fault = NO_FAULT; fault <= WRONG_MEMORY; fault++) {
        struct trial trial =
            run(fixed_program(ARRAY_SUM)->source, &config, create_faulty, &(struct faulty_core){.fault = fault});
        CHECK_EQUAL(trial.outcome.status, fault ? STATUS_MISMATCH : STATUS_PASSED);
        CHECK_EQUAL(trial.verified, !fault);
        CHECK_CONTAINS(trial.outcome.reason, words[fault]);
        json_decref(trial.cycles);
    }
}

/* Every XOR gate takes the kind and the delay of the gate in `context`, and its open input. */
static struct model *create_altered(const struct model_setup *setup, void *context)
{
    const struct gate *change = context;
    struct netlist *n = core_netlist(setup->config);
    for (struct gate *gate = n->gates; gate < n->gates + n->gate_count; gate++) {
        if (gate->kind != GATE_XOR)
            continue;
        gate->kind = change->kind;
        gate->delay_ticks = change->delay_ticks;
        gate->in[0] = change->in[0] == NET_OPEN ? NET_OPEN : gate->in[0];
    }
    return reference_create_from(n, setup);
}

TEST(a_wrong_slow_or_open_gate_ends_a_reference_run)
{
    struct {
        struct gate change;
        enum status status;
        const char *words;
    } cases[] = {
        {{.kind = GATE_XOR, .delay_ticks = 3}, STATUS_PASSED, "as expected"},
        {{.kind = GATE_OR2, .delay_ticks = 3}, STATUS_MISMATCH, "the oracle's"},
        {{.kind = GATE_XOR, .delay_ticks = SLOW_PERIOD / 2}, STATUS_TIMING_VIOLATION, "setup"},
        {{.kind = GATE_XOR, .delay_ticks = 3, .in = {NET_OPEN}}, STATUS_MISMATCH, "is unknown"},
    };
    struct inorder_config config = {.core = CORE_SINGLE, .period_ticks = SLOW_PERIOD};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct trial trial = run(fixed_program(ARRAY_SUM)->source, &config, create_altered, &cases[i].change);
        CHECK_EQUAL(trial.outcome.status, cases[i].status);
        CHECK_CONTAINS(trial.outcome.reason, cases[i].words);
        json_decref(trial.cycles);
    }
}
