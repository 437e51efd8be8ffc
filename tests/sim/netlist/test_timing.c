#include "common/json.h"
#include "sim/netlist/certificate.h"
#include "sim/netlist/core.h"
#include "sim/netlist/timing.h"
#include "tests/sim/netlist/rig.h"
#include "tests/support/check.h"
#include <string.h>

static const struct inorder_config advanced = {CORE_ADVANCED, PREDICT_TWO_BIT, .predictor_entries = 16};

/* Ends the rig. A period of 0 stands for null. */
static void check_certificate(struct rig *r, const char *status, unsigned period, const char *limit, const char *at)
{
    netlist_finish(r->n);
    json_t *certificate = certificate_of_netlist(r->n, &advanced);
    CHECK_TEXT(json_get_text(certificate, "status", ""), status);
    CHECK_EQUAL(certificate_safe_period(certificate), period);
    CHECK_EQUAL(json_is_null(json_object_get(certificate, "safe_period_ticks")), !period);
    CHECK_TEXT(json_get_text(certificate, "limiting_constraint", ""), limit);
    CHECK_TEXT(json_get_text(certificate, "limited_at", ""), at);
    json_decref(certificate);
    rig_end(r);
}

TEST(the_period_is_arrival_and_setup_and_one_rounded_up_to_even)
{
    struct rig r;
    rig_begin(&r);
    rig_capture(&r, NETS(r.a.bit[0], net_xor(r.n, r.a.bit[0], r.b.bit[0])));
    check_certificate(&r, "safe-under-contracts", 4 + 3 + 6 + 1, "setup", "out/d[1]");
    rig_begin(&r);
    rig_capture(&r, NETS(net_xor(r.n, r.a.bit[0], net_not(r.n, r.b.bit[0]))));
    check_certificate(&r, "safe-under-contracts", 4 + 1 + 3 + 6 + 1 + 1, "setup", "out/d[0]");
}

TEST(a_path_goes_through_a_read_port)
{
    static const struct contract memory = {.pulse_width = 1, .earliest = 5, .latest = 21};
    struct rig r;
    rig_begin(&r);
    size_t cell = netlist_cell(r.n, CELL_STORAGE, "memory", &memory);
    netlist_input_pin(r.n, cell, "address", PIN_ADDRESS, NETS(r.a.bit[0], AND(r.n, r.a.bit[1], r.b.bit[1])));
    rig_capture(&r, netlist_output_pin(r.n, cell, "word", 1));
    check_certificate(&r, "safe-under-contracts", 4 + 2 + 21 + 6 + 1, "setup", "out/d[0]");
}

static void capture_under(struct rig *r, const struct contract *contract)
{
    rig_begin(r);
    rig_capture(r, NETS(r->a.bit[0]));
    r->n->cells[1].contract = contract;
}

TEST(a_pulse_width_can_set_the_period)
{
    struct rig r;
    capture_under(&r, &(struct contract){.setup = 6, .hold = 1, .pulse_width = 25, .earliest = 3, .latest = 4});
    check_certificate(&r, "safe-under-contracts", 50, "pulse-width", "out");
}

TEST(no_period_mends_a_broken_hold_time)
{
    struct rig r;
    capture_under(&r, &(struct contract){.setup = 6, .hold = 2, .earliest = 3, .latest = 4});
    check_certificate(&r, "safe-under-contracts", 12, "setup", "out/d[0]");
    capture_under(&r, &(struct contract){.setup = 6, .hold = 3, .earliest = 3, .latest = 4});
    check_certificate(&r, "timing-violation", 0, "hold", "out/d[0]");
}

