#include "common/alloc.h"
#include "sim/workload/assembler.h"
#include "tests/support/check.h"
#include <string.h>

TEST(each_form_gives_the_words_that_the_gnu_assembler_gives)
{
    static const struct {
        const char *source;
        uint32_t words[2];
    } cases[] = {
        {"lui a0, 0xfffff", {0xfffff537}},
        {"auipc t6, 1", {0x00001f97}},
        {"jal ra, .-1048576", {0x800000ef}},
        {"jal s0, .+699050", {0x2abaa46f}},
        {"jalr t0, -2048(s11)", {0x800d82e7}},
        {"beq a0, a1, .-4096", {0x80b50063}},
        {"bgeu t3, zero, .+2730", {0x2a0e75e3}},
        {"lhu x5, 2047(x31)", {0x7fffd283}},
        {"sb a7, -1366(sp)", {0xab110523}},
        {"sltiu gp, tp, -1", {0xfff23193}},
        {"srai s1, s2, 31", {0x41f95493}},
        {"sub a2, a3, a4", {0x40e68633}},
        {"fence; ebreak", {0x0ff0000f, 0x00100073}},
        {"nop; mv t1, t2", {0x00000013, 0x00038313}},
        {"ret; bnez a5, .+8", {0x00008067, 0x00079463}},
        {"li a0, -2048", {0x80000513}},
        {"li a0, 0x12345000", {0x12345537}},
        {"li a0, 0x12345fff", {0x12346537, 0xfff50513}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct elf_image image;
        struct error err;
        uint32_t words[2] = {0};
        REQUIRE_OK(assemble(&image, cases[i].source, &err), &err);
        REQUIRE(image.segments[0].file_bytes <= sizeof words);
        memcpy(words, image.segments[0].data, image.segments[0].file_bytes);
        CHECK_EQUAL(words[0], cases[i].words[0]);
        CHECK_EQUAL(words[1], cases[i].words[1]);
        elf_release(&image);
    }
}

TEST(what_rv32i_cannot_encode_is_refused)
{
    static const char *const cases[][2] = {
        {"mul a0, a0, a0", "not an instruction"},
        {"mv a0, xor", "not a register"},
        {"mv a0, x32", "not a register"},
        {"mv a0, fa0", "not a register"},
        {"addi a0, a0, 2048", "does not fit"},
        {"slli a0, a0, 32", "does not fit"},
        {"lui a0, 0x100000", "does not fit"},
        {"beqz a0, .+4096", "does not fit"},
        {"j .+3", "does not fit"},
        {"li a0, 0x100000000", "does not fit"},
        {"j nowhere", "has no value"},
        {"add a0, a1", "lacks an operand"},
        {"nop a0", "too many operands"},
        {"a: a: nop", "defined twice"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct elf_image image;
        struct error err;
        REQUIRE(!assemble(&image, cases[i][0], &err));
        CHECK_CONTAINS(err.text, cases[i][1]);
    }
}
