/* Loads that need more than a store just before them wrote. Only a store that has all of a load's bytes can pass them
 * on, so such a load waits until the store has retired and reached the cache. */
#include "common/text.h"
#include "reduce/analysis/quantities.h"
#include "reduce/findings/mechanisms.h"
#include "reduce/findings/phrases.h"
#include "reduce/findings/sample.h"
#include <stdlib.h>

static void judge(struct window_facts *facts, const struct hotspot *hotspot)
{
    struct mfir *mfir = facts->analysis->mfir;
    struct instruction load = instruction_find(mfir, hotspot->top->seq);
    int64_t store_seq = instruction_get(mfir, load, INSN_ISSUE_SOURCE);
    struct instruction store = instruction_find(mfir, store_seq);
    int64_t read = instruction_get(mfir, load, INSN_DATA_BYTES),
            written = instruction_get(mfir, store, INSN_DATA_BYTES);
    char *writer = instruction_in_words(facts->analysis, instruction_get(mfir, store, INSN_PC), store_seq);
    struct finding *finding = hotspot_finding(facts, MECHANISM_STORE_FORWARD, hotspot);
    if (read > 0 && written > 0)
        finding->evidence =
            xformat("The code loads %s just after %s has stored %s that cover only part of them.",
                    bytes_in_words(read).text, writer, written == 1 ? "single bytes" : bytes_in_words(written).text);
    else
        finding->evidence = xformat("The code loads a value just after %s has stored only part of it.", writer);
    text_append(&finding->evidence,
                " The processor cannot piece the value together, so the load waits until the store "
                "is in the cache: %s times, at about %.0f cycles each.",
                count_in_words(hotspot->instances).text, cell_number(cell_ratio(finding->cycles, hotspot->instances)));
    finding->remedy = xformat("Build the whole value in a variable and store it at once in %s; or load it in the same "
                              "pieces in which it was stored.",
                              writer);
    finding_name_object(facts, finding);
    sample_estimate_without_stall(facts, hotspot, finding);
    free(writer);
}

static bool find(struct window_facts *facts, struct error *err)
{
    (void)err;
    return hotspots_judge(facts, LOSS(LOSS_PARTIAL_STORE), BY_FUNCTION, judge);
}

const struct mechanism store_forward_mechanism = {&losses_observer, find};
