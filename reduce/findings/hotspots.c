#include "reduce/findings/hotspots.h"
#include "common/text.h"
#include "reduce/findings/pooling.h"
#include <stdlib.h>
#include <string.h>

/* Small functions are pooled, if there are SPREAD_FUNCTIONS of them or more. A function is the place of a whole spread
 * if MOST_PERCENT of it is its own, or runs under it. */
enum { SPREAD_FUNCTIONS = 3, MOST_PERCENT = 75, NAMED_FUNCTIONS = 3 };

static int compare_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : !a - !b;
}

static int compare_places(const struct loss_site *a, const struct loss_site *b)
{
    int order = compare_text(a->call.function, b->call.function);
    return order || !a->in_library || !b->in_library ? (order ? order : a->in_library - b->in_library)
                                                     : compare_text(a->call.via, b->call.via);
}

/* The sites are one array, whose order settles ties. */
static int by_place(const void *left, const void *right)
{
    const struct loss_site *a = *(const struct loss_site *const *)left, *b = *(const struct loss_site *const *)right;
    int order = compare_places(a, b);
    return order ? order : (a > b) - (a < b);
}

static int by_falling_cycles(const void *left, const void *right)
{
    const struct hotspot *a = left, *b = right;
    return a->cycles != b->cycles ? (a->cycles < b->cycles ? 1 : -1) : (a->top > b->top) - (a->top < b->top);
}

static struct hotspot sum_sites(const struct loss_site *const *sites, size_t count)
{
    struct hotspot sum = {sites, count, sites[0], .from_pc = INT64_MAX, .to_pc = MFIR_NULL};
    for (size_t i = 0; i < count; i++) {
        const struct loss_site *site = sites[i];
        sum.top = site->cycles > sum.top->cycles ? site : sum.top;
        sum.functions += !i || compare_places(sites[i - 1], site);
        sum.cycles += site->cycles;
        sum.waited_cycles += site->waited_cycles;
        sum.missed_cycles += site->missed_cycles;
        sum.instances += site->instances;
        if (site->pc >= 0 && site->pc < INT64_MAX) {
            sum.from_pc = min_i64(sum.from_pc, site->pc);
            sum.to_pc = max_i64(sum.to_pc, site->pc + 1);
        }
    }
    sum.place = sum.top->call;
    return sum;
}

/* The sites from `first` on that have its place. */
static struct hotspot next_function(const struct loss_site *const *sites, size_t first, size_t count)
{
    size_t end = first + 1;
    while (end < count && !compare_places(sites[first], sites[end]))
        end++;
    return sum_sites(sites + first, end - first);
}

/* The deepest context under which most of the cycles are lost, at the line that leads to the largest site there. */
static struct place find_common_caller(struct contexts *contexts, const struct hotspot *hotspot)
{
    size_t count = contexts_count(contexts);
    int64_t *under = xcalloc(count, sizeof *under), common = CONTEXT_ROOT, pc = MFIR_NULL, most = 0;
    for (size_t i = 0; i < hotspot->site_count; i++)
        under[hotspot->sites[i]->context] += hotspot->sites[i]->cycles;
    for (int64_t context = (int64_t)count - 1; context > CONTEXT_ROOT; context--) {
        if (common == CONTEXT_ROOT && 100 * under[context] >= MOST_PERCENT * hotspot->cycles)
            common = context;
        under[contexts_get(contexts, context)->parent] += under[context];
    }
    free(under);
    for (size_t i = 0; common != CONTEXT_ROOT && i < hotspot->site_count; i++) {
        const struct loss_site *site = hotspot->sites[i];
        int64_t context = site->context, at = site->pc;
        for (; site->cycles > most && context > common; context = contexts_get(contexts, context)->parent)
            at = contexts_get(contexts, context)->call_pc;
        if (site->cycles > most && context == common && at != MFIR_NULL) {
            most = site->cycles;
            pc = at;
        }
    }
    return pc == MFIR_NULL ? hotspot->place : place_of(contexts, common, pc);
}

static struct hotspot sum_spread(const struct window_facts *facts, const struct loss_site *const *sites, size_t count)
{
    struct hotspot all = sum_sites(sites, count);
    for (size_t first = 0; first < count;) {
        struct hotspot function = next_function(sites, first, count);
        if (100 * function.cycles >= MOST_PERCENT * all.cycles) {
            all.top = function.top;
            all.place = function.place;
            return all;
        }
        first += function.site_count;
    }
    all.spread = true;
    all.place = find_common_caller(facts->analysis->contexts, &all);
    return all;
}

static bool is_small(const struct window_facts *facts, const struct hotspot *function, int64_t largest)
{
    return part_is_small(function->cycles + function->missed_cycles, largest, facts->cycles);
}

/* `pool` has room for every site. */
static void pool_small_functions(const struct window_facts *facts, struct hotspots *all, const struct loss_site **pool)
{
    size_t pooled = 0, kept = 0;
    int64_t largest = 0;
    for (const struct hotspot *function = all->at; function < all->at + all->count; function++)
        largest = max_i64(largest, function->cycles + function->missed_cycles);
    for (const struct hotspot *function = all->at; function < all->at + all->count; function++)
        for (size_t i = 0; is_small(facts, function, largest) && i < function->site_count; i++)
            pool[pooled++] = function->sites[i];
    if (!pooled)
        return;
    struct hotspot spread = sum_sites(pool, pooled);
    if (spread.functions < SPREAD_FUNCTIONS || 100 * spread.cycles < POOL_PERCENT * facts->cycles)
        return;
    for (size_t i = 0; i < all->count; i++)
        if (!is_small(facts, &all->at[i], largest))
            all->at[kept++] = all->at[i];
    all->at[kept] = sum_spread(facts, pool, pooled);
    all->count = kept + 1;
}

