#include "sim/machine/settings.h"
#include "common/alloc.h"
#include "sim/machine/machine.h"

static const char *const repair_names[] = {"none", "pointer", "full"};
static const struct vocabulary repairs = {repair_names, COUNT_OF(repair_names)};

enum { MICROSECOND_PS = 1000000 };

/* clang-format off */
#define SETTING(member, kind, ...) {#member, offsetof(struct machine, member), kind, __VA_ARGS__}
#define NUMBER(member, unit, low, high, ...) SETTING(member, SETTING_COUNT, unit, low, high, .meaning = __VA_ARGS__)
#define POWER(member, unit, low, high, ...) \
    SETTING(member, SETTING_POWER_OF_TWO, unit, low, high, .meaning = __VA_ARGS__)
#define COUNT(member, ...) NUMBER(member, IN_ITEMS, __VA_ARGS__)
#define CYCLES(member, ...) NUMBER(member, IN_CYCLES, __VA_ARGS__)
#define TIME(member, ...) NUMBER(member, IN_PICOSECONDS, __VA_ARGS__)
#define ADDRESS(member, ...) SETTING(member, SETTING_ADDRESS, IN_ADDRESS, .meaning = __VA_ARGS__)
#define FLAG(member, ...) SETTING(member, SETTING_FLAG, .meaning = __VA_ARGS__)
#define NAME(member, ...) SETTING(member, SETTING_NAME, .meaning = __VA_ARGS__)
#define CACHE(cache) \
    NUMBER(cache.size, IN_BYTES, LINE_BYTES, 1 << 30, "capacity"), \
    COUNT(cache.ways, 1, 64, "lines in a set"), \
    CYCLES(cache.latency, 1, 1000, "cycles of a look-up"), \
    COUNT(cache.mshrs, 1, 1024, "misses in flight"), \
    NAME(cache.prefetcher, "none, next-line or stride"), \
    NAME(cache.replacement, "lru or srrip")

