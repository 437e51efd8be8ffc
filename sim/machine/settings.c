#include "sim/machine/settings.h"
#include "common/alloc.h"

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
/* No run from before such a setting could use it, so any value describes that run. */
#define FOR_VECTOR_UNITS(value) .unused = IF_NO_VECTOR_UNITS, .before_it_existed = #value
/* Under the condition `idle` the cache holds no lines. An ideal L1 still takes its latency. */
#define CACHE(cache, idle, latency_unused, prefetcher_unused) \
    NUMBER(cache.size, IN_BYTES, LINE_BYTES, 1 << 30, "capacity", .unused = (idle)), \
    COUNT(cache.ways, 1, 64, "lines in a set", .unused = (idle)), \
    CYCLES(cache.latency, 1, 1000, "cycles of a look-up", .unused = (latency_unused)), \
    COUNT(cache.mshrs, 1, 1024, "misses in flight", .unused = (idle)), \
    NAME(cache.prefetcher, "none, next-line or stride", .unused = (idle) | (prefetcher_unused)), \
    NAME(cache.replacement, "lru or srrip", .unused = (idle) | IF_DIRECT_MAPPED)

/* A new setting needs `.before_it_existed`, and its value in the default preset. */
const struct setting machine_settings[] = {
    NUMBER(core.frequency_mhz, IN_MHZ, 10, 20000, "declared clock; it converts the DRAM's times to cycles"),
    COUNT(core.width, 1, 64, "instructions fetched, dispatched, issued and committed in a cycle"),
    COUNT(core.rob, 1, 8192, "reorder-buffer entries"),
    COUNT(core.iq, 1, 8192, "issue-queue entries, held from dispatch to issue"),
    COUNT(core.lq, 1, 4096, "load-queue entries, held until commit"),
    COUNT(core.sq, 1, 4096, "store-queue entries, held until the L1D is written"),
    COUNT(core.int_registers, 33, 16384, "physical integer registers, 32 of them architectural"),
    COUNT(core.fp_registers, 33, 16384, "physical floating-point registers, 32 of them architectural",
          .unused = IF_NO_OPERATIONS),
    COUNT(core.store_sets, 0, 1 << 20, "entries of the memory-dependence predictor; 0: loads always speculate",
          .unused = IF_ADDRESSES_GIVEN),
    COUNT(fetch.queue, 1, 1024, "fetch-queue entries; decode and rename each hold core.width more"),
    COUNT(fetch.ftq, 0, 256, "fetch groups that prediction runs ahead, prefetching their lines; 0: no run-ahead",
          .unused = IF_IDEAL_FRONTEND),
    COUNT(fetch.throttle, 0, 256, "fetch stops behind this many unresolved low-confidence branches; 0: never",
          .unused = IF_IDEAL_BRANCH),
    CYCLES(fetch.redirect, 1, 100, "cycles from a mispredicted branch's issue to the right path's L1I request",
           .unused = IF_NO_SQUASH),
    NAME(branch.predictor, "bimodal, tage, tage-sc or tage-sc-l", .unused = IF_IDEAL_BRANCH),
    POWER(branch.bimodal_entries, IN_ENTRIES, 1, 1 << 24, "counters of the bimodal predictor",
          .unused = IF_IDEAL_BRANCH | IF_NOT_BIMODAL),
    POWER(branch.btb, IN_ENTRIES, 1, 1 << 20, "branch-target-buffer entries", .unused = IF_IDEAL_BRANCH),
    COUNT(branch.ras, 1, 1024, "return-stack entries", .unused = IF_IDEAL_BRANCH),
    SETTING(branch.ras_repair, SETTING_CHOICE, .choices = &repairs,
            .meaning = "what a squash restores of the return stack", .unused = IF_NO_WRONG_PATH | IF_IDEAL_BRANCH),
    POWER(branch.indirect_sets, IN_ENTRIES, 1, 1 << 16, "sets of the indirect predictor", .unused = IF_IDEAL_BRANCH),
    COUNT(branch.indirect_ways, 1, 16, "ways of the indirect predictor", .unused = IF_IDEAL_BRANCH),
    COUNT(branch.indirect_history, 1, 1024, "branches of any kind whose path selects an indirect predictor's entry",
          .unused = IF_IDEAL_BRANCH, .before_it_existed = "8"),
    COUNT(units.alu, 1, 64, "integer ALUs, which also resolve branches"),
    COUNT(units.mul, 1, 64, "integer units that multiply and divide", .unused = IF_NO_OPERATIONS),
    COUNT(units.fp_add, 1, 64, "floating-point units that add, compare and convert", .unused = IF_NO_OPERATIONS),
    COUNT(units.fp_mul, 1, 64, "floating-point units that multiply, fuse, move, divide and take roots",
          .unused = IF_NO_OPERATIONS),
    COUNT(units.load, 1, 64, "loads issued in a cycle"),
    COUNT(units.store, 1, 64, "stores issued, and stores written to the L1D, in a cycle"),
    COUNT(units.vector, 1, 64, "vector units for integers, logic and shuffles", FOR_VECTOR_UNITS(3)),
    CYCLES(latency.alu, 1, 1000, "integer arithmetic and branches"),
    CYCLES(latency.mul, 1, 1000, "integer multiply", .unused = IF_NO_OPERATIONS),
    CYCLES(latency.div, 1, 1000, "integer divide, not pipelined", .unused = IF_NO_OPERATIONS),
    CYCLES(latency.fp_add, 1, 1000, "floating-point add, compare and convert", .unused = IF_NO_OPERATIONS),
    CYCLES(latency.fp_mul, 1, 1000, "floating-point multiply", .unused = IF_NO_OPERATIONS),
    CYCLES(latency.fp_fused, 1, 1000, "fused multiply-add", .unused = IF_NO_OPERATIONS),
    CYCLES(latency.fp_move, 1, 1000, "floating-point move, sign and classify", .unused = IF_NO_OPERATIONS),
    CYCLES(latency.fp_div, 1, 1000, "floating-point divide, not pipelined", .unused = IF_NO_OPERATIONS),
    CYCLES(latency.fp_sqrt, 1, 1000, "square root, not pipelined", .unused = IF_NO_OPERATIONS),
    CYCLES(latency.forward, 1, 1000, "cycles of a load that takes its data from the store queue"),
    CYCLES(latency.short_div, 1, 1000, "x86 integer divide of up to 32 bits, not pipelined", FOR_VECTOR_UNITS(15)),
    CYCLES(latency.vector_alu, 1, 1000, "vector add, compare, shift, logic and copy", FOR_VECTOR_UNITS(1)),
    CYCLES(latency.vector_mul, 1, 1000, "vector integer multiply", FOR_VECTOR_UNITS(5)),
    CYCLES(latency.vector_shuffle, 1, 1000, "vector shuffle within 128-bit lanes", FOR_VECTOR_UNITS(1)),
    CYCLES(latency.vector_cross, 1, 1000, "move across lanes, or between register files", FOR_VECTOR_UNITS(3)),
    CYCLES(latency.vector_crypto, 1, 1000, "AES round and carry-less multiply", FOR_VECTOR_UNITS(4)),
    CACHE(l1i, IF_IDEAL_L1I, 0, IF_L1I_STRIDE),
    CACHE(l1d, IF_IDEAL_L1D, 0, 0),
    CACHE(l2, IF_IDEAL_L1S, IF_IDEAL_L1S, 0),
    CYCLES(l2.link, 0, 1000, "cycles from an L1 to the L2 and back", .unused = IF_IDEAL_L1S),
    CACHE(llc, IF_IDEAL_L1S, IF_IDEAL_L1S, 0),
    CYCLES(llc.link, 0, 1000, "cycles from the L2 to the LLC and back", .unused = IF_IDEAL_L1S),
    POWER(dram.ranks, IN_ITEMS, 1, 16, "ranks on the channel", .unused = IF_IDEAL_L1S),
    POWER(dram.banks, IN_ITEMS, 1, 64, "banks in a rank", .unused = IF_IDEAL_L1S),
    POWER(dram.row_bytes, IN_BYTES, LINE_BYTES, 1 << 20, "bytes in a row", .unused = IF_IDEAL_L1S),
    COUNT(dram.read_queue, 1, 1024, "reads that the controller holds", .unused = IF_IDEAL_L1S),
    COUNT(dram.write_queue, 1, 1024, "writes that the controller holds", .unused = IF_NO_WRITE_BACKS),
    TIME(dram.tcl_ps, 1, MICROSECOND_PS, "column command to data", .unused = IF_IDEAL_L1S),
    TIME(dram.trcd_ps, 1, MICROSECOND_PS, "activate to column command", .unused = IF_IDEAL_L1S),
    TIME(dram.trp_ps, 1, MICROSECOND_PS, "precharge to activate", .unused = IF_IDEAL_L1S),
    TIME(dram.tras_ps, 1, MICROSECOND_PS, "activate to precharge", .unused = IF_IDEAL_L1S),
    TIME(dram.trtp_ps, 0, MICROSECOND_PS, "read command to precharge", .unused = IF_IDEAL_L1S),
    TIME(dram.twr_ps, 0, MICROSECOND_PS, "end of written data to precharge", .unused = IF_NO_WRITE_BACKS),
    TIME(dram.twtr_ps, 0, MICROSECOND_PS, "end of written data to a read command", .unused = IF_NO_WRITE_BACKS),
    TIME(dram.burst_ps, 1, MICROSECOND_PS, "a line on the bus", .unused = IF_IDEAL_L1S),
    TIME(dram.trfc_ps, 0, 10 * MICROSECOND_PS, "length of a refresh", .unused = IF_IDEAL_L1S),
    TIME(dram.trefi_ps, MICROSECOND_PS, 1000 * MICROSECOND_PS, "time between refreshes",
         .unused = IF_IDEAL_L1S | IF_NO_REFRESH),
    TIME(dram.controller_ps, 0, MICROSECOND_PS, "fixed time in the controller", .unused = IF_IDEAL_L1S),
    FLAG(ideal.branch, "prediction is never wrong"),
    FLAG(ideal.l1i, "the L1I always hits"),
    FLAG(ideal.l1d, "the L1D always hits"),
    ADDRESS(ideal.from_pc, "with ideal.to_pc, the first address that ideal.* applies to", .unused = IF_NOTHING_IDEAL),
    ADDRESS(ideal.to_pc, "the address after the last; 0: ideal.* applies everywhere", .unused = IF_NOTHING_IDEAL),
    {0},
};
/* clang-format on */
