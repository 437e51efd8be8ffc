#include "sim/workload/guest.h"

/* No instruction is at an odd address. */
#define NO_PC UINT64_MAX

static enum guest_state run(struct guest *guest, uint64_t stop_pc, uint64_t until, struct outcome *outcome)
{
    enum guest_state state = GUEST_RUNNING;
    while (state == GUEST_RUNNING && guest->oracle.retired < until) {
        /* hart_run does not report stores, so a guest that watches an address goes step by step. */
        if (guest->watched_address == UINT64_MAX)
            hart_run(&guest->oracle, until);
        if (guest->oracle.pc == stop_pc)
            break;
        struct step step;
        state = guest_step(guest, &step, outcome);
    }
    return state;
}

enum guest_state guest_fast_forward(struct guest *guest, uint64_t until, struct outcome *outcome)
{
    return run(guest, NO_PC, until, outcome);
}

enum guest_state guest_fast_forward_to(struct guest *guest, uint64_t pc, uint64_t until, struct outcome *outcome)
{
    space_add_stop(guest->oracle.space, pc);
    enum guest_state state = run(guest, pc, until, outcome);
    space_remove_stop(guest->oracle.space, pc);
    return state;
}
