/* Misses on lines that were in the cache once, and that the program's other data pushed out before it came back. */
#include "reduce/findings/miss_mechanism.h"
#include "reduce/findings/walk_words.h"

/* Data of up to this many times the cache is best made to fit, even if more of its misses could overlap. */
enum { NEARLY_FITS_FACTOR = 2 };

/* A conflict in a cache that is nearly full is a matter of size too. A run without classes may still name evictors. */
static int64_t pushed_out(const struct miss_samples *samples)
{
    return max_i64(samples->classes[MISS_CAPACITY] + samples->classes[MISS_CONFLICT], samples->evicted);
}

static enum verdict judge(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    if (!is_most(pushed_out(&group->samples), misses_sampled(group)))
        return VERDICT_NO;
    if (!misses->all->classed && group->reuse.samples && 2 * group->reuse.most_lines < group->cache.lines)
        return VERDICT_NO; /* the data would fit with ease, and the run does not show why it is lost */
    bool reused = group->reuse.samples && is_most(group->use.refetches, group->use.fetches);
    bool nearly_fits = group->reuse.most_lines <= NEARLY_FITS_FACTOR * group->cache.lines;
    return misses_stream(misses) || (reused && (nearly_fits || !misses_lack_mshrs(group))) ? VERDICT_ROOT
                                                                                           : VERDICT_HOLDS;
}

static void advise(const struct miss_case *misses, struct finding *finding)
{
    const struct miss_group *group = misses->group;
    const char *first = "If the order of the work is free, sort or group it so that nearby addresses come together.";
    if (group->pattern.halves) {
        text_append(&finding->evidence, "%s", walk_words[WALK_SEARCH].evidence);
        first = walk_words[WALK_SEARCH].remedy;
    } else if (group->pattern.stride) {
        first = "Do all the work on one part that fits the cache before going on to the next (blocking, or merging "
                "the passes).";
    }
    finding->remedy = xformat("%s Or make %s smaller, with narrower types and fewer fields.", first, misses->data);
}

static struct finding *report(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    struct finding *finding = miss_finding_add(misses, MECHANISM_CACHE_CAPACITY);
    struct quantity size = bytes_in_words(group->cache.lines * LINE_BYTES);
    if (group->reuse.samples && group->cache.lines && is_most(group->use.refetches, group->use.fetches))
        text_append(&finding->evidence,
                    " Between two uses of the same data, the program touches about %s, and the cache holds %s%s.",
                    bytes_in_words(group->reuse.lines * LINE_BYTES).text, size.text,
                    group->reuse.lines < group->cache.lines ? " only if the addresses are evenly spread" : "");
    else if (group->cache.lines && misses->object_bytes > group->cache.lines * LINE_BYTES)
        text_append(&finding->evidence, " That data takes %s, and the cache holds %s.",
                    bytes_in_words(misses->object_bytes).text, size.text);
    else if (group->cache.lines && misses->all->touched_lines > group->cache.lines)
        text_append(&finding->evidence, " The measured code touches at least %s of data, and the cache holds %s.",
                    bytes_in_words(misses->all->touched_lines * LINE_BYTES).text, size.text);
    else
        text_append(&finding->evidence, " %s of those lines had been in the cache, until other data pushed them out.",
                    share_in_words(pushed_out(&group->samples), misses_sampled(group)).text);
    if (!group->cache.lines && !misses->all->classed)
        finding->phrase = xstrdup("cache misses on data that other data has pushed out of the cache");
    advise(misses, finding);
    return finding;
}

const struct miss_mechanism cache_capacity_misses = {judge, report};
