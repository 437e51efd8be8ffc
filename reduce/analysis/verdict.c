#include "reduce/analysis/verdict.h"

/* Two causes tie when the smaller is within TIE_PERCENT of the larger. A run is healthy when at least HEALTHY_PERCENT
 * of its slots retire and no fault takes FAULT_PERCENT of its cycles, or when more than FLAWLESS_PERCENT retire. */
enum { TIE_PERCENT = 10, HEALTHY_PERCENT = 50, FAULT_PERCENT = 10, FLAWLESS_PERCENT = 90 };

/* --class names symptoms, so it narrows the causes to the instruction to which that symptom's chain leads. */
static bool is_subject(const struct analysis *analysis, const struct verdict *verdict, int64_t pc)
{
    if (!(analysis->filter.given & FILTER_CLASS) || !verdict->chain)
        return analysis_accepts(analysis, pc);
    return verdict->chain->row_count && pc == cell_value(table_get(verdict->chain, verdict->binding_hop, "pc"));
}

/* The larger wins, and then the lower address; a null address comes last. */
static bool outweighs(int64_t cycles, int64_t pc, int64_t best_cycles, int64_t best_pc)
{
    return cycles > best_cycles || (cycles == best_cycles && (uint64_t)pc < (uint64_t)best_pc);
}

static void locate(struct analysis *analysis, const struct verdict *verdict, struct finding *by_cause)
{
    const struct tally *path = critical_path(analysis);
    struct tally *functions = tally_create(2, 1);
    for (size_t i = 0; i < path->count; i++) {
        const int64_t pc = tally_key(path, i)[0], cause = tally_key(path, i)[1], cycles = *tally_values(path, i);
        if (!is_subject(analysis, verdict, pc))
            continue;
        struct finding *finding = &by_cause[cause];
        int64_t function = analysis_function_pc(analysis, pc), so_far = *TALLY(functions, function, cause) += cycles;
        finding->cycles += cycles;
        finding->instructions++;
        if (outweighs(so_far, function, finding->function_cycles, finding->function_pc)) {
            finding->function_cycles = so_far;
            finding->function_pc = function;
        }
    }
    tally_destroy(functions);
    for (size_t i = 0; i < path->count; i++) {
        const int64_t pc = tally_key(path, i)[0], cycles = *tally_values(path, i);
        struct finding *finding = &by_cause[tally_key(path, i)[1]];
        if (outweighs(cycles, pc, finding->pc_cycles, finding->pc) && is_subject(analysis, verdict, pc) &&
            analysis_function_pc(analysis, pc) == finding->function_pc) {
            finding->pc_cycles = cycles;
            finding->pc = pc;
        }
    }
}

void verdict_find_causes(struct analysis *analysis, struct verdict *verdict)
{
    struct finding by_cause[CAUSE_COUNT];
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        by_cause[cause] = (struct finding){.cause = (enum cause)cause, .function_pc = MFIR_NULL, .pc = MFIR_NULL};
    locate(analysis, verdict, by_cause);
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        if (!by_cause[cause].cycles)
            continue;
        size_t place = verdict->finding_count++;
        for (; place && verdict->findings[place - 1].cycles < by_cause[cause].cycles; place--)
            verdict->findings[place] = verdict->findings[place - 1];
        verdict->findings[place] = by_cause[cause];
    }
}

/* A core at full speed still spends its cycles on these; they are a fault only where one instruction has many. */
static bool is_ordinary_work(enum cause cause)
{
    return cause == CAUSE_EXECUTE || cause == CAUSE_PORT || cause == CAUSE_FETCH || cause == CAUSE_L1D ||
           cause == CAUSE_WINDOW;
}

static bool is_healthy(const struct analysis *analysis, const struct verdict *verdict)
{
    double retiring = 100 * cell_number(table_lookup(verdict->tma, "node", "retiring", "share"));
    if (analysis->filter.given || retiring < HEALTHY_PERCENT)
        return false;
    if (analysis->in_order) /* nothing overlaps, so every slot that is lost is a stall */
        return retiring > FLAWLESS_PERCENT;
    int64_t stalls = 0, worst = 0;
    for (size_t i = 0; i < verdict->finding_count; i++) {
        const struct finding *finding = &verdict->findings[i];
        if (is_ordinary_work(finding->cause))
            worst = max_i64(worst, finding->pc_cycles);
        else if (finding->cause != CAUSE_PIPELINE && finding->cause != CAUSE_BEFORE_WINDOW)
            stalls += finding->cycles;
    }
    return retiring > FLAWLESS_PERCENT ||
           100 * max_i64(stalls, worst) < FAULT_PERCENT * interval_length(analysis->window);
}

/* In a run that is not healthy, the pipeline's own depth and width are never the thing to report first. */
static void demote_pipeline(struct verdict *verdict)
{
    for (size_t i = 0; i + 1 < verdict->finding_count && i < 2; i++) {
        if (verdict->findings[i].cause == CAUSE_PIPELINE) {
            struct finding pipeline = verdict->findings[i];
            verdict->findings[i] = verdict->findings[i + 1];
            verdict->findings[i + 1] = pipeline;
        }
    }
}

static enum verdict_kind judge(const struct analysis *analysis, struct verdict *verdict)
{
    if (!verdict->finding_count)
        return VERDICT_EMPTY;
    if (is_healthy(analysis, verdict))
        return VERDICT_HEALTHY;
    demote_pipeline(verdict);
    const struct finding *first = &verdict->findings[0], *second = &verdict->findings[1];
    bool close = second->cause != CAUSE_PIPELINE && 100 * second->cycles >= (100 - TIE_PERCENT) * first->cycles;
    return close ? VERDICT_TIE : VERDICT_SINGLE;
}

bool verdict_reach(struct analysis *analysis, struct verdict *verdict, struct error *err)
{
    *verdict = (struct verdict){.tma = analysis_table(analysis, "tma", err)};
    verdict->symptoms = verdict->tma ? analysis_table(analysis, "symptoms", err) : NULL;
    verdict->chain = verdict->symptoms ? analysis_table(analysis, "chain", err) : NULL;
    if (!verdict->chain)
        return false;
    for (size_t row = 0; row < verdict->tma->row_count; row++)
        if (table_get(verdict->tma, row, "slots").integer > table_get(verdict->tma, verdict->top_node, "slots").integer)
            verdict->top_node = row;
    for (size_t row = 0; row < verdict->chain->row_count; row++)
        if (table_get(verdict->chain, row, "binding").integer)
            verdict->binding_hop = row;
    verdict_find_causes(analysis, verdict);
    verdict->kind = judge(analysis, verdict);
    return mfir_status(analysis->mfir, err);
}
