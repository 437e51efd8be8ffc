/* Small recordings of x86-64 code, whose counts and cycles follow from arithmetic. */
#include "common/alloc.h"
#include "common/file.h"
#include "sim/driver/driver.h"
#include "sim/recording/writer.h"
#include "tests/support/check.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CODE = 0x401000, ELSEWHERE = 0x7000, DATA = 0x10000000, LINE = 64, MUL_CYCLES = 5 };

struct assembled {
    const char *bytes;
    uint8_t length;
    uint16_t loaded, stored; /* bytes */
};

#define INSN(bytes, loaded, stored)              \
    {                                            \
        bytes, sizeof(bytes) - 1, loaded, stored \
    }
#define NOP INSN("\x90", 0, 0)
#define SQUARE_RAX INSN("\x48\x0f\xaf\xc0", 0, 0)      /* imul rax, rax */
#define SQUARE_RDI INSN("\x48\x0f\xaf\xff", 0, 0)      /* imul rdi, rdi */
#define ADD_LOADED INSN("\x48\x03\x1e", 8, 0)          /* add rbx, [rsi] */
#define STORE_YMM INSN("\xc5\xfe\x7f\x07", 0, 32)      /* vmovdqu [rdi], ymm0 */
#define LOAD_RBX INSN("\x48\x8b\x1e", 8, 0)            /* mov rbx, [rsi] */
#define REP_MOVSB INSN("\xf3\xa4", 1, 1)               /* rep movsb */
#define LOCKED_INCREMENT INSN("\xf0\xff\x06", 4, 4)    /* lock inc dword [rsi] */
#define SYSCALL INSN("\x0f\x05", 0, 0)                 /* syscall */
#define JUMP(offset) INSN("\xeb" offset, 0, 0)         /* jmp, from its end */
#define JUMP_IF_ZERO(offset) INSN("\x74" offset, 0, 0) /* jz */

#define BLOCK(writer, pc, ...) \
    add_block(writer, pc, (struct assembled[]){__VA_ARGS__}, COUNT_OF(((struct assembled[]){__VA_ARGS__})))

static uint32_t add_block(struct recording_writer *writer, uint64_t pc, const struct assembled *list, size_t count)
{
    uint8_t code[256];
    struct recorded_instruction instructions[32];
    struct access_shape accesses[64];
    struct recorded_block block = {pc, code, instructions, accesses, 0, (uint32_t)count, 0};
    for (size_t i = 0; i < count; i++) {
        memcpy(code + block.code_bytes, list[i].bytes, list[i].length);
        block.code_bytes += list[i].length;
        instructions[i] = (struct recorded_instruction){list[i].length, (uint8_t)(!!list[i].loaded + !!list[i].stored)};
        if (list[i].loaded)
            accesses[block.access_count++] = (struct access_shape){list[i].loaded, false};
        if (list[i].stored)
            accesses[block.access_count++] = (struct access_shape){list[i].stored, true};
    }
    return recording_writer_block(writer, &block);
}

static void run(struct recording_writer *writer, uint32_t block, uint64_t first_address, uint64_t second_address)
{
    recording_writer_run(writer, block, (uint64_t[]){first_address, second_address});
}

static const char *record_cut(void (*program)(struct recording_writer *writer), struct recording_cut cut)
{
    const char *path = check_scratch_path("test.recording");
    struct error err;
    struct recording_writer *writer = recording_writer_create(path, SET_X86_64, &cut, &err);
    REQUIRE_OK(writer, &err);
    program(writer);
    recording_writer_end(writer);
    bool finished = recording_writer_finish(writer, "", 0, NULL, &err);
    recording_writer_destroy(writer);
    REQUIRE_OK(finished, &err);
    return path;
}

static const char *record(void (*program)(struct recording_writer *writer))
{
    return record_cut(program, recording_cut_whole());
}

struct summary {
    char status[32], reason[1024]; /* the status is "refused" if there was no run */
    int64_t cycles, instructions, micro_ops, before, thread;
    int64_t loads, stores, branches, mispredicts, squashed, violations, l1d_accesses;
};

