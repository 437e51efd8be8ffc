/* The encodings are from GNU as. */
#include "sim/crack/crack.h"
#include "sim/isa/registers.h"
#include "tests/support/check.h"

static struct cracked crack(uint32_t bits, size_t access_count)
{
    const uint8_t bytes[] = {(uint8_t)bits, (uint8_t)(bits >> 8), (uint8_t)(bits >> 16), (uint8_t)(bits >> 24)};
    struct cracked cracked;
    REQUIRE(crack_instruction(SET_RV64GC, 0x1000, bytes, 4, &(struct access_shape){8, false}, access_count, &cracked));
    CHECK_EQUAL(cracked.micro_op_count, 1);
    return cracked;
}

TEST(an_instruction_is_one_micro_op_with_its_registers)
{
    struct micro_op fused = crack(0x1a20f043, 0).micro_ops[0]; /* fmadd.d f0, f1, f2, f3 */
    CU_ASSERT(fused.unit == UNIT_FP_FUSED && fused.destination == DESTINATION_FP);
    CU_ASSERT(fused.destinations[0] == REGISTER_F0 && fused.source_count == 3 && fused.sources[2] == REGISTER_F0 + 3);
    struct micro_op negate = crack(0x40b00533, 0).micro_ops[0]; /* sub a0, zero, a1 */
    CU_ASSERT(negate.source_count == 1 && negate.sources[0] == 11 && negate.destination == DESTINATION_INT);
}

TEST(a_load_takes_the_recorded_access_if_there_is_one)
{
    struct cracked load = crack(0x6108, 1); /* c.ld a0, 0(a0) */
    CU_ASSERT(load.length == 2 && load.micro_ops[0].access == 0 && load.micro_ops[0].access_bytes == 8);
    CHECK_EQUAL(crack(0x6108, 0).micro_ops[0].access, MICRO_OP_NO_ACCESS);
}

TEST(only_a_direct_branch_has_a_target)
{
    struct cracked branch = crack(0xfeb50ee3, 0), back = crack(0x8082, 0); /* beq a0, a1, .-4; ret */
    CU_ASSERT(branch.control == CONTROL_CONDITIONAL && branch.target == 0xffc && !branch.micro_ops[0].destination);
    CU_ASSERT(back.control == CONTROL_RETURN && back.target == 0);
}
