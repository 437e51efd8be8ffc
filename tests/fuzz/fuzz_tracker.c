/* The open calls and the heap at the end of a checkpoint. What is accepted is then used, as a program would. */
#include "sim/linux/checkpoint_tracker.h"
#include "tests/fuzz/fuzz.h"

static void discard(void *out, const void *data, size_t bytes)
{
    (void)out, (void)data, (void)bytes;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct error err;
    fuzz_begin();
    fuzz_write("tracker", data, bytes);
    struct input *in = input_open("tracker", &err);
    if (!in)
        return 0;
    struct hart hart = {.isa = ISA_RV64GC, .space = space_create()};
    struct tracker *tracker = tracker_create(hart.space, NULL);
    if (checkpoint_get_tracker(tracker, in)) {
        hart.pc = tracker->call.return_address;
        hart.registers[REGISTER_SP] = tracker->calls.awaited_sp;
        hart.registers[REGISTER_A0] = PAGE_BYTES;
        tracker_follow_jump(tracker, &hart, &(struct insn){.control = CONTROL_RETURN, .rs1 = REGISTER_RA}, 0);
        checkpoint_put_tracker(tracker, discard, NULL);
    }
    tracker_destroy(tracker, hart.space);
    space_destroy(hart.space);
    input_close(in);
    return 0;
}