static struct summary summarize(const json_t *result)
{
    const json_t *counts = json_object_get(result, "observations");
    struct summary summary = {
        .cycles = json_get_integer(result, "cycles", -1),
        .instructions = json_get_integer(result, "retired_instructions", -1),
        .micro_ops = json_get_integer(result, "retired_micro_ops", -1),
        .before = json_get_integer(json_object_get(result, "window"), "instructions_before", -1),
        .thread = json_get_integer(json_object_get(result, "recording"), "thread", -1),
        .loads = json_get_integer(counts, "loads", -1),
        .stores = json_get_integer(counts, "stores", -1),
        .branches = json_get_integer(counts, "branches", -1),
        .mispredicts = json_get_integer(counts, "mispredicts", -1),
        .squashed = json_get_integer(counts, "squashed", -1),
        .violations = json_get_integer(counts, "order_violations", -1),
        .l1d_accesses = json_get_integer(counts, "l1d_accesses", -1),
    };
    snprintf(summary.status, sizeof summary.status, "%s", json_get_text(result, "status", ""));
    snprintf(summary.reason, sizeof summary.reason, "%s", json_get_text(result, "reason", ""));
    return summary;
}

/* `members` are the options' in JSON, with ' for ". */
static struct summary simulate(const char *path, const char *members)
{
    char *text = xformat("{%s}", members);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *options = json_loads(text, 0, NULL);
    free(text);
    REQUIRE(options);
    json_object_set_new(options, "recording", json_string(path));
    struct input_cache *cache = input_cache_create();
    struct error err = {0};
    struct run_plan *plan = driver_resolve(options, cache, &err);
    const char *directory = check_scratch_path("run");
    json_t *result =
        plan && file_make_directories(directory, &err) ? driver_execute(plan, directory, NULL, &err) : NULL;
    if (!result)
        result = json_pack("{ss ss}", "status", "refused", "reason", err.text);
    struct summary summary = summarize(result);
    json_decref(result);
    json_decref(options);
    run_plan_destroy(plan);
    input_cache_destroy(cache);
    return summary;
}

enum { ITERATIONS = 3000, CHAIN_LENGTH = 4 };

static void chain(struct recording_writer *writer)
{
    uint32_t loop = BLOCK(writer, CODE, SQUARE_RAX, ADD_LOADED, SQUARE_RAX, JUMP("\xf3"));
    for (int i = 0; i < ITERATIONS; i++)
        run(writer, loop, DATA, 0);
}

TEST(windows_count_instructions_and_a_chain_takes_its_latencies)
{
    struct summary result =
        simulate(record(chain), "'warmup': 4001, 'instructions': 4000, 'set': {'latency.mul': '5'}");
    CHECK_TEXT(result.status, "region");
    CHECK_EQUAL(result.before, 4001);
    CHECK_EQUAL(result.instructions, 4000);
    CHECK_EQUAL(result.micro_ops, 5000);
    CHECK_EQUAL(result.loads, 1000);
    CHECK_EQUAL(result.branches, 1000);
    CHECK_EQUAL(result.cycles, 2000 * MUL_CYCLES);
}

TEST(a_window_may_outlast_the_recording_and_a_budget_counts_instructions)
{
    const char *path = record(chain);
    struct summary rest = simulate(path, "'skip': 1002, 'instructions': 1000000");
    CHECK_TEXT(rest.status, "passed");
    CHECK_EQUAL(rest.instructions, ITERATIONS * CHAIN_LENGTH - 1002);
    struct summary limited = simulate(path, "'max_instructions': 402");
    CHECK_TEXT(limited.status, "instruction-limit");
    CHECK_EQUAL(limited.instructions, 402);
    CHECK_EQUAL(limited.micro_ops, 402 + 101);
    CHECK_CONTAINS(simulate(path, "'skip': 12000").reason, "ends after 12000 instructions");
}

enum { COPIED = 100 * LINE };

static void copy(struct recording_writer *writer, uint64_t distance)
{
    uint32_t round = BLOCK(writer, CODE, REP_MOVSB);
    for (uint64_t i = 0; i < COPIED; i++)
        run(writer, round, DATA - distance + i, DATA + i);
}

static void distant_copy(struct recording_writer *writer)
{
    copy(writer, 1 << 20);
}

static void overlapping_copy(struct recording_writer *writer)
{
    copy(writer, 1);
}

