/* The user's own code, running at full speed, that scans the same unchanged data again and again: a search through a
 * list for each key, or a length or a sum that is worked out anew.
 *
 * A load repeats an earlier one if it has the same instruction and address, follows a load of the same address as that
 * one did, and nothing was stored there meanwhile. So a product of matrices, which reads each element many times but in
 * ever new pairs, repeats nothing. */
#include "common/text.h"
#include "reduce/analysis/quantities.h"
#include "reduce/findings/mechanisms.h"
#include "reduce/findings/phrases.h"
#include "reduce/findings/sample.h"
#include <stdlib.h>

/* A function is examined from LARGE_PERCENT of the window, in up to EXAMINED instructions around its sample. It must
 * make LEAST_READS different reads, each LEAST_REPEATS times on average, and load in one of LOAD_SPACING instructions.
 */
enum { LARGE_PERCENT = 20, EXAMINED = 1 << 19, LEAST_READS = 32, LEAST_REPEATS = 10, LOAD_SPACING = 12 };
/* More different reads than MOST_READS all count as new. */
enum { MOST_READS = EXAMINED / LEAST_REPEATS, TABLE_BITS = 16, WORD_BYTES = 8 };

struct reads {
    int64_t instructions, loads, different;
    int64_t previous_address;
    int64_t last_store[1 << TABLE_BITS]; /* by word */
};

static int64_t *last_store_of(struct reads *reads, int64_t address)
{
    uint64_t word = (uint64_t)address / WORD_BYTES;
    return &reads->last_store[random_next(&word) >> (64 - TABLE_BITS)];
}

static void add_store(struct reads *reads, int64_t seq, int64_t address, int64_t bytes)
{
    for (int64_t offset = 0; offset < max_i64(min_i64(bytes, LINE_BYTES), 1); offset += WORD_BYTES)
        *last_store_of(reads, (int64_t)((uint64_t)address + (uint64_t)offset)) = seq;
}

static void add_load(struct reads *reads, struct tally *seen, int64_t pc, int64_t address)
{
    bool first = seen->count >= MOST_READS ||
                 !(*TALLY(seen, pc, address, reads->previous_address, *last_store_of(reads, address)))++;
    reads->loads++;
    reads->different += first;
    reads->previous_address = address;
}

/* The caller frees the result. */
static struct reads *follow_reads(struct mfir *mfir, struct interval code, int64_t middle_row)
{
    struct reads *reads = xcalloc(1, sizeof *reads);
    int64_t rows = mfir_rows(mfir, MFIR_RETIRED),
            first = max_i64(min_i64(middle_row - EXAMINED / 2, rows - EXAMINED), 0);
    struct mfir_filter seqs = {INSN_SEQ, mfir_value(mfir, MFIR_RETIRED, first, INSN_SEQ),
                               mfir_value(mfir, MFIR_RETIRED, min_i64(first + EXAMINED, rows) - 1, INSN_SEQ)};
    struct tally *seen = tally_create(4, 1);
    struct mfir_scan scan;
    mfir_scan_begin(&scan, mfir, MFIR_RETIRED,
                    MFIR_COLUMN(INSN_SEQ) | MFIR_COLUMN(INSN_PC) | MFIR_COLUMN(INSN_UNIT) |
                        MFIR_COLUMN(INSN_DATA_ADDRESS) | MFIR_COLUMN(INSN_DATA_BYTES) | INSTRUCTION_COUNT_COLUMNS);
    mfir_scan_filter(&scan, seqs);
    while (mfir_scan_next(&scan)) {
        for (size_t i = 0; i < scan.rows; i++) {
            int64_t seq = scan.column[INSN_SEQ][i], pc = scan.column[INSN_PC][i],
                    address = scan.column[INSN_DATA_ADDRESS][i];
            bool examined = seq >= seqs.low && seq <= seqs.high, own = examined && pc >= code.from && pc < code.to;
            reads->instructions += own ? scan_instructions(&scan, i) : 0;
            if (own && address != MFIR_NULL && unit_loads(scan.column[INSN_UNIT][i]))
                add_load(reads, seen, pc, address);
            if (examined && address != MFIR_NULL && unit_stores(scan.column[INSN_UNIT][i]))
                add_store(reads, seq, address, scan.column[INSN_DATA_BYTES][i]);
        }
    }
    mfir_scan_end(&scan);
    tally_destroy(seen);
    return reads;
}