TEST(a_missing_contract_a_loop_or_an_open_net_is_unknown)
{
    struct rig r;
    capture_under(&r, NULL);
    check_certificate(&r, "unknown", 0, "missing-contract", "out");

    rig_begin(&r);
    net_id out = net_not(r.n, AND(r.n, r.a.bit[0], r.b.bit[0]));
    r.n->gates[0].in[1] = out;
    rig_capture(&r, NETS(out));
    check_certificate(&r, "unknown", 0, "combinational-loop", "test_1/y");

    rig_begin(&r);
    rig_capture(&r, NETS(AND(r.n, r.a.bit[0], NET_OPEN)));
    check_certificate(&r, "unknown", 0, "open-net", "test_0/y");

    rig_begin(&r);
    netlist_register(r.n, "loose", 1);
    check_certificate(&r, "unknown", 0, "open-net", "loose/d[0]");
}

static unsigned safe_period(const struct netlist *n)
{
    struct timing timing;
    timing_analyze(n, &timing);
    timing_release(&timing);
    return timing.safe_period_ticks;
}

TEST(lengthening_any_gate_on_the_critical_path_lengthens_the_period_and_changes_the_hash)
{
    for (enum inorder_core core = 0; core < INORDER_CORE_COUNT; core++) {
        struct netlist *n = core_netlist(&(struct inorder_config){core, PREDICT_TWO_BIT, .predictor_entries = 16});
        struct timing timing;
        timing_analyze(n, &timing);
        char before[NETLIST_HASH_LIMIT], after[NETLIST_HASH_LIMIT];
        netlist_hash(n, before);
        unsigned gates = 0;
        for (size_t i = 0; i < timing.path_length; i++) {
            const struct net *net = &n->nets[timing.path[i].net];
            if (net->driver != DRIVER_GATE)
                continue;
            n->gates[net->index].delay_ticks += 10;
            CHECK_EQUAL(safe_period(n), timing.safe_period_ticks + 10);
            netlist_hash(n, after);
            CU_ASSERT_STRING_NOT_EQUAL(before, after);
            n->gates[net->index].delay_ticks -= 10;
            gates++;
        }
        CU_ASSERT(gates >= 10);
        timing_release(&timing);
        netlist_destroy(n);
    }
}

TEST(the_hash_does_not_depend_on_the_order_of_building)
{
    char hashes[2][NETLIST_HASH_LIMIT];
    for (unsigned first = 0; first < 2; first++) {
        struct rig r;
        rig_begin(&r);
        struct bus out = {.width = 2};
        out.bit[first] = net_not(r.n, r.a.bit[first]);
        net_not(r.n, r.b.bit[first]); /* unused */
        out.bit[1 - first] = net_not(r.n, r.a.bit[1 - first]);
        rig_capture(&r, out);
        netlist_finish(r.n);
        netlist_hash(r.n, hashes[first]);
        rig_end(&r);
    }
    CHECK_TEXT(hashes[0], hashes[1]);
}

TEST(every_predictor_size_and_memory_is_certified_with_its_table_in_flip_flops)
{
    static const int bits[INORDER_PREDICTOR_COUNT] = {[PREDICT_ONE_BIT] = 1, [PREDICT_TWO_BIT] = 2};
    struct inorder_config config = advanced;
    for (config.predictor = 0; config.predictor < INORDER_PREDICTOR_COUNT; config.predictor++)
        for (unsigned size = 0; 1 << size <= PREDICTOR_MAX_ENTRIES; size++) {
            config.predictor_entries = 1u << size;
            config.instruction_memory = size % TECHNOLOGY_COUNT;
            config.data_memory = size % (MEMORY_DRAM + 1);
            json_t *certificate = certificate_create(&config), *component;
            CHECK_TEXT(json_get_text(certificate, "status", ""), "safe-under-contracts");
            int64_t table = 0;
            size_t i;
            json_array_foreach(json_object_get(json_object_get(certificate, "manifest"), "components"), i, component)
                if (!strcmp(json_get_text(component, "name", ""), "predictor"))
                    table = json_get_integer(component, "flip_flops", 0);
            CHECK_EQUAL(table, bits[config.predictor] << size);
            json_decref(certificate);
        }
}
