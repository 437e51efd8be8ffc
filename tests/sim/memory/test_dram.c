#include "common/alloc.h"
#include "common/number.h"
#include "sim/memory/dram.h"
#include "tests/sim/memory/harness.h"
#include "tests/support/check.h"
#include <stdlib.h>

struct transfer {
    uint64_t start, bank, row, column;
    bool write;
    /* What became of it. One that is still queued has the end NEVER. */
    uint64_t end, queue_wait;
    size_t turn;
    enum row_state row_state;
};

/* The transfers are in the order of their starts. */
static void serve(const char *changes, struct transfer *transfers, size_t count)
{
    struct machine machine = harness_machine(changes);
    struct request *requests = xcalloc(count, sizeof *requests);
    struct dram dram;
    dram_init(&dram, &machine.dram, machine.core.frequency_mhz);
    for (size_t next = 0, turn = 0; next < count || dram.next_cycle != NEVER;) {
        if (next < count && transfers[next].start <= dram.next_cycle) {
            struct transfer *transfer = &transfers[next];
            requests[next] = (struct request){
                .root.kind = transfer->write ? ACCESS_WRITEBACK : ACCESS_LOAD,
                .line = (transfer->row * DRAM_BANKS + transfer->bank) * ROW_LINES + transfer->column,
                .start = transfer->start,
                .acquire = NEVER,
            };
            transfer->row_state = ROW_COUNT;
            transfer->end = dram_submit(&dram, &requests[next++]);
            continue;
        }
        uint64_t end;
        const struct request *request = dram_schedule(&dram, &end);
        struct transfer *transfer = &transfers[request - requests];
        transfer->end = end;
        transfer->turn = ++turn;
        transfer->queue_wait = request->queue_wait;
        transfer->row_state = request->row_state;
    }
    dram_free(&dram);
    free(requests);
}

#define SERVE(changes, transfers) serve(changes, transfers, COUNT_OF(transfers))

TEST(a_read_pays_for_an_activate_if_its_bank_is_closed_and_a_precharge_if_another_row_is_open)
{
    struct transfer reads[] = {{.start = 100}, {.start = 300, .column = 15}, {.start = 500, .row = 1}};
    SERVE("", reads);
    CHECK_EQUAL(reads[0].end, 100 + T_RCD + T_ROW_HIT);
    CHECK_EQUAL(reads[1].end, 300 + T_ROW_HIT);
    CHECK_EQUAL(reads[2].end, 500 + T_RP + T_RCD + T_ROW_HIT);
    CU_ASSERT(reads[0].row_state == ROW_CLOSED && reads[1].row_state == ROW_HIT && reads[2].row_state == ROW_CONFLICT);
    CHECK_EQUAL(reads[0].queue_wait + reads[1].queue_wait + reads[2].queue_wait, 0);
}

TEST(times_are_summed_exactly_and_rounded_up_once)
{
    struct transfer reads[] = {{.start = 100}, {.start = 100, .column = 1}, {.start = 100, .column = 2}};
    SERVE("'core.frequency_mhz': 3300", reads);
    CHECK_EQUAL(reads[0].end, 100 + 152); /* 46 ns x 3.3 = 151.8 */
    CHECK_EQUAL(reads[1].end, 100 + 165); /* 50 ns */
    CHECK_EQUAL(reads[2].end, 100 + 179); /* 54 ns: 178.2 */
}

TEST(banks_open_their_rows_together_and_share_the_bus)
{
    struct transfer reads[DRAM_BANKS];
    for (unsigned i = 0; i < DRAM_BANKS; i++)
        reads[i] = (struct transfer){.start = 100, .bank = i};
    SERVE("", reads);
    for (unsigned i = 0; i < DRAM_BANKS; i++) {
        CHECK_EQUAL(reads[i].end, 100 + T_ROW_CLOSED + i * T_BURST);
        CHECK_EQUAL(reads[i].queue_wait, i * T_BURST);
    }
}

TEST(rows_of_one_bank_are_a_row_cycle_apart)
{
    struct transfer reads[] = {{.start = 100}, {.start = 100, .row = 1}, {.start = 100, .row = 2}};
    SERVE("", reads);
    for (unsigned i = 0; i < COUNT_OF(reads); i++)
        CHECK_EQUAL(reads[i].end, 100 + T_ROW_CLOSED + i * (T_RAS + T_RP));
}

TEST(a_row_hit_overtakes_an_older_conflict_unless_the_queue_hides_it)
{
    struct transfer reads[] = {{.start = 100}, {.start = 300, .row = 1}, {.start = 300, .column = 1}};
    SERVE("", reads);
    CHECK_EQUAL(reads[2].end, 300 + T_ROW_HIT);
    CHECK_EQUAL(reads[1].end, 300 + T_RTP + T_RP + T_ROW_CLOSED);
    SERVE("'dram.read_queue': 1", reads);
    CHECK_EQUAL(reads[1].end, 300 + T_RP + T_ROW_CLOSED);
    CHECK_EQUAL(reads[2].end, reads[1].end + T_RAS + T_RP);
}

