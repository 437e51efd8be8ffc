#include "recorder/allocator.h"
#include "recorder/ir.h"

struct watched_call allocator_call = {.stack_pointer = ALLOCATOR_NO_CALL};

static uint64_t read_word(Addr address)
{
    return VG_(am_is_valid_for_client)(address, sizeof(uint64_t), VKI_PROT_READ) ? *(const uint64_t *)address : 0;
}

static Bool on_signal_stack(Addr stack_pointer)
{
    ThreadId thread = VG_(get_running_tid)();
    return stack_pointer - VG_(thread_get_altstack_min)(thread) < VG_(thread_get_altstack_size)(thread);
}

/* A longjmp or an exception has left the open call, unless a signal's handler is running on another stack. */
static Bool abandon_call(Addr stack_pointer)
{
    if (on_signal_stack(stack_pointer) && !on_signal_stack(allocator_call.stack_pointer))
        return False;
    stream_send(MESSAGE_LEAVE, 0, NULL, 0);
    allocator_call.stack_pointer = ALLOCATOR_NO_CALL;
    return True;
}

static void enter(const struct channel_watch *watch, Addr stack_pointer, UWord first, UWord second, UWord third,
                  UWord fourth)
{
    if (allocator_call.stack_pointer != ALLOCATOR_NO_CALL &&
        (stack_pointer <= allocator_call.stack_pointer || !abandon_call(stack_pointer)))
        return;
    allocator_call =
        (struct watched_call){stack_pointer, *(const Addr *)stack_pointer, watch->result_in_memory ? first : 0};
    stream_send(MESSAGE_ENTER, watch->function, (const uint64_t[]){first, second, third, fourth}, MESSAGE_ARGUMENTS);
}

static void leave(Addr stack_pointer, Addr target, uint64_t result)
{
    if (target != allocator_call.return_address) {
        abandon_call(stack_pointer);
        return;
    }
    if (allocator_call.result_address)
        result = (UInt)result ? 0 : read_word(allocator_call.result_address);
    stream_send(MESSAGE_LEAVE, 0, &result, 1);
    allocator_call.stack_pointer = ALLOCATOR_NO_CALL;
}

void allocator_instrument_entry(IRSB *out, Addr pc)
{
    for (UInt i = 0; i < channel->watch_count; i++) {
        if (channel->watches[i].pc != pc)
            continue;
        IR_CALL(out, NULL, enter,
                mkIRExprVec_6(ir_word((Addr)&channel->watches[i]), IR_REGISTER(out, RSP), IR_REGISTER(out, RDI),
                              IR_REGISTER(out, RSI), IR_REGISTER(out, RDX), IR_REGISTER(out, RCX)));
        return;
    }
}

void allocator_instrument_return(IRSB *out)
{
    IRExpr *stack_pointer = IR_REGISTER(out, RSP);
    IRExpr *is_over = ir_below(out, ir_load(out, &allocator_call.stack_pointer), stack_pointer);
    IR_CALL(out, is_over, leave, mkIRExprVec_3(stack_pointer, out->next, IR_REGISTER(out, RAX)));
}
