/* The workload's part of a plan: its program, inputs and window. */
#include "common/number.h"
#include "common/suggest.h"
#include "sim/driver/inputs.h"
#include "sim/driver/setup.h"
#include "sim/linux/process.h"
#include "sim/workload/assembler.h"
#include "sim/workload/programs.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint32_t count_with_default(struct run_plan *plan, const char *key, uint32_t fallback)
{
    if (!plan_has(plan, key))
        json_object_set_new(plan->options, key, json_integer(fallback));
    return (uint32_t)plan_count(plan, key, 0);
}

static bool add_input(struct run_plan *plan, struct input_cache *cache, const char *key, enum input_kind kind,
                      struct error *err)
{
    return !plan_has(plan, key) ||
           !json_object_set(plan->inputs, key, input_hash(cache, plan_text(plan, key), kind, err));
}

static bool resolve_linux(struct run_plan *plan, struct input_cache *cache, struct error *err)
{
    plan->setup->kind = WORKLOAD_LINUX;
    count_with_default(plan, "expect_exit", 0);
    if (!process_check_image(plan->setup->image, plan_text(plan, "elf"), err))
        return false;
    if (!add_input(plan, cache, "stdin", INPUT_PLAIN, err))
        return error_wrap(err, "--stdin");
    if (!add_input(plan, cache, "expect_stdout", INPUT_PLAIN, err))
        return error_wrap(err, "--expect-stdout");
    const json_t *files = json_object_get(plan->options, "files");
    if (files)
        json_object_set_new(plan->inputs, "files", json_array());
    for (size_t i = 0; i < json_array_size(files); i++) {
        json_t *hash = input_hash(cache, json_string_value(json_array_get(files, i)), INPUT_STAGED, err);
        if (!hash)
            return error_wrap(err, "--files");
        json_array_append(json_object_get(plan->inputs, "files"), hash);
    }
    return true;
}

static bool resolve_bare_elf(struct run_plan *plan, struct error *err)
{
    struct run_setup *setup = plan->setup;
    if (!bare_check_image(setup->image, plan_text(plan, "elf"), err))
        return false;
    const struct elf_symbol *symbol = elf_find_symbol(setup->image, "tohost");
    uint64_t tohost = symbol ? symbol->address : plan_count(plan, "tohost", BARE_DEFAULT_TOHOST);
    if (tohost % 4 || tohost >= BARE_MEMORY_BYTES)
        return error_set(err, "tohost, 0x%" PRIx64 ", must be a multiple of 4 below 0x%x", tohost, BARE_MEMORY_BYTES);
    setup->verdict.tohost = (uint32_t)tohost;
    json_object_set_new(plan->options, "tohost", json_integer((json_int_t)tohost));
    return true;
}

static bool resolve_elf(struct run_plan *plan, struct input_cache *cache, struct error *err)
{
    struct run_setup *setup = plan->setup;
    json_t *hash;
    if (!(setup->image = input_elf(cache, plan_text(plan, "elf"), &hash, err)))
        return false;
    json_object_set(plan->inputs, "elf", hash);
    return plan->in_order || setup->image->xlen == 32 ? resolve_bare_elf(plan, err) : resolve_linux(plan, cache, err);
}

static bool resolve_kernel(struct run_plan *plan, struct input_cache *cache, struct error *err)
{
    struct run_setup *setup = plan->setup;
    struct kernel *kernel = &setup->kernel;
    kernel->name = plan_text(plan, "workload");
    kernel->passes = count_with_default(plan, "iterations", 128) + count_with_default(plan, "training_iterations", 0);
    kernel->size = count_with_default(plan, "size", 16);
    kernel->seed = count_with_default(plan, "seed", 1);
    if (!strcmp(kernel->name, "dependency"))
        kernel->distance = count_with_default(plan, "distance", 1);
    if (!strcmp(kernel->name, "branch-alias"))
        kernel->branch_spacing = count_with_default(plan, "branch_spacing", 16);
    if (!strcmp(kernel->name, "branch-pattern") && !plan_has(plan, "pattern"))
        json_object_set_new(plan->options, "pattern", json_string("alternating"));
    kernel->pattern = plan_text(plan, "pattern");
    setup->verdict = (struct bare_verdict){.ending = TRAP_EBREAK, .kernel = kernel};
    return (setup->image = input_kernel(cache, kernel, err));
}

