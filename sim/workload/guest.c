#include "sim/workload/guest.h"

enum guest_state guest_fast_forward(struct guest *guest, uint64_t until, struct outcome *outcome)
{
    enum guest_state state = GUEST_RUNNING;
    while (state == GUEST_RUNNING && guest->oracle.retired < until) {
        /* hart_run does not report stores, so a guest that watches an address goes step by step. */
        if (guest->watched_address == UINT64_MAX && hart_run(&guest->oracle, until) == TRAP_NONE)
            break;
        struct step step;
        state = guest_step(guest, &step, outcome);
    }
    return state;
}
