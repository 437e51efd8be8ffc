#include "sim/measure/window.h"

void window_init(struct window *window, const struct window_plan *plan)
{
    *window = (struct window){.plan = *plan, .start_cycle = WINDOW_UNSET, .end_cycle = WINDOW_UNSET};
    if (plan->warmup == 0 && plan->start_pc == WINDOW_UNSET) {
        window->phase = WINDOW_OPEN;
        window->start_cycle = 0;
    }
}

static bool opens_at(struct window *window, uint64_t pc)
{
    const struct window_plan *plan = &window->plan;
    if (window->before < plan->warmup)
        return false;
    return plan->start_pc == WINDOW_UNSET || (pc == plan->start_pc && window->visits++ == plan->start_visits);
}

bool window_attempt(struct window *window, uint64_t pc, uint64_t cycle)
{
    if (window->phase == WINDOW_OPEN) {
        bool full = window->attempts == window->plan.instructions;
        if (full || pc == window->plan.stop_pc) {
            window->filled = full || window->plan.stop_ends_run;
            window->phase = WINDOW_AFTER;
            window->end_cycle = cycle;
            return false;
        }
    } else if (window->phase == WINDOW_BEFORE && opens_at(window, pc)) {
        window->phase = WINDOW_OPEN;
        window->start_cycle = cycle;
    } else {
        window->before += window->phase == WINDOW_BEFORE;
        return false;
    }
    window->attempts++;
    return true;
}

uint64_t window_room(const struct window *window)
{
    const struct window_plan *plan = &window->plan;
    if (window->phase == WINDOW_BEFORE && window->before < plan->warmup)
        return plan->warmup - window->before;
    bool may_open_at_stop = plan->start_pc == WINDOW_UNSET || plan->start_pc == plan->stop_pc;
    if (window->phase == WINDOW_BEFORE && plan->stop_pc != WINDOW_UNSET && may_open_at_stop)
        return 1;
    return window->attempts < plan->instructions ? plan->instructions - window->attempts : UINT64_MAX;
}

void window_finish(struct window *window, uint64_t cycles)
{
    if (window->phase == WINDOW_OPEN)
        window->end_cycle = cycles;
}
