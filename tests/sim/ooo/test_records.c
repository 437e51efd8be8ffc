/* The core takes records from any source, such as this one. */
#include "common/vocabulary.h"
#include "sim/ooo/ooo.h"
#include "sim/source/source.h"
#include "tests/support/check.h"

enum { WARMUP = 200, MEASURED = 1000, MUL_CYCLES = 7 };

struct repeater {
    struct source source;
    struct source_record record;
};

static bool repeat(struct source *source, struct source_record *record)
{
    *record = ((struct repeater *)source)->record;
    return true;
}

static uint64_t cycles_of(struct source_record record)
{
    static const struct source_ops ops = {.capabilities = {.operations = true, .addresses = true}, .next = repeat};
    struct repeater repeater = {{&ops, NULL}, record};
    repeater.record.pc = repeater.record.next_pc = 0x1000;
    struct machine machine;
    struct error err;
    REQUIRE_OK(machine_load(&machine, "golden-cove", &err), &err);
    machine.latency.mul = MUL_CYCLES;
    machine.units.mul = 1;
    struct simulation simulation = {
        .source = &repeater.source, .budget = {UINT64_MAX, UINT64_MAX, UINT64_MAX}, .observations = json_object()};
    window_init(&simulation.window, &(struct window_plan){WARMUP, WINDOW_UNSET, WINDOW_UNSET, 0, MEASURED, false});
    ooo_run(&simulation, &machine);
    json_decref(simulation.observations);
    CHECK_EQUAL(simulation.outcome.status, STATUS_REGION);
    return simulation.window.end_cycle - simulation.window.start_cycle;
}

TEST(a_chain_through_any_destination_takes_the_latency_of_its_unit)
{
    struct source_record multiply = {
        .unit = UNIT_MUL, .destinations = {1, 2, 3, 4}, .destination_count = 4, .source_count = 1};
    for (uint8_t read = 1; read <= 5; read++) {
        multiply.sources[0] = read;
        CHECK_EQUAL(cycles_of(multiply), read <= 4 ? MEASURED * MUL_CYCLES : MEASURED);
    }
}
