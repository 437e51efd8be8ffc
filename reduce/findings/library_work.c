/* Time inside a library's function. The user cannot edit it, so its stalls are only symptoms: the remedy is to call it
 * less, or on less. Misses that go to main memory are the exception, since they follow from the user's data. */
#include "common/text.h"
#include "reduce/findings/hotspots.h"
#include "reduce/findings/mechanisms.h"
#include "reduce/findings/quantities.h"
#include <string.h>

/* A call of fewer instructions is dear only for being made often. */
enum { SHORT_CALL_INSTRUCTIONS = 400 };

struct calls {
    int64_t count, instructions;
    int64_t caller_calls; /* of the real functions that make them */
};

/* The context that the user's line calls. */
static int64_t callee_of(struct contexts *contexts, const struct loss_site *site)
{
    int64_t context = site->context;
    while (context > CONTEXT_ROOT && contexts_get(contexts, context)->parent != site->call.context)
        context = contexts_get(contexts, context)->parent;
    return context;
}

static struct calls count_calls(struct contexts *contexts, const struct hotspot *hotspot)
{
    struct calls calls = {0};
    struct tally *seen = tally_create(1, 1);
    for (size_t i = 0; i < hotspot->site_count; i++) {
        int64_t callee = callee_of(contexts, hotspot->sites[i]);
        if (callee == CONTEXT_ROOT || (*TALLY(seen, callee))++)
            continue;
        const struct context *node = contexts_get(contexts, callee);
        calls.count += node->calls;
        calls.instructions += node->total_instructions;
        if (!(*TALLY(seen, node->parent))++)
            calls.caller_calls += contexts_get(contexts, node->parent)->calls;
    }
    tally_destroy(seen);
    return calls;
}

static void describe_calls(const struct window_facts *facts, struct calls calls, struct finding *finding)
{
    int64_t all = mfir_rows(facts->analysis->mfir, MFIR_RETIRED), count = max_i64(calls.count, 1);
    finding->evidence = xformat("Its %s %s%s %s", count == 1 ? "one" : count_in_words(count).text,
                                count == 1 ? "call of " : "calls of ", finding->via, count == 1 ? "runs" : "run");
    text_append(&finding->evidence, " %s instructions, %.0f%% of all", count_in_words(calls.instructions).text,
                100 * cell_number(cell_share(min_i64(calls.instructions, all), all)));
    if (count > 1)
        text_append(&finding->evidence, ": %s a call", count_in_words(calls.instructions / count).text);
    if (calls.caller_calls && count >= 2 * calls.caller_calls)
        text_append(&finding->evidence, ", and %s calls each time that the caller runs",
                    count_in_words(count / calls.caller_calls).text);
    text_append(&finding->evidence, ".");
}

static void describe_symptom(const struct hotspot *hotspot, struct finding *finding)
{
    enum loss largest = LOSS_LATENCY;
    for (enum loss loss = LOSS_LATENCY; loss < LOSS_COUNT; loss++)
        if (hotspot_cycles(hotspot, LOSS(loss)) > hotspot_cycles(hotspot, LOSS(largest)))
            largest = loss;
    int64_t cycles = hotspot_cycles(hotspot, LOSS(largest));
    if (4 * cycles > hotspot->cycles)
        text_append(&finding->evidence, " Inside it, %.0f%% of the time goes to %s, which is only a symptom.",
                    100 * cell_number(cell_share(cycles, hotspot->cycles)), loss_traits[largest].phrase);
}

static char *advise(struct calls calls, const char *callee)
{
    bool short_calls = calls.instructions < SHORT_CALL_INSTRUCTIONS * calls.count;
    if (calls.caller_calls && calls.count >= 10 * calls.caller_calls)
        return xformat("Call %s less often: if its result does not change, call it once before the loop; otherwise "
                       "handle many items in one call.",
                       callee);
    if (short_calls)
        return xformat("Call %s less often: keep and reuse results or buffers, or do the simple case yourself.",
                       callee);
    return xformat("Give %s less to do: pass it only the part that is needed or has changed, or use a simpler method "
                   "that does no more than the result needs.",
                   callee);
}

/* Its cycles, less the misses to main memory if those are most of them. */
static struct hotspot work_of(const struct hotspot *call)
{
    int64_t far_misses = hotspot_cycles(call, LOSS(LOSS_FAR_MISS) | LOSS(LOSS_CODE) | LOSS(LOSS_UNKNOWN));
    struct hotspot work = *call;
    work.missed_cycles = 0;
    if (2 * far_misses > call->cycles)
        work.cycles -= far_misses;
    return work;
}

static struct finding *report(struct window_facts *facts, const struct hotspot *call)
{
    struct hotspot work = work_of(call);
    struct calls calls = count_calls(facts->analysis->contexts, call);
    struct finding *finding = hotspot_finding(facts, MECHANISM_WORK, &work);
    describe_calls(facts, calls, finding);
    if (work.cycles == call->cycles)
        describe_symptom(call, finding);
    finding->remedy = advise(calls, finding->via);
    if (call->top->loss == LOSS_UNIT && call->top->unit != MFIR_NULL)
        finding->needs.unit = (enum unit)call->top->unit;
    return finding;
}

static bool same_caller(const struct hotspot *a, const struct hotspot *b)
{
    return a->place.function && b->place.function && !strcmp(a->place.function, b->place.function);
}

/* The calls of one function, as of malloc and free, are one finding. Those that it takes are left with no cycles. */
static bool find(struct window_facts *facts, struct error *err)
{
    (void)err;
    struct hotspots calls = hotspots_find(facts, ~0U, BY_LIBRARY_CALL);
    for (struct hotspot *first = calls.at; first < calls.at + calls.count; first++) {
        struct finding *finding =
            first->cycles && work_of(first).cycles >= facts->least_cycles ? report(facts, first) : NULL;
        for (struct hotspot *other = first + 1; finding && other < calls.at + calls.count; other++) {
            int64_t cycles = same_caller(first, other) && other->cycles ? work_of(other).cycles : 0;
            if (cycles < facts->least_cycles)
                continue;
            finding->saved_cycles = finding->cycles += cycles;
            text_append(&finding->evidence, " Its calls of %s have %.0f%% of the cycles, which are counted too.",
                        other->place.via, 100 * cell_number(cell_share(cycles, facts->cycles)));
            other->cycles = 0;
        }
    }
    hotspots_release(&calls);
    return true;
}

const struct mechanism library_work_mechanism = {&losses_observer, find};
