#include "tests/sim/netlist/rig.h"
#include "tests/support/check.h"

/* a[0] arrives at 4, and each XOR takes 3. */
static void build_xor_chain(struct rig *r, unsigned length)
{
    rig_begin(r);
    net_id net = r->a.bit[0];
    for (unsigned i = 0; i < length; i++)
        net = net_xor(r->n, net, r->b.bit[i]);
    rig_capture(r, NETS(net));
}

TEST(a_capture_must_be_still_for_its_setup_time_and_one_tick)
{
    struct rig r;
    build_xor_chain(&r, 3);
    rig_start(&r, 4 + 9 + 6 + 1);
    CU_ASSERT(rig_apply(&r, 0, 0) && rig_apply(&r, 1, 0));
    rig_start(&r, 4 + 9 + 6);
    rig_apply(&r, 0, 0);
    CU_ASSERT_FALSE(rig_apply(&r, 1, 0));
    CHECK_EQUAL(circuit_violations(r.circuit)->setup, 1);
    CHECK_TEXT(circuit_violations(r.circuit)->first, "out/d[0] changes at tick 13 of 19, and its setup time is 6");
    CU_ASSERT(rig_apply(&r, 1, 4)); /* only the last gate switches */
    rig_end(&r);
}

TEST(a_change_that_misses_the_edge_altogether_is_a_violation)
{
    struct rig r;
    build_xor_chain(&r, 10);
    rig_start(&r, 14);
    rig_apply(&r, 0, 0);
    CU_ASSERT_FALSE(rig_apply(&r, 1, 0));
    CHECK_CONTAINS(circuit_violations(r.circuit)->first, "changes at tick 34 of 14");
    rig_end(&r);
}

TEST(a_change_that_is_still_on_its_way_at_the_edge_is_a_violation)
{
    struct rig r;
    rig_begin(&r);
    net_id slow = net_not(r.n, r.a.bit[0]);
    r.n->gates[0].delay_ticks = 50;
    rig_capture(&r, NETS(AND(r.n, slow, r.b.bit[0])));
    rig_start(&r, 20);
    rig_apply(&r, 0, 0);
    CU_ASSERT_FALSE(rig_apply(&r, 1, 0));
    CHECK_TEXT(circuit_violations(r.circuit)->first, "gates still switch at tick 54 of 20");
    rig_end(&r);
}

TEST(hold_and_pulse_width_are_checked)
{
    struct contract contract = {.setup = 1, .hold = 3, .pulse_width = 10, .earliest = 1, .latest = 1};
    struct rig r;
    build_xor_chain(&r, 0);
    r.n->cells[1].contract = &contract;
    rig_start(&r, 20);
    CU_ASSERT(rig_apply(&r, 1, 0));
    contract.hold = 4;
    rig_start(&r, 18);
    CU_ASSERT_FALSE(rig_apply(&r, 1, 0));
    const struct violations *v = circuit_violations(r.circuit);
    CU_ASSERT(v->setup == 0 && v->hold == 1 && v->pulse_width == 1);
    rig_end(&r);
}

TEST(an_unknown_spreads_unless_a_gate_masks_it)
{
    struct rig r;
    rig_begin(&r);
    net_id x = r.a.bit[0], low = r.b.bit[0], high = r.b.bit[1], high_too = r.b.bit[2];
    struct bus out = NETS(AND(r.n, x, low), OR(r.n, x, high), net_mux(r.n, x, high, high_too), AND(r.n, x, high),
                          net_xor(r.n, x, low), net_mux(r.n, x, low, high));
    rig_capture(&r, out);
    rig_start(&r, 20);
    r.inputs[0].unknown = 1;
    rig_apply(&r, 0, 6);
    CHECK_EQUAL(circuit_read(r.circuit, &out).value, 0x06);
    CHECK_EQUAL(circuit_read(r.circuit, &out).unknown, 0x38);
    rig_end(&r);
}

TEST(a_flip_flop_is_unknown_until_it_captures)
{
    struct rig r;
    rig_begin(&r);
    struct bus q = netlist_register(r.n, "r", 8);
    netlist_connect(r.n, q, bus_slice(r.a, 0, 8));
    rig_start(&r, 20);
    rig_apply(&r, 42, 0);
    CHECK_EQUAL(circuit_read(r.circuit, &q).unknown, 0xff);
    circuit_capture(r.circuit);
    rig_apply(&r, 7, 0);
    CHECK_EQUAL(circuit_read(r.circuit, &q).value, 42);
    rig_end(&r);
}

TEST(a_glitch_is_simulated_and_counted)
{
    struct rig r;
    rig_begin(&r);
    rig_capture(&r, NETS(AND(r.n, r.a.bit[0], net_not(r.n, r.a.bit[0]))));
    rig_start(&r, 20);
    rig_apply(&r, 0, 0);
    struct circuit_work *work = circuit_work(r.circuit);
    *work = (struct circuit_work){0};
    rig_apply(&r, 1, 0);
    CHECK_EQUAL(work->wire_changes, 1 + 1 + 2); /* the input, its complement, and the pulse's two edges */
    CHECK_EQUAL(work->events, 4 + 2);           /* and the clock, at two cells */
    CHECK_EQUAL(work->evaluations, 3 + 1 + 2);  /* three output pins, the inverter, and the AND twice */
    CHECK_EQUAL(work->max_queue_depth, 2);
    rig_end(&r);
}

TEST(an_oscillator_is_a_violation_and_not_a_hang)
{
    struct rig r;
    rig_begin(&r);
    net_id out = net_not(r.n, AND(r.n, r.a.bit[0], r.b.bit[0]));
    r.n->gates[0].in[1] = out;
    rig_capture(&r, NETS(out));
    rig_start(&r, 1000);
    CU_ASSERT(rig_apply(&r, 0, 0));
    CU_ASSERT_FALSE(rig_apply(&r, 1, 0));
    rig_end(&r);
}