/* If every call makes all of the reads, it is the caller that asks the same thing again; unless that is the outermost
 * of the user's functions, whose loop is the program's job. */
static bool is_callers_fault(struct contexts *contexts, const struct context *context, const struct reads *reads)
{
    enum { ALL_PERCENT = 90 };
    int64_t loads_a_call =
        scale_count((struct scale){reads->loads, reads->instructions}, context->self_instructions / context->calls);
    const struct context *caller = contexts_get(contexts, context->parent);
    return 100 * loads_a_call >= ALL_PERCENT * reads->different && context->calls >= LEAST_REPEATS * caller->calls &&
           caller->parent > CONTEXT_ROOT && !contexts_get(contexts, caller->parent)->library;
}

static void describe_calls(struct contexts *contexts, const struct context *context, const struct reads *reads,
                           struct finding *finding)
{
    struct place call = place_of(contexts, context->parent, context->call_pc);
    char *caller = place_in_words(call), *callee = xstrdup(finding->function ? finding->function : "It");
    text_append(&finding->evidence, " %s is called %s times from %s, and runs %s instructions a call.", callee,
                count_in_words(context->calls).text, caller,
                count_in_words(context->total_instructions / context->calls).text);
    if (call.user && is_callers_fault(contexts, context, reads)) {
        call.via = callee;
        finding_move(finding, call);
    }
    free(caller);
    free(callee);
}

static void report(struct window_facts *facts, const struct hotspot *hotspot, const struct reads *reads)
{
    struct contexts *contexts = facts->analysis->contexts;
    const struct context *context = contexts_get(contexts, hotspot->top->context);
    struct finding *finding = hotspot_finding(facts, MECHANISM_WORK, hotspot);
    finding->saved_cycles = scale_count((struct scale){reads->loads - reads->different, reads->loads}, finding->cycles);
    finding->basis = GAIN_ESTIMATE;
    finding->phrase = xstrdup("reading the same data again and again");
    finding->evidence = xformat("The data has not changed between one pass and the next: %s loads "
                                "that were examined make only %s different reads, each about %s times.",
                                count_in_words(reads->loads).text, count_in_words(reads->different).text,
                                count_in_words(reads->loads / reads->different).text);
    if (context->calls > 1 && context->call_pc != MFIR_NULL)
        describe_calls(contexts, context, reads, finding);
    finding->remedy = xstrdup("If the result is the same each time, compute it once and keep it. If this is a search, "
                              "use a hash table or sorted data.");
}

/* Where a chain or a slow unit sets the pace, that is the finding. */
static bool runs_at_full_speed(const struct window_facts *facts, const struct hotspot *hotspot)
{
    struct sample *sample = sample_take(facts, hotspot);
    int64_t least = max_i64(sample_fetch_cycles(sample),
                            max_i64(sample_unit_cycles(sample, UNIT_LOAD), sample_unit_cycles(sample, UNIT_ALU)));
    bool full_speed = 3 * least >= 2 * sample->hotspot_cycles;
    free(sample);
    return full_speed;
}

static void judge(struct window_facts *facts, const struct hotspot *hotspot)
{
    struct analysis *analysis = facts->analysis;
    if (100 * hotspot->cycles < LARGE_PERCENT * facts->cycles || !runs_at_full_speed(facts, hotspot))
        return;
    if (!mfir_has(analysis->mfir, MFIR_RETIRED, INSN_DATA_ADDRESS))
        return;
    const struct software_function *function = software_function(analysis->software, hotspot->top->pc);
    struct interval code = function ? (struct interval){function->pc, function->end_pc}
                                    : (struct interval){hotspot->from_pc, hotspot->to_pc};
    struct reads *reads = follow_reads(analysis->mfir, code, hotspot->top->block * BLOCK_INSTRUCTIONS);
    if (reads->different >= LEAST_READS && reads->loads >= LEAST_REPEATS * reads->different &&
        LOAD_SPACING * reads->loads >= reads->instructions)
        report(facts, hotspot, reads);
    free(reads);
}

static bool find(struct window_facts *facts, struct error *err)
{
    (void)err;
    return hotspots_judge(facts, LOSS(LOSS_THROUGHPUT) | LOSS(LOSS_LATENCY) | LOSS(LOSS_UNIT), BY_FUNCTION, judge);
}

const struct mechanism repeated_work_mechanism = {&losses_observer, find};