TEST(a_row_is_closed_after_sixteen_accesses)
{
    struct transfer reads[17];
    for (unsigned i = 0; i < COUNT_OF(reads); i++)
        reads[i] = (struct transfer){.start = 100, .column = i % ROW_LINES};
    SERVE("", reads);
    CHECK_EQUAL(reads[15].end, 100 + T_ROW_CLOSED + 15 * T_BURST);
    CHECK_EQUAL(reads[16].end, reads[15].end + T_RTP + T_RP + T_RCD);
}

TEST(writes_wait_until_their_queue_is_over_half_full_and_answer_reads_meanwhile)
{
    struct transfer transfers[6];
    for (unsigned i = 0; i < COUNT_OF(transfers); i++)
        transfers[i] = (struct transfer){.start = 100 + 100 * i, .column = i % 4 + i / 5 * 8, .write = i != 4};
    serve("", transfers, 5);
    CU_ASSERT(transfers[0].end == NEVER && transfers[3].end == NEVER);
    CHECK_EQUAL(transfers[4].end, 500 + T_CONTROLLER);
    SERVE("", transfers);
    CHECK_EQUAL(transfers[0].end, 600 + T_ROW_CLOSED);
    CHECK_EQUAL(transfers[5].end, 600 + T_ROW_CLOSED + 4 * T_BURST);
}

TEST(a_read_after_a_write_waits_for_the_bus_to_turn_or_the_row_to_recover)
{
    enum { WRITTEN = 100 + T_RCD + T_CL + T_BURST };
    struct transfer transfers[] = {{.start = 100, .write = true}, {.start = 101, .column = 1}};
    SERVE("'dram.write_queue': 1", transfers);
    CHECK_EQUAL(transfers[1].end, WRITTEN + T_WTR + T_ROW_HIT);
    transfers[1].row = 1;
    SERVE("'dram.write_queue': 1", transfers);
    CHECK_EQUAL(transfers[1].end, WRITTEN + T_WR + T_RP + T_ROW_CLOSED);
}

TEST(a_refresh_holds_reads_up_and_closes_every_row)
{
    struct transfer reads[] = {{.start = 100}, {.start = 1010}, {.start = 1900}, {.start = 7500}};
    SERVE("'dram.trefi_ps': '1us', 'dram.trfc_ps': '100ns'", reads);
    CHECK_EQUAL(reads[1].end, 1000 + 100 + T_ROW_CLOSED);
    CHECK_EQUAL(reads[2].end, 1900 + T_ROW_HIT);
    CHECK_EQUAL(reads[3].end, 7500 + T_ROW_CLOSED);
}

static int compare_turns(const void *a, const void *b)
{
    size_t first = ((const struct transfer *)a)->turn, second = ((const struct transfer *)b)->turn;
    return (first > second) - (first < second);
}

/* Every transfer ends T_ROW_HIT after its column command, so the ends show the distances between those. */
static void check_distances(const struct transfer *now, const struct transfer *on_bus, const struct transfer *in_bank)
{
    REQUIRE(now->end >= now->start + (now->row_state == ROW_HIT ? T_ROW_HIT : T_ROW_CLOSED));
    if (on_bus)
        REQUIRE(now->end >= on_bus->end + T_BURST + (on_bus->write && !now->write ? T_CL + T_WTR : 0));
    if (now->row_state == ROW_HIT)
        REQUIRE(in_bank && in_bank->row == now->row);
    else if (in_bank)
        REQUIRE(now->end >= in_bank->end + (in_bank->write ? T_CL + T_BURST + T_WR : T_RTP) + T_RP + T_RCD);
    if (now->row_state == ROW_CONFLICT)
        REQUIRE(in_bank && in_bank->row != now->row);
}

TEST(random_traffic_obeys_the_bus_and_the_banks_and_starves_no_read)
{
    enum { TRANSFERS = 3000 };
    struct transfer *transfers = xcalloc(TRANSFERS, sizeof *transfers);
    uint64_t seed = 1, cycle = 0;
    for (size_t i = 0; i < TRANSFERS; i++) {
        uint64_t bits = random_next(&seed);
        cycle += random_next(&seed) % (i / 300 % 2 ? 40 : 8);
        transfers[i] = (struct transfer){cycle, bits & 3, bits >> 2 & 3, bits >> 4 & 15, .write = (bits >> 8 & 3) == 0};
    }
    serve("'dram.read_queue': 8", transfers, TRANSFERS);
    qsort(transfers, TRANSFERS, sizeof *transfers, compare_turns);
    const struct transfer *on_bus = NULL, *in_bank[DRAM_BANKS] = {0};
    int states[ROW_COUNT + 1] = {0};
    for (const struct transfer *now = transfers; now < transfers + TRANSFERS; now++) {
        REQUIRE(now->write || now->end != NEVER);
        states[now->row_state]++;
        if (!now->turn)
            continue;
        check_distances(now, on_bus, in_bank[now->bank]);
        on_bus = in_bank[now->bank] = now;
    }
    CU_ASSERT(states[ROW_HIT] > 300 && states[ROW_CONFLICT] > 300);
    free(transfers);
}