const struct setting machine_settings[] = {
    NUMBER(core.frequency_mhz, IN_MHZ, 10, 20000, "declared clock; it converts the DRAM's times to cycles"),
    COUNT(core.width, 1, 64, "instructions fetched, dispatched, issued and committed in a cycle"),
    COUNT(core.rob, 1, 8192, "reorder-buffer entries"),
    COUNT(core.iq, 1, 8192, "issue-queue entries, held from dispatch to issue"),
    COUNT(core.lq, 1, 4096, "load-queue entries, held until commit"),
    COUNT(core.sq, 1, 4096, "store-queue entries, held until the L1D is written"),
    COUNT(core.int_registers, 33, 16384, "physical integer registers, 32 of them architectural"),
    COUNT(core.fp_registers, 33, 16384, "physical floating-point registers, 32 of them architectural"),
    COUNT(core.store_sets, 0, 1 << 20, "entries of the memory-dependence predictor; 0: loads always speculate"),
    COUNT(fetch.queue, 1, 1024, "fetch-queue entries; decode and rename each hold core.width more"),
    COUNT(fetch.ftq, 0, 256, "fetch groups that prediction runs ahead, prefetching their lines; 0: no run-ahead"),
    COUNT(fetch.throttle, 0, 256, "fetch stops behind this many unresolved low-confidence branches; 0: never"),
    CYCLES(fetch.redirect, 1, 100, "cycles from a mispredicted branch's issue to the right path's L1I request"),
    NAME(branch.predictor, "bimodal, tage, tage-sc or tage-sc-l"),
    POWER(branch.bimodal_entries, IN_ENTRIES, 1, 1 << 24, "counters of the bimodal predictor"),
    POWER(branch.btb, IN_ENTRIES, 1, 1 << 20, "branch-target-buffer entries"),
    COUNT(branch.ras, 1, 1024, "return-stack entries"),
    SETTING(branch.ras_repair, SETTING_CHOICE, .choices = &repairs,
            .meaning = "what a squash restores of the return stack"),
    POWER(branch.indirect_sets, IN_ENTRIES, 1, 1 << 16, "sets of the indirect predictor"),
    COUNT(branch.indirect_ways, 1, 16, "ways of the indirect predictor"),
    COUNT(units.alu, 1, 64, "integer ALUs, which also resolve branches"),
    COUNT(units.mul, 1, 64, "integer units that multiply and divide"),
    COUNT(units.fp_add, 1, 64, "floating-point units that add, compare and convert"),
    COUNT(units.fp_mul, 1, 64, "floating-point units that multiply, fuse, move, divide and take roots"),
    COUNT(units.load, 1, 64, "loads issued in a cycle"),
    COUNT(units.store, 1, 64, "stores issued, and stores written to the L1D, in a cycle"),
    CYCLES(latency.alu, 1, 1000, "cycles"),
    CYCLES(latency.mul, 1, 1000, "cycles"),
    CYCLES(latency.div, 1, 1000, "cycles, not pipelined"),
    CYCLES(latency.fp_add, 1, 1000, "cycles"),
    CYCLES(latency.fp_mul, 1, 1000, "cycles"),
    CYCLES(latency.fp_fused, 1, 1000, "cycles"),
    CYCLES(latency.fp_move, 1, 1000, "cycles"),
    CYCLES(latency.fp_div, 1, 1000, "cycles, not pipelined"),
    CYCLES(latency.fp_sqrt, 1, 1000, "cycles, not pipelined"),
    CYCLES(latency.forward, 1, 1000, "cycles of a load that takes its data from the store queue"),
    CACHE(l1i),
    CACHE(l1d),
    CACHE(l2),
    CYCLES(l2.link, 0, 1000, "cycles from an L1 to the L2 and back"),
    CACHE(llc),
    CYCLES(llc.link, 0, 1000, "cycles from the L2 to the LLC and back"),
    POWER(dram.ranks, IN_ITEMS, 1, 16, "ranks on the channel"),
    POWER(dram.banks, IN_ITEMS, 1, 64, "banks in a rank"),
    POWER(dram.row_bytes, IN_BYTES, LINE_BYTES, 1 << 20, "bytes in a row"),
    COUNT(dram.read_queue, 1, 1024, "reads that the controller holds"),
    COUNT(dram.write_queue, 1, 1024, "writes that the controller holds"),
    TIME(dram.tcl_ps, 1, MICROSECOND_PS, "column command to data"),
    TIME(dram.trcd_ps, 1, MICROSECOND_PS, "activate to column command"),
    TIME(dram.trp_ps, 1, MICROSECOND_PS, "precharge to activate"),
    TIME(dram.tras_ps, 1, MICROSECOND_PS, "activate to precharge"),
    TIME(dram.trtp_ps, 0, MICROSECOND_PS, "read command to precharge"),
    TIME(dram.twr_ps, 0, MICROSECOND_PS, "end of written data to precharge"),
    TIME(dram.twtr_ps, 0, MICROSECOND_PS, "end of written data to a read command"),
    TIME(dram.burst_ps, 1, MICROSECOND_PS, "a line on the bus"),
    TIME(dram.trfc_ps, 0, 10 * MICROSECOND_PS, "length of a refresh"),
    TIME(dram.trefi_ps, MICROSECOND_PS, 1000 * MICROSECOND_PS, "time between refreshes"),
    TIME(dram.controller_ps, 0, MICROSECOND_PS, "fixed time in the controller"),
    FLAG(ideal.branch, "prediction is never wrong"),
    FLAG(ideal.l1i, "the L1I always hits"),
    FLAG(ideal.l1d, "the L1D always hits"),
    ADDRESS(ideal.from_pc, "with ideal.to_pc, the first address that ideal.* applies to"),
    ADDRESS(ideal.to_pc, "the address after the last; 0: ideal.* applies everywhere"),
    {0},
};
/* clang-format on */
