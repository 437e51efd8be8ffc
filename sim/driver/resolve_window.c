/* The window's part of a plan. */
#include "common/number.h"
#include "sim/driver/fast_forward.h"
#include "sim/driver/setup.h"
#include "sim/driver/workload.h"
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A trace's addresses take all 64 bits, which a count does not. */
static bool parse_address(const char *text, uint64_t *address, struct error *err)
{
    char *end;
    errno = 0;
    *address = strtoull(text, &end, 16);
    return (!strncasecmp(text, "0x", 2) && !*end && !errno && *address != WINDOW_UNSET) ||
           number_parse_in(text, IN_ADDRESS, address, err);
}

static bool find_marker(const struct run_plan *plan, const char *text, uint64_t *address, struct error *err)
{
    const struct workload_kind *kind = plan->setup->kind;
    *address = WINDOW_UNSET;
    if (!text)
        return true;
    if (isdigit((unsigned char)text[strspn(text, " ")]))
        return parse_address(text, address, err);
    if (!kind->find_symbol)
        return error_set(err, "%s has no symbols; give an address in place of '%s'", kind->name, text);
    return kind->find_symbol(plan, text, address, err);
}

/* The option becomes "all" or a number, so that a stored run says how long it was warmed. */
static bool resolve_warming(struct run_plan *plan, struct error *err)
{
    struct run_setup *setup = plan->setup;
    const char *text = plan_text(plan, "warm");
    setup->warm = plan_count(plan, "warm", 0);
    if (text && !fast_forward_parse_warm(text, fast_forward_automatic_warming(&setup->core), &setup->warm, err))
        return false;
    if (text && setup->warm != UINT64_MAX)
        json_object_set_new(plan->options, "warm", json_integer((json_int_t)setup->warm));
    return !setup->warm || setup->core.can_warm ||
           error_set(err, "--warm needs the out-of-order core (--core ooo); an in-order core has no caches, and "
                          "--warmup trains its predictor");
}

bool resolve_window(struct run_plan *plan, struct error *err)
{
    struct run_setup *setup = plan->setup;
    bool body = plan_has(plan, "measure_body");
    setup->window = (struct window_plan){.warmup = plan_count(plan, "warmup", 0),
                                         .start_visits = plan_count(plan, "training_iterations", 0),
                                         .instructions = plan_count(plan, "instructions", WINDOW_UNSET),
                                         .stop_ends_run = setup->kind->source->is_past_run};
    setup->skip = plan_count(plan, "skip", 0);
    setup->skip_marker = plan_text(plan, "skip_to");
    setup->start_marker = body ? "body_begin" : plan_text(plan, "start_pc");
    setup->stop_marker = body ? "body_end" : plan_text(plan, "stop_pc");
    if (!find_marker(plan, setup->skip_marker, &setup->skip_pc, err))
        return error_wrap(err, "--skip-to");
    if (!find_marker(plan, setup->start_marker, &setup->window.start_pc, err))
        return error_wrap(err, "--start-pc");
    if (!find_marker(plan, setup->stop_marker, &setup->window.stop_pc, err))
        return error_wrap(err, "--stop-pc");
    return resolve_warming(plan, err) && (!setup->kind->fit_window || setup->kind->fit_window(plan, err));
}