TEST(rounds_of_a_copy_move_a_line_at_a_time_and_count_one_by_one)
{
    struct summary lines = simulate(record(distant_copy), ""), bytes = simulate(record(overlapping_copy), "");
    CHECK_EQUAL(lines.instructions, COPIED);
    CHECK_EQUAL(lines.loads, COPIED);
    CHECK_EQUAL(lines.stores, COPIED);
    CHECK_EQUAL(bytes.instructions, COPIED);
    CHECK_EQUAL(bytes.micro_ops, LINE * lines.micro_ops);
}

TEST(a_window_or_a_budget_can_end_within_a_line_of_rounds)
{
    const char *path = record(distant_copy);
    struct summary window = simulate(path, "'skip': 3, 'warmup': 70, 'instructions': 101");
    CHECK_EQUAL(window.before, 73);
    CHECK_EQUAL(window.instructions, 101);
    CHECK_EQUAL(window.stores, 101);
    CHECK_EQUAL(simulate(path, "'max_instructions': 99").instructions, 99);
    CHECK_EQUAL(simulate(path, "'warmup': 70, 'stop_pc': '0x401000'").instructions, 1);
}

static void long_copy(struct recording_writer *writer)
{
    uint32_t round = BLOCK(writer, CODE, REP_MOVSB);
    for (uint64_t i = 0; i < 1 << 20; i++)
        run(writer, round, DATA / 2 + i, DATA + i);
}

TEST(a_cut_holds_all_the_rounds_that_the_largest_core_reads_beyond_its_window)
{
    const char *options = "'instructions': 20000, 'set': {'core.rob': '8192', 'core.lq': '4096', 'core.sq': '4096', "
                          "'core.int_registers': '16384', 'fetch.queue': '1024', 'fetch.ftq': '256'}";
    struct summary cut = simulate(record_cut(long_copy, (struct recording_cut){.instructions = 20000}), options);
    CHECK_TEXT(cut.status, "region");
    CHECK_EQUAL(cut.cycles, simulate(record(long_copy), options).cycles);
}

/* The store's address is late, and the load's is not. */
static void store_then_load(struct recording_writer *writer, uint64_t offset)
{
    uint32_t loop = BLOCK(writer, CODE, SQUARE_RDI, STORE_YMM, LOAD_RBX, JUMP("\xf3"));
    for (uint64_t i = 0; i < ITERATIONS; i++)
        run(writer, loop, DATA + i * 2 * LINE, DATA + i * 2 * LINE + offset);
}

static void load_within_store(struct recording_writer *writer)
{
    store_then_load(writer, 16);
}

static void load_across_lines(struct recording_writer *writer)
{
    store_then_load(writer, LINE - 4);
}

TEST(a_load_that_passes_a_wide_store_is_replayed_until_the_store_sets_learn)
{
    const char *path = record(load_within_store);
    struct summary learning = simulate(path, ""),
                   forgetful = simulate(path, "'set': {'core.store_sets': '0', 'ideal.l1d': 'true'}");
    CHECK_EQUAL(learning.violations, 1);
    CHECK_EQUAL(forgetful.violations, ITERATIONS);
    CHECK_EQUAL(forgetful.instructions, 4 * ITERATIONS);
}

TEST(a_load_beside_a_store_is_not_replayed_and_asks_for_both_its_lines)
{
    struct summary result = simulate(record(load_across_lines), "'set': {'ideal.l1d': 'true'}");
    CHECK_EQUAL(result.violations, 0);
    CU_ASSERT(result.l1d_accesses > 3 * ITERATIONS - 10 && result.l1d_accesses <= 3 * ITERATIONS);
}

/* fld pushes the x87 stack, and loads only in its second micro-op. */
static void late_load_within_store(struct recording_writer *writer)
{
    uint32_t loop = BLOCK(writer, CODE, SQUARE_RDI, STORE_YMM, INSN("\xdd\x06", 8, 0), JUMP("\xf4"));
    for (int i = 0; i < ITERATIONS; i++)
        run(writer, loop, DATA, DATA);
}

TEST(a_replay_that_starts_within_an_instruction_retires_each_micro_op_once)
{
    struct summary replayed = simulate(record(late_load_within_store), "'set': {'core.store_sets': '0'}");
    CU_ASSERT(replayed.violations > ITERATIONS / 2);
    CHECK_EQUAL(replayed.instructions, 4 * ITERATIONS);
    CHECK_EQUAL(replayed.micro_ops, 5 * ITERATIONS);
    CHECK_EQUAL(replayed.loads, ITERATIONS);
}

