/* Which address a wrong-path load is given. */
#include "common/alloc.h"
#include "sim/ooo/wrong_path.h"
#include "tests/support/check.h"
#include <stdlib.h>

enum { SLOTS = 64, INDEX = 1, OTHER = 2, LOADED = 3, FIRST = 10 };
enum kind { STEP_INDEX, HALVE_INDEX, STEP_OTHER, LOAD_AT_INDEX, KIND_COUNT, END = KIND_COUNT };

struct step {
    enum kind kind;
    uint64_t address;
};

struct scripted {
    struct source source;
    struct source_code *code[KIND_COUNT];
    const struct step *next;
};

static bool next_instruction(struct source *source, uint64_t most_rounds, struct source_instruction *instruction)
{
    (void)most_rounds;
    struct scripted *script = (struct scripted *)source;
    if (script->next->kind == END)
        return false;
    *instruction = (struct source_instruction){script->code[script->next->kind], &script->next->address, 0, 1};
    script->next++;
    return true;
}

static struct source_code *make_code(enum kind kind)
{
    struct source_code *code = xcalloc(1, sizeof *code + sizeof *code->micro_ops);
    bool loads = kind == LOAD_AT_INDEX;
    uint8_t operand = kind == STEP_OTHER ? OTHER : INDEX;
    *code = (struct source_code){.signature = (uint64_t)kind << 40, .first_number = kind, .micro_op_count = 1};
    code->micro_ops[0] = (struct micro_op){.unit = loads ? UNIT_LOAD : UNIT_ALU,
                                           .sources = {operand},
                                           .destinations = {loads ? LOADED : operand},
                                           .source_count = 1,
                                           .destination_count = 1,
                                           .access = loads ? 0 : MICRO_OP_NO_ACCESS};
    return code;
}

/* `history` has the load's earlier addresses, then 0. Each step of `wrong` has the address that it must be given. */
static void check_addresses(const uint64_t *history, const struct step *true_path, const struct step *wrong)
{
    static const struct source_ops ops = {.next_instruction = next_instruction};
    struct scripted script = {.source.ops = &ops, .next = true_path};
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        script.code[kind] = make_code(kind);
    struct simulation simulation = {.source = &script.source, .budget.instructions = UINT64_MAX};
    window_init(&simulation.window, &(struct window_plan){0, WINDOW_UNSET, WINDOW_UNSET, 0, WINDOW_UNSET, false});
    struct path path;
    struct path_op slots[SLOTS];
    path_init(&path, &simulation, FIRST, SLOTS);
    struct wrong_path *inferred = wrong_path_create(&path, slots, SLOTS - 1);
    for (uint64_t i = 0; history[i]; i++)
        wrong_path_learn(inferred, &(struct path_op){.code = script.code[LOAD_AT_INDEX], .address = history[i]}, i + 1);
    wrong_path_begin(inferred, FIRST);
    for (uint64_t i = 0; wrong[i].kind != END; i++) {
        slots[FIRST + i] = (struct path_op){.code = script.code[wrong[i].kind]};
        CHECK_EQUAL(wrong_path_address(inferred, FIRST + i), wrong[i].address);
    }
    wrong_path_destroy(inferred);
    path_release(&path);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        free(script.code[kind]);
}

#define STEPS(...) ((struct step[]){__VA_ARGS__, {END, 0}})

TEST(a_load_that_both_paths_make_has_its_true_address)
{
    check_addresses(
        (uint64_t[]){800, 0}, STEPS({STEP_INDEX, 0}, {LOAD_AT_INDEX, 5000}, {STEP_INDEX, 0}, {LOAD_AT_INDEX, 3000}),
        STEPS({STEP_OTHER, 0}, {STEP_INDEX, 0}, {LOAD_AT_INDEX, 5000}, {STEP_INDEX, 0}, {LOAD_AT_INDEX, 3000}));
}

TEST(a_load_that_depends_on_the_wrong_path_learns_nothing_from_the_future)
{
    const struct step *true_path = STEPS({STEP_INDEX, 0}, {LOAD_AT_INDEX, 5000});
    check_addresses((uint64_t[]){100, 900, 800, 0}, true_path, STEPS({HALVE_INDEX, 0}, {LOAD_AT_INDEX, 800}));
    check_addresses((uint64_t[]){0}, true_path, STEPS({HALVE_INDEX, 0}, {LOAD_AT_INDEX, SOURCE_NO_ADDRESS}));
}

TEST(a_loop_that_runs_on_continues_its_stride)
{
    check_addresses((uint64_t[]){100, 108, 116, 0}, STEPS({STEP_OTHER, 0}),
                    STEPS({STEP_INDEX, 0}, {LOAD_AT_INDEX, 124}, {STEP_INDEX, 0}, {LOAD_AT_INDEX, 132}));
}
