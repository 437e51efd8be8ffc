#include "sim/workload/kernels.h"
#include "common/alloc.h"
#include "common/number.h"
#include "common/text.h"
#include "sim/workload/assembler.h"
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* In every kernel s0 counts the passes down, s1 points to `input`, a1 to `output`, and a0 starts as `first`. */
#define COUNT_DOWN "addi s0, s0, -1\n"
#define REPEAT "bnez s0, body_begin\nbody_end:\n"
#define NEXT_PASS COUNT_DOWN REPEAT

enum { CHAIN_REGISTER = 16, CHAIN_REGISTERS = 16, BURST_LENGTH = 8 };

/* The seeded data, which the program and the host's model of it both start from. */
struct job {
    struct kernel kernel;
    uint32_t first, input[KERNEL_MAX_SIZE];
};

static uint32_t fold(uint32_t checksum, uint32_t value)
{
    return checksum * 33 + value;
}

static void write_fold(FILE *out, const char *value)
{
    fprintf(out, "slli t2, a0, 5; add a0, a0, t2; add a0, a0, %s\n", value);
}

static uint32_t fold_output(const struct job *job, uint32_t checksum, const uint32_t *output)
{
    for (uint32_t i = 0; i < job->kernel.size; i++)
        checksum = fold(checksum, output[i]);
    return checksum;
}

static void write_fold_output(const struct job *job, FILE *out)
{
    fprintf(out, "mv a3, a1; addi a4, a1, %u\n.fold: lw t0, 0(a3); addi a3, a3, 4\n", 4 * job->kernel.size);
    write_fold(out, "t0");
    fputs("bne a3, a4, .fold\n", out);
}

/* `independent` and `dependency`: operation i extends chain i % distance, adding and XORing by turns. */
static void prepare_independent(struct job *job)
{
    job->kernel.distance = CHAIN_REGISTERS;
}

static void write_chains(const struct job *job, FILE *out)
{
    uint32_t chains = job->kernel.distance;
    fputs("body_begin:\n", out);
    for (uint32_t i = 0; i < job->kernel.size; i++)
        fprintf(out, "%s x%u, x%u, %u\n", i / chains % 2 ? "xori" : "addi", CHAIN_REGISTER + i % chains,
                CHAIN_REGISTER + i % chains, job->input[i] % 2048);
    fputs(NEXT_PASS, out);
    for (uint32_t i = 0; i < chains; i++)
        fprintf(out, "add a0, a0, x%u\n", CHAIN_REGISTER + i);
}

static uint32_t expect_chains(const struct job *job)
{
    uint32_t chains = job->kernel.distance, sum = job->first;
    for (uint32_t chain = 0; chain < chains; chain++) {
        uint32_t value = 0;
        for (uint32_t pass = 0; pass < job->kernel.passes; pass++)
            for (uint32_t i = chain, turn = 0; i < job->kernel.size; i += chains, turn++)
                value = turn % 2 ? value ^ job->input[i] % 2048 : value + job->input[i] % 2048;
        sum += value;
    }
    return sum;
}

static void write_load_use(const struct job *job, FILE *out)
{
    fputs("body_begin:\n", out);
    for (uint32_t i = 0; i < job->kernel.size; i++)
        fprintf(out, "lw t0, %u(s1); add a0, a0, t0\n", 4 * i);
    fputs(NEXT_PASS, out);
}

/* The same instructions, with another between each load and its use. */
static void write_load_scheduled(const struct job *job, FILE *out)
{
    fputs("body_begin: lw t0, 0(s1)\n", out);
    for (uint32_t i = 1; i < job->kernel.size; i++)
        fprintf(out, "lw t%u, %u(s1); add a0, a0, t%u\n", i % 2, 4 * i, (i - 1) % 2);
    fprintf(out, COUNT_DOWN "add a0, a0, t%u\n" REPEAT, (job->kernel.size - 1) % 2);
}

static uint32_t expect_loads(const struct job *job)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < job->kernel.size; i++)
        sum += job->input[i];
    return job->first + job->kernel.passes * sum;
}

/* The input becomes the outcomes of the branch, which repeat after KERNEL_MAX_SIZE. */
static void prepare_pattern(struct job *job)
{
    const char *pattern = job->kernel.pattern;
    for (uint32_t i = 0; i < KERNEL_MAX_SIZE; i++)
        job->input[i] = !strcmp(pattern, "irregular")     ? job->input[i] % 2
                        : !strcmp(pattern, "alternating") ? i % 2 == 0
                        : !strcmp(pattern, "bursts")      ? i / BURST_LENGTH % 2 == 0
                                                          : !strcmp(pattern, "taken");
}