static void serializing(struct recording_writer *writer)
{
    uint32_t loop = BLOCK(writer, CODE, LOCKED_INCREMENT, SYSCALL, JUMP("\xf9"));
    for (int i = 0; i < ITERATIONS; i++)
        run(writer, loop, DATA, DATA);
}

TEST(fetch_waits_for_each_atomic_and_system_call_to_commit)
{
    enum { LEAST_FETCH_TO_COMMIT = 3 + 1 + 1 + 2 };
    struct summary result = simulate(record(serializing), "");
    CHECK_EQUAL(result.instructions, 3 * ITERATIONS);
    CU_ASSERT(result.cycles >= 2 * ITERATIONS * LEAST_FETCH_TO_COMMIT);
}

/* The handler comes after a branch, and after an instruction that is none. */
static void interrupted(struct recording_writer *writer)
{
    uint32_t whole = BLOCK(writer, CODE, NOP, JUMP("\xfd")), part = BLOCK(writer, CODE, NOP);
    uint32_t handler = BLOCK(writer, ELSEWHERE, NOP);
    for (int i = 0; i < ITERATIONS; i++) {
        run(writer, i % 2 ? whole : part, 0, 0);
        run(writer, handler, 0, 0);
    }
}

TEST(a_jump_that_no_branch_explains_is_no_misprediction)
{
    struct summary result = simulate(record(interrupted), "");
    CHECK_TEXT(result.status, "passed");
    CHECK_EQUAL(result.instructions, ITERATIONS / 2 * 5);
    CHECK_EQUAL(result.branches, ITERATIONS / 2);
    CHECK_EQUAL(result.mispredicts, 0);
}

enum { TOSSES = 100000, TAIL_AT = CODE + 9, END_AT = CODE + 0x100 };

/* A branch at random over a load. Its target is in the middle of the block that has the load. */
static void coin(struct recording_writer *writer)
{
    uint32_t head = BLOCK(writer, CODE, SQUARE_RAX, JUMP_IF_ZERO("\x03"));
    uint32_t both = BLOCK(writer, CODE + 6, ADD_LOADED, NOP, JUMP("\xf4")),
             tail = BLOCK(writer, TAIL_AT, NOP, JUMP("\xf4"));
    uint64_t state = 1;
    for (uint64_t i = 0; i < TOSSES; i++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        run(writer, head, 0, 0);
        run(writer, state >> 63 ? both : tail, DATA + i % 4096 * LINE, 0);
    }
    run(writer, BLOCK(writer, END_AT, NOP, NOP, NOP), 0, 0);
}

TEST(a_wrong_path_is_fetched_and_squashed_and_retires_nothing)
{
    const char *path = record(coin);
    struct summary inferred = simulate(path, "'instructions': 20000");
    struct summary none = simulate(path, "'instructions': 20000, 'no_wrong_path': true");
    struct summary ideal = simulate(path, "'instructions': 20000, 'set': {'ideal.branch': 'true'}");
    CU_ASSERT(inferred.mispredicts > 20000 / 5 / 3 && inferred.squashed > 5 * inferred.mispredicts);
    CU_ASSERT(inferred.l1d_accesses > inferred.loads);
    CU_ASSERT(none.mispredicts > 20000 / 5 / 3 && none.squashed == 0);
    CU_ASSERT(ideal.mispredicts == 0 && ideal.squashed == 0 && ideal.cycles < inferred.cycles);
    CU_ASSERT(inferred.loads == ideal.loads && inferred.micro_ops == ideal.micro_ops && none.loads == ideal.loads);
}

static const struct recording_cut middle = {.skip = 200000, .warm = 50000, .warmup = 1000, .instructions = 9000};

TEST(a_cut_recording_gives_what_the_whole_one_does_with_its_options_or_none)
{
    const char *window = "'skip': 200000, 'warm': '50000', 'warmup': 1000, 'instructions': 9000";
    const char *cut = record_cut(coin, middle);
    struct summary whole = simulate(record(coin), window);
    struct summary results[] = {simulate(cut, window), simulate(cut, "")};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        CHECK_TEXT(results[i].status, "region");
        CHECK_EQUAL(results[i].before, 201000);
        CHECK_EQUAL(results[i].cycles, whole.cycles);
        CHECK_EQUAL(results[i].squashed, whole.squashed);
    }
}

