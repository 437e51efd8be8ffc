#include "classify.hh"

#include "rows.hh"

namespace gem5::microflow
{
namespace
{

uint64_t unit_of_class(OpClass op_class, bool is_vector)
{
    switch (op_class) {
    case IntMultOp:
        return Unit::mul;
    case IntDivOp:
    case SimdDivOp:
        return Unit::div;
    case FloatAddOp:
    case FloatCmpOp:
    case FloatCvtOp:
    case SimdFloatAddOp:
    case SimdFloatCmpOp:
    case SimdFloatCvtOp:
        return Unit::fp_add;
    case FloatMultOp:
    case SimdFloatMultOp:
        return Unit::fp_mul;
    case FloatMultAccOp:
    case SimdFloatMultAccOp:
        return Unit::fp_fused;
    case FloatMiscOp:
        return Unit::fp_move;
    case FloatDivOp:
    case SimdFloatDivOp:
        return Unit::fp_div;
    case FloatSqrtOp:
    case SimdSqrtOp:
    case SimdFloatSqrtOp:
        return Unit::fp_sqrt;
    case SimdMultOp:
    case SimdMultAccOp:
        return Unit::vector_mul;
    default:
        break;
    }
    if (op_class >= SimdAesOp && op_class <= SimdShaSigma3Op)
        return Unit::vector_crypto;
    return is_vector || (op_class >= SimdAddOp && op_class <= SimdPredAluOp) ? Unit::vector_alu : Unit::alu;
}

} // namespace

uint64_t unit_of(const StaticInst &instruction)
{
    if (instruction.isAtomic() || instruction.isStoreConditional())
        return Unit::atomic;
    if (instruction.isLoad())
        return Unit::load;
    if (instruction.isStore())
        return Unit::store;
    if (instruction.isNonSpeculative() || instruction.isReadBarrier() || instruction.isWriteBarrier())
        return Unit::system;
    return unit_of_class(instruction.opClass(), instruction.isVector());
}

uint64_t control_of(const StaticInst &instruction)
{
    if (!instruction.isControl() || (instruction.isMicroop() && !instruction.isLastMicroop()))
        return Control::no;
    if (instruction.isCall())
        return instruction.isDirectCtrl() ? Control::call : Control::indirect_call;
    if (instruction.isReturn())
        return Control::ret;
    if (instruction.isCondCtrl())
        return Control::conditional;
    return instruction.isDirectCtrl() ? Control::jump : Control::indirect_jump;
}

uint64_t misprediction_of(const StaticInst &instruction, bool lacked_target)
{
    if (!instruction.isControl())
        return Squash::unknown;
    if (instruction.isReturn())
        return Squash::ret;
    if (instruction.isCondCtrl())
        return lacked_target && instruction.isDirectCtrl() ? Squash::btb : Squash::conditional;
    return instruction.isDirectCtrl() ? Squash::btb : Squash::indirect;
}

} // namespace gem5::microflow