struct hotspots hotspots_find(const struct window_facts *facts, unsigned losses, enum grouping grouping)
{
    const struct losses *every = losses_of(facts->analysis);
    struct hotspots all = {.sites = xcalloc(2 * every->count + 1, sizeof(struct loss_site *))};
    size_t count = 0, capacity = 0, kept = 0;
    for (size_t i = 0; i < every->count; i++)
        if (losses & LOSS(every->at[i].loss) &&
            (grouping == ALL_WITH_LIBRARIES || every->at[i].in_library == (grouping == BY_LIBRARY_CALL)))
            all.sites[count++] = &every->at[i];
    qsort(all.sites, count, sizeof(struct loss_site *), by_place);
    bool together = grouping == ALL_TOGETHER || grouping == ALL_WITH_LIBRARIES;
    ARRAY_RESERVE(all.at, capacity, 1);
    for (size_t first = 0; first < count; first += all.at[all.count++].site_count) {
        ARRAY_RESERVE(all.at, capacity, all.count + 1);
        all.at[all.count] = together ? sum_spread(facts, all.sites, count) : next_function(all.sites, first, count);
    }
    if (grouping == BY_FUNCTION_OR_SPREAD)
        pool_small_functions(facts, &all, all.sites + count);
    /* A stall keeps the misses behind it from starting. After a misprediction, the wrong path may start them. */
    bool holds_misses = !(losses & MISPREDICTION_LOSSES);
    for (size_t i = 0; i < all.count; i++)
        if (all.at[i].cycles + (holds_misses ? all.at[i].missed_cycles : 0) >= facts->least_cycles)
            all.at[kept++] = all.at[i];
    all.count = kept;
    qsort(all.at, all.count, sizeof *all.at, by_falling_cycles);
    return all;
}

void hotspots_release(struct hotspots *hotspots)
{
    free(hotspots->at);
    free(hotspots->sites);
}

bool hotspots_judge(struct window_facts *facts, unsigned losses, enum grouping grouping, hotspot_judge *judge)
{
    struct hotspots hotspots = hotspots_find(facts, losses, grouping);
    for (size_t i = 0; i < hotspots.count; i++)
        judge(facts, &hotspots.at[i]);
    hotspots_release(&hotspots);
    return true;
}

struct finding *hotspot_finding(struct window_facts *facts, enum mechanism_kind mechanism,
                                const struct hotspot *hotspot)
{
    struct finding *finding =
        finding_add(facts, mechanism, hotspot->top->pc, hotspot->top->seq, hotspot->cycles + hotspot->missed_cycles);
    finding_move(finding, hotspot->place);
    finding->spread =
        hotspot->spread || (!hotspot->place.function && 100 * hotspot->top->cycles < MOST_PERCENT * hotspot->cycles);
    if (hotspot->from_pc < hotspot->to_pc) {
        finding->from_pc = hotspot->from_pc;
        finding->to_pc = hotspot->to_pc;
    }
    /* Without overlap, the path charges an instruction its own cycle along with the stall, and that cycle stays. */
    if (facts->analysis->info->in_order && mechanism != MECHANISM_WORK)
        finding->saved_cycles = finding->cycles -= hotspot->instances;
    return finding;
}

void hotspot_name_largest(const struct window_facts *facts, const struct hotspot *hotspot, char **text)
{
    struct hotspot largest[NAMED_FUNCTIONS + 1] = {0};
    for (size_t first = 0; hotspot->spread && first < hotspot->site_count;) {
        largest[NAMED_FUNCTIONS] = next_function(hotspot->sites, first, hotspot->site_count);
        first += largest[NAMED_FUNCTIONS].site_count;
        qsort(largest, COUNT_OF(largest), sizeof *largest, by_falling_cycles);
    }
    size_t named = 0;
    for (; named < NAMED_FUNCTIONS && largest[named].place.function && largest[named].cycles >= facts->least_cycles;
         named++)
        text_append(text, "%s%s (%.0f%%%s)", named ? ", " : " They cost most in ", largest[named].place.function,
                    100 * cell_number(cell_share(largest[named].cycles + largest[named].missed_cycles, facts->cycles)),
                    named ? "" : " of the time");
    if (named)
        text_append(text, ".");
}

bool hotspot_queues(const struct window_facts *facts, const struct hotspot *hotspot)
{
    const struct losses *every = losses_of(facts->analysis);
    int64_t cycles[LOSS_COUNT] = {0};
    for (const struct loss_site *site = every->at; site < every->at + every->count; site++)
        cycles[site->loss] += compare_places(site, hotspot->top) ? 0 : site->cycles;
    return cycles[LOSS_UNIT] > cycles[LOSS_LATENCY];
}

int64_t hotspot_cycles(const struct hotspot *hotspot, unsigned losses)
{
    int64_t cycles = 0;
    for (size_t i = 0; i < hotspot->site_count; i++)
        cycles += losses & LOSS(hotspot->sites[i]->loss) ? hotspot->sites[i]->cycles : 0;
    return cycles;
}
