#include "common/alloc.h"
#include "common/number.h"
#include "tests/sim/netlist/rig.h"
#include "tests/support/check.h"

static uint32_t operand(uint64_t *seed)
{
    static const uint32_t edges[] = {0, 1, 31, 999, 1000, 0x7fffffff, 0x80000000, 0xffffffff};
    size_t pick = random_next(seed) % (2 * COUNT_OF(edges));
    return pick < COUNT_OF(edges) ? edges[pick] : (uint32_t)random_next(seed);
}

/* Ends the rig. */
static void check_against(struct rig *rig, struct bus out, uint32_t (*expected)(uint32_t a, uint32_t b))
{
    rig_capture(rig, out);
    rig_start(rig, 100);
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++) {
        uint32_t a = operand(&seed), b = operand(&seed);
        REQUIRE(rig_apply(rig, a, b));
        struct logic result = circuit_read(rig->circuit, &out);
        if (!CHECK_EQUAL(result.unknown, 0) || !CHECK_EQUAL(result.value, expected(a, b)))
            break;
    }
    rig_end(rig);
}

static uint32_t sum_with_carry(uint32_t a, uint32_t b)
{
    return a + b + (b >> 7 & 1);
}

TEST(the_adder_adds_two_words_and_a_carry)
{
    struct rig r;
    rig_begin(&r);
    check_against(&r, bus_add(r.n, r.a, r.b, r.b.bit[7]), sum_with_carry);
}

static uint32_t shifted(uint32_t a, uint32_t b)
{
    if (!(b & 32))
        return a << b % 32;
    return b & 64 ? ~(~a >> b % 32) : a >> b % 32;
}

TEST(the_shifter_goes_both_ways_and_fills)
{
    struct rig r;
    rig_begin(&r);
    net_id right = r.b.bit[5];
    check_against(&r, bus_shift(r.n, r.a, bus_slice(r.b, 0, 5), right, AND(r.n, right, r.b.bit[6])), shifted);
}

static uint32_t comparisons(uint32_t a, uint32_t b)
{
    return (uint32_t)((a < b) + 2 * ((int32_t)a < (int32_t)b) + 4 * (a == b) + 8 * (a < 1000) + 16 * (a < 32) +
                      32 * (a == 999));
}

TEST(the_comparators_agree_with_arithmetic)
{
    struct rig r;
    rig_begin(&r);
    check_against(&r,
                  NETS(bus_less(r.n, r.a, r.b, NET_LOW), bus_less(r.n, r.a, r.b, NET_HIGH), bus_equal(r.n, r.a, r.b),
                       bus_below(r.n, r.a, 1000), bus_below(r.n, r.a, 32), bus_is(r.n, r.a, 999)),
                  comparisons);
}

static uint32_t nibble(uint32_t a, uint32_t b)
{
    return a >> 4 * (b % 8) & 15;
}

TEST(a_lookup_selects_the_entry_at_its_index)
{
    struct rig r;
    rig_begin(&r);
    struct bus entries[8];
    for (unsigned i = 0; i < COUNT_OF(entries); i++)
        entries[i] = bus_slice(r.a, 4 * i, 4);
    check_against(&r, bus_lookup(r.n, bus_slice(r.b, 0, 3), entries), nibble);
}

TEST(constants_cost_no_gates)
{
    struct rig r;
    rig_begin(&r);
    net_id three_and_four_are_seven = bus_is(r.n, bus_add(r.n, bus_constant(8, 3), bus_constant(8, 4), NET_LOW), 7);
    CHECK_EQUAL(three_and_four_are_seven, NET_HIGH);
    CHECK_EQUAL(r.n->gate_count, 0);
    rig_end(&r);
}