static void write_pattern(const struct job *job, FILE *out)
{
    fprintf(out,
            "body_begin: li t1, %u\n"
            ".next: andi t0, a2, %u; add t0, t0, s1; lw t0, 0(t0); addi a2, a2, 4; addi t1, t1, -1\n"
            "pattern_branch: bnez t0, .+8; add a0, a0, a2\n"
            "bnez t1, .next\n" NEXT_PASS,
            job->kernel.size, 4 * KERNEL_MAX_SIZE - 1);
}

static uint32_t expect_pattern(const struct job *job)
{
    uint32_t sum = job->first;
    for (uint32_t i = 0; i < job->kernel.passes * job->kernel.size; i++)
        sum += job->input[i % KERNEL_MAX_SIZE] ? 0 : 4 * (i + 1);
    return sum;
}

/* Branches that are always and never taken, by turns. The body can outgrow a branch's reach, so a jump closes it. */
static void write_alias(const struct job *job, FILE *out)
{
    fputs("body_begin:\n", out);
    for (uint32_t i = 0; i < job->kernel.size; i++) {
        fprintf(out, "%s zero, .+%u\n", i % 2 ? "bnez" : "beqz", job->kernel.branch_spacing);
        for (uint32_t offset = 4; offset < job->kernel.branch_spacing; offset += 4)
            fputs("addi a0, a0, 1\n", out);
    }
    fputs(COUNT_DOWN "beqz s0, body_end; j body_begin\nbody_end:\n", out);
}

static uint32_t expect_alias(const struct job *job)
{
    return job->first + job->kernel.passes * (job->kernel.size / 2) * (job->kernel.branch_spacing / 4 - 1);
}

static void write_calls(const struct job *job, FILE *out)
{
    fprintf(out,
            "li sp, 0x3ff00\n"
            "body_begin: mv a2, s1; addi a3, s1, %u\n"
            ".next: call visit; addi a2, a2, 4; bne a2, a3, .next\n" NEXT_PASS "ebreak\n"
            ".function visit; addi sp, sp, -16; sw ra, 12(sp); lw t0, 0(a2); call fold\n"
            "lw ra, 12(sp); addi sp, sp, 16; ret\n"
            ".function fold\n",
            4 * job->kernel.size);
    write_fold(out, "t0");
    fputs("ret\n", out);
}

static uint32_t expect_calls(const struct job *job)
{
    uint32_t checksum = job->first;
    for (uint32_t pass = 0; pass < job->kernel.passes; pass++)
        checksum = fold_output(job, checksum, job->input);
    return checksum;
}

/* A pass over both arrays: `step` has the input's element in t0, and the address of the output's in a3. */
static void write_sweep(const struct job *job, FILE *out, const char *step)
{
    fprintf(out,
            "body_begin: mv a2, s1; mv a3, a1; addi a4, s1, %u\n"
            ".next: lw t0, 0(a2); addi a2, a2, 4\n%s\naddi a3, a3, 4; bne a2, a4, .next\n",
            4 * job->kernel.size, step);
}

static void write_stream(const struct job *job, FILE *out)
{
    write_sweep(job, out, "lw t1, 0(a3); slli t0, t0, 1; add t0, t0, t1; sw t0, 0(a3)");
    fputs(NEXT_PASS, out);
    write_fold_output(job, out);
}

static uint32_t expect_stream(const struct job *job)
{
    uint32_t checksum = job->first;
    for (uint32_t i = 0; i < job->kernel.size; i++)
        checksum = fold(checksum, 2 * job->input[i] * job->kernel.passes);
    return checksum;
}

static void write_scan(const struct job *job, FILE *out)
{
    write_sweep(job, out, "add a0, a0, t0; sw a0, 0(a3)");
    fputs(NEXT_PASS, out);
    write_fold_output(job, out);
}

static uint32_t expect_scan(const struct job *job)
{
    uint32_t sum = job->first, output[KERNEL_MAX_SIZE] = {0};
    for (uint32_t pass = 0; pass < job->kernel.passes; pass++)
        for (uint32_t i = 0; i < job->kernel.size; i++)
            output[i] = sum += job->input[i];
    return fold_output(job, sum, output);
}

/* Insertion sort of the input into the output, as unsigned numbers. */
static void write_sort(const struct job *job, FILE *out)
{
    write_sweep(job, out,
                "mv a5, a3\n"
                ".shift: beq a5, a1, .place; lw t1, -4(a5); bgeu t0, t1, .place\n"
                "sw t1, 0(a5); addi a5, a5, -4; j .shift\n"
                ".place: sw t0, 0(a5)");
    write_fold_output(job, out);
    fputs(NEXT_PASS, out);
}