static bool resolve_source(struct run_plan *plan, struct input_cache *cache, struct error *err)
{
    struct run_setup *setup = plan->setup;
    if (plan_has(plan, "champsim")) {
        setup->kind = WORKLOAD_CHAMPSIM;
        return add_input(plan, cache, "champsim", INPUT_CHAMPSIM, err);
    }
    setup->kind = WORKLOAD_BARE;
    if (plan_has(plan, "elf"))
        return resolve_elf(plan, cache, err);
    if (plan_has(plan, "workload"))
        return resolve_kernel(plan, cache, err);
    const struct fixed_program *program = fixed_program((unsigned)plan_count(plan, "program", 0));
    setup->image = &setup->assembled;
    setup->verdict.ending = program->ending;
    return assemble(&setup->assembled, program->source, err);
}

bool resolve_workload(struct run_plan *plan, struct input_cache *cache, struct error *err)
{
    if (!resolve_source(plan, cache, err))
        return false;
    enum workload_kind kind = plan->setup->kind;
    bool oracle = kind != WORKLOAD_CHAMPSIM;
    plan->capabilities = (struct source_capabilities){
        .oracle = oracle, .wrong_path = oracle, .operations = oracle, .addresses = !oracle};
    plan->can_checkpoint = plan->can_profile = kind == WORKLOAD_LINUX;
    if ((kind != WORKLOAD_BARE || !plan_has(plan, "elf")) &&
        !rules_forbid(plan, "tohost", "needs a bare-metal RV32I --elf", err))
        return false;
    if (kind != WORKLOAD_LINUX && plan_has(plan, "args"))
        return error_set(err, "arguments after '--' need a Linux program (a 64-bit --elf)");
    return kind == WORKLOAD_LINUX || rules_forbid(plan, "stdin env files expect_stdout expect_exit checkpoints",
                                                  "needs a Linux program (a 64-bit --elf)", err);
}

/* A trace's addresses take all 64 bits, which a count does not. */
static bool parse_address(const char *text, uint64_t *address, struct error *err)
{
    char *end;
    errno = 0;
    *address = strtoull(text, &end, 16);
    return (!strncasecmp(text, "0x", 2) && !*end && !errno && *address != WINDOW_UNSET) ||
           number_parse(text, address, err);
}

static bool find_marker(const struct elf_image *image, const char *text, uint64_t *address, struct error *err)
{
    *address = WINDOW_UNSET;
    if (!text)
        return true;
    if (isdigit((unsigned char)text[strspn(text, " ")]))
        return parse_address(text, address, err);
    if (!image)
        return error_set(err, "a ChampSim trace has no symbols; give an address in place of '%s'", text);
    const struct elf_symbol *symbol = elf_find_symbol(image, text);
    if (symbol) {
        *address = symbol->address;
        return true;
    }
    struct suggestion suggestion = {.word = text};
    for (size_t i = 0; i < image->symbol_count; i++)
        suggestion_offer(&suggestion, image->symbols[i].name);
    return error_set(err, "the program has no symbol '%s'%s", text,
                     image->symbol_count ? suggestion_hint(&suggestion) : "; it is stripped, so give an address");
}

bool resolve_window(struct run_plan *plan, struct error *err)
{
    struct run_setup *setup = plan->setup;
    bool body = plan_has(plan, "measure_body");
    setup->window = (struct window_plan){.warmup = plan_count(plan, "warmup", 0),
                                         .start_visits = plan_count(plan, "training_iterations", 0),
                                         .instructions = plan_count(plan, "instructions", WINDOW_UNSET)};
    if (!find_marker(setup->image, body ? "body_begin" : plan_text(plan, "start_pc"), &setup->window.start_pc, err))
        return error_wrap(err, "--start-pc");
    if (!find_marker(setup->image, body ? "body_end" : plan_text(plan, "stop_pc"), &setup->window.stop_pc, err))
        return error_wrap(err, "--stop-pc");
    return true;
}
