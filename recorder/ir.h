/* Short ways to append flat IR to a translation. Every value here is a 64-bit word, or a condition. */
#ifndef RECORDER_IR_H
#define RECORDER_IR_H

#include "recorder/stream.h"

#define IR_REGISTER(out, name) ir_bind(out, IRExpr_Get(offsetof(VexGuestAMD64State, guest_##name), Ity_I64))
#define IR_CALL(out, guard, function, arguments) ir_call(out, guard, #function, (void *)function, arguments)

static inline IRExpr *ir_word(ULong value)
{
    return IRExpr_Const(IRConst_U64(value));
}

static inline IRExpr *ir_bind(IRSB *out, IRExpr *value)
{
    IRTemp temporary = newIRTemp(out->tyenv, typeOfIRExpr(out->tyenv, value));
    addStmtToIRSB(out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static inline IRExpr *ir_load(IRSB *out, const void *place)
{
    return ir_bind(out, IRExpr_Load(Iend_LE, Ity_I64, ir_word((Addr)place)));
}

static inline void ir_store(IRSB *out, IRExpr *address, IRExpr *value)
{
    addStmtToIRSB(out, IRStmt_Store(Iend_LE, address, value));
}

static inline IRExpr *ir_below(IRSB *out, IRExpr *left, IRExpr *right)
{
    return ir_bind(out, IRExpr_Binop(Iop_CmpLT64U, left, right));
}

/* Calls a function, which may write messages, if `guard` is null or true. */
static inline void ir_call(IRSB *out, IRExpr *guard, const HChar *name, void *function, IRExpr **arguments)
{
    IRDirty *call = unsafeIRDirty_0_N(0, name, function, arguments);
    call->mFx = Ifx_Modify;
    call->mAddr = ir_word((Addr)&channel->ring.cursor);
    call->mSize = sizeof channel->ring.cursor;
    if (guard)
        call->guard = guard;
    addStmtToIRSB(out, IRStmt_Dirty(call));
}

#endif