static int compare_words(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static uint32_t expect_sort(const struct job *job)
{
    struct job sorted = *job;
    qsort(sorted.input, job->kernel.size, sizeof *sorted.input, compare_words);
    return expect_calls(&sorted);
}

/* The input becomes one ring of pointers in random order, by Sattolo's shuffle. */
static void prepare_chase(struct job *job)
{
    uint32_t ring[KERNEL_MAX_SIZE];
    for (uint32_t i = 0; i < KERNEL_MAX_SIZE; i++)
        ring[i] = ASSEMBLER_DATA_ADDRESS + 4 * i;
    for (uint32_t i = job->kernel.size - 1; i > 0; i--) {
        uint32_t other = job->input[i] % i, held = ring[i];
        ring[i] = ring[other];
        ring[other] = held;
    }
    memcpy(job->input, ring, sizeof ring);
}

static void write_chase(const struct job *job, FILE *out)
{
    fputs("body_begin:\n", out);
    for (uint32_t i = 0; i < job->kernel.size; i++)
        fputs("lw s1, 0(s1); xor a0, a0, s1; add a0, a0, s0\n", out);
    fputs(NEXT_PASS, out);
}

static uint32_t expect_chase(const struct job *job)
{
    uint32_t checksum = job->first, node = ASSEMBLER_DATA_ADDRESS;
    for (uint32_t counter = job->kernel.passes; counter > 0; counter--) {
        for (uint32_t i = 0; i < job->kernel.size; i++) {
            node = job->input[(node - ASSEMBLER_DATA_ADDRESS) / 4];
            checksum = (checksum ^ node) + counter;
        }
    }
    return checksum;
}

static void write_crc32(const struct job *job, FILE *out)
{
    fprintf(out,
            "li a5, 0xedb88320; xori a0, a0, -1\n"
            "body_begin: mv a2, s1; addi a4, s1, %u\n"
            ".byte: lbu t0, 0(a2); li t1, 8; xor a0, a0, t0\n"
            ".bit: andi t0, a0, 1; srli a0, a0, 1; beqz t0, .+8; xor a0, a0, a5; addi t1, t1, -1; bnez t1, .bit\n"
            "addi a2, a2, 1; bne a2, a4, .byte\n" NEXT_PASS "xori a0, a0, -1\n",
            job->kernel.size);
}

static uint32_t expect_crc32(const struct job *job)
{
    uLong crc = job->first;
    for (uint32_t pass = 0; pass < job->kernel.passes; pass++)
        crc = crc32(crc, (const Bytef *)job->input, job->kernel.size);
    return (uint32_t)crc;
}

/* A new kernel is a line here and a choice of --workload. */
static const struct generator {
    const char *name;
    void (*write)(const struct job *job, FILE *out);
    uint32_t (*expect)(const struct job *job);
    void (*prepare)(struct job *job); /* may be null */
} generators[] = {
    {"independent", write_chains, expect_chains, prepare_independent},
    {"dependency", write_chains, expect_chains, NULL},
    {"load-use", write_load_use, expect_loads, NULL},
    {"load-scheduled", write_load_scheduled, expect_loads, NULL},
    {"branch-pattern", write_pattern, expect_pattern, prepare_pattern},
    {"branch-alias", write_alias, expect_alias, NULL},
    {"calls", write_calls, expect_calls, NULL},
    {"stream", write_stream, expect_stream, NULL},
    {"pointer-chase", write_chase, expect_chase, prepare_chase},
    {"sort", write_sort, expect_sort, NULL},
    {"crc32", write_crc32, expect_crc32, NULL},
    {"scan", write_scan, expect_scan, NULL},
};

static const struct generator *start_job(struct job *job, const struct kernel *kernel)
{
    const struct generator *generator = generators;
    while (strcmp(generator->name, kernel->name) != 0) {
        generator++;
        assert(generator < generators + COUNT_OF(generators));
    }
    uint64_t state = kernel->seed;
    *job = (struct job){.kernel = *kernel, .first = (uint32_t)random_next(&state)};
    for (size_t i = 0; i < KERNEL_MAX_SIZE; i++)
        job->input[i] = (uint32_t)random_next(&state);
    if (generator->prepare)
        generator->prepare(job);
    return generator;
}

bool kernel_build(const struct kernel *kernel, struct elf_image *image, struct error *err)
{
    struct job job;
    const struct generator *generator = start_job(&job, kernel);
    struct text_stream text;
    FILE *out = text_open(&text);
    /* `la` is always two instructions, so no address depends on the seed or on the number of passes. */
    fprintf(out, ".function main; la s0, %u; la s1, input; la a1, output; la a0, %u\n", kernel->passes, job.first);
    generator->write(&job, out);
    fputs("ebreak\n.data\ninput: .word", out);
    for (size_t i = 0; i < KERNEL_MAX_SIZE; i++)
        fprintf(out, " %u", job.input[i]);
    fputs("\noutput: .word 0\n", out);
    char *source = text_close(&text);
    bool ok = assemble(image, source, err);
    free(source);
    return ok;
}

uint32_t kernel_expected(const struct kernel *kernel)
{
    struct job job;
    return start_job(&job, kernel)->expect(&job);
}
