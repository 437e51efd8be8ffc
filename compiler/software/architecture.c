#include "compiler/software/architecture.h"
#include "common/alloc.h"
#include "common/number.h"
#include "sim/isa/insn.h"
#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* An executable may be RV32, which is no instruction set of recordings. */
static bool decode_riscv(const struct elf_image *image, uint64_t pc, const unsigned char *bytes, size_t count,
                         struct decoded *decoded, char *text)
{
    struct insn insn;
    uint32_t bits = 0;
    memcpy(&bits, bytes, min_u64(sizeof bits, count));
    insn_decode(&insn, bits, image->xlen == 32 ? ISA_RV32I : ISA_RV64GC);
    *decoded = (struct decoded){pc + (uint64_t)insn.imm, insn.length, insn.control};
    if (text)
        insn_disassemble(&insn, pc, text, CODE_TEXT_BYTES);
    return insn.length <= count;
}

static bool decode_x86(const struct elf_image *image, uint64_t pc, const unsigned char *bytes, size_t count,
                       struct decoded *decoded, char *text)
{
    (void)image;
    return crack_decode(SET_X86_64, pc, bytes, count, decoded, text, text ? CODE_TEXT_BYTES : 0);
}

/* A direct branch has a signed count of instructions in `offset_bits` bits from `offset_shift` on. The masks of the
 * indirect ones leave out the bits of pointer authentication. */
static const struct arm_branch {
    uint32_t mask, bits;
    const char *name;
    enum control control;
    unsigned offset_shift, offset_bits;
} arm_branches[] = {
    {0xfc000000, 0x14000000, "b", CONTROL_JUMP, 0, 26},
    {0xfc000000, 0x94000000, "bl", CONTROL_CALL, 0, 26},
    {0xff000000, 0x54000000, "b.cond", CONTROL_CONDITIONAL, 5, 19},
    {0x7f000000, 0x34000000, "cbz", CONTROL_CONDITIONAL, 5, 19},
    {0x7f000000, 0x35000000, "cbnz", CONTROL_CONDITIONAL, 5, 19},
    {0x7f000000, 0x36000000, "tbz", CONTROL_CONDITIONAL, 5, 14},
    {0x7f000000, 0x37000000, "tbnz", CONTROL_CONDITIONAL, 5, 14},
    {0xfefff000, 0xd61f0000, "br", CONTROL_INDIRECT_JUMP, 0, 0},
    {0xfefff000, 0xd63f0000, "blr", CONTROL_INDIRECT_CALL, 0, 0},
    {0xfffff000, 0xd65f0000, "ret", CONTROL_RETURN, 0, 0},
};

/* Only the branches are told apart, which is all that blocks and loops need. */
static bool decode_arm(const struct elf_image *image, uint64_t pc, const unsigned char *bytes, size_t count,
                       struct decoded *decoded, char *text)
{
    (void)image;
    uint32_t word;
    if (count < sizeof word)
        return false;
    memcpy(&word, bytes, sizeof word);
    const struct arm_branch *branch = NULL;
    for (size_t i = 0; i < COUNT_OF(arm_branches); i++)
        branch = (word & arm_branches[i].mask) == arm_branches[i].bits ? &arm_branches[i] : branch;
    *decoded = (struct decoded){pc, sizeof word, (uint8_t)(branch ? branch->control : CONTROL_NONE)};
    if (branch && branch->offset_bits) {
        uint64_t sign = UINT64_C(1) << (branch->offset_bits - 1), field = word >> branch->offset_shift & (2 * sign - 1);
        decoded->target = pc + sizeof word * ((field ^ sign) - sign);
    }
    if (text && branch && branch->offset_bits)
        snprintf(text, CODE_TEXT_BYTES, "%s 0x%" PRIx64, branch->name, decoded->target);
    else if (text && branch)
        snprintf(text, CODE_TEXT_BYTES, "%s", branch->name);
    else if (text)
        snprintf(text, CODE_TEXT_BYTES, ".inst 0x%08" PRIx32, word);
    return true;
}

static const struct architecture architectures[] = {
    {EM_RISCV, TRANSFERS_BY_SHORT_STEP, false, decode_riscv},
    {EM_X86_64, TRANSFERS_BY_ANY_STEP, true, decode_x86},
    {EM_AARCH64, TRANSFERS_BY_SHORT_STEP, true, decode_arm},
};

const struct architecture *architecture_of(const struct elf_image *image)
{
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (architectures[i].machine == image->machine)
            return &architectures[i];
    return NULL;
}