TEST(a_window_that_was_cut_away_is_an_error_that_says_what_is_left)
{
    const char *cut = record_cut(coin, middle);
    const char *windows[] = {"'skip': 10, 'instructions': 10", "'skip': 200000, 'warm': '150000', 'instructions': 10",
                             "'skip': 200000", "'skip': 200000, 'stop_pc': '0x401100'",
                             "'skip': 200000, 'start_pc': '0x401100', 'instructions': 1"};
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        struct summary result = simulate(cut, windows[i]);
        CHECK_TEXT(result.status, i < 3 ? "refused" : "failed");
        CHECK_CONTAINS(result.reason, "holds only instructions 1");
    }
    CHECK_TEXT(simulate(cut, "'skip': 200000, 'warm': 'all', 'instructions': 10").status, "region");
}

TEST(markers_are_reached_without_simulating_the_way_there)
{
    const char *path = record(coin);
    struct summary skipped = simulate(path, "'skip_to': '0x401101'");
    CHECK_EQUAL(skipped.instructions, 2);
    /* At most 200,000 instructions are simulated first, of 4.5 for each toss. */
    struct summary started = simulate(path, "'start_pc': '0x401101', 'stop_pc': '0x401102', 'max_cycles': 800000");
    CHECK_TEXT(started.status, "region");
    CHECK_EQUAL(started.instructions, 1);
    CHECK_EQUAL(started.before, skipped.before);
    CHECK_CONTAINS(simulate(path, "'start_pc': '0x1234'").reason, "the start marker 0x1234 was not reached");
}

/* The load at the marker hits only if the first instruction has warmed its line. */
static void early_use(struct recording_writer *writer)
{
    run(writer, BLOCK(writer, CODE - 3, LOAD_RBX), DATA, 0);
    uint32_t loop = BLOCK(writer, CODE, NOP, NOP, JUMP_IF_ZERO("\xfc"));
    for (int i = 0; i < TOSSES; i++)
        run(writer, loop, 0, 0);
    run(writer, BLOCK(writer, CODE + 4, NOP, LOAD_RBX), DATA, 0);
}

TEST(a_short_warm_leaves_the_way_to_a_start_marker_no_colder)
{
    const char *path = record(early_use);
    struct summary plain = simulate(path, "'start_pc': '0x401004'");
    CHECK_EQUAL(simulate(path, "'start_pc': '0x401004', 'warm': '1000'").cycles, plain.cycles);
    CU_ASSERT(simulate(path, "'start_pc': '0x401004', 'skip': 1").cycles > plain.cycles + 50);
}

static void two_threads(struct recording_writer *writer)
{
    run(writer, BLOCK(writer, ELSEWHERE, NOP, NOP), 0, 0);
    recording_writer_switch(writer, 2);
    chain(writer);
}

TEST(the_busiest_thread_runs_unless_another_is_chosen)
{
    const char *path = record(two_threads);
    struct summary busiest = simulate(path, "");
    CHECK_EQUAL(busiest.thread, 2);
    CHECK_EQUAL(busiest.instructions, ITERATIONS * CHAIN_LENGTH);
    CHECK_EQUAL(simulate(path, "'thread': 1").instructions, 2);
    CHECK_CONTAINS(simulate(path, "'thread': 3").reason, "it has threads 1 (2 instructions), 2 (12000 instructions)");
}

static void ends_in_no_instruction(struct recording_writer *writer)
{
    chain(writer);
    run(writer, BLOCK(writer, CODE, INSN("\x06", 0, 0)), 0, 0);
}

TEST(damage_and_unknown_code_fail_the_run)
{
    struct summary unknown = simulate(record(ends_in_no_instruction), "");
    CHECK_TEXT(unknown.status, "failed");
    CHECK_CONTAINS(unknown.reason, "pc 0x401000");
    const char *path = record(coin);
    FILE *file = fopen(path, "r+");
    REQUIRE(file && !fseek(file, 1000, SEEK_SET) && fputs("damage", file) >= 0 && !fclose(file));
    struct summary damaged = simulate(path, "");
    CHECK_TEXT(damaged.status, "failed");
    CHECK_CONTAINS(damaged.reason, path);
}
