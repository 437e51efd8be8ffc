/* Misses in a cache that has room, because the lines in use crowd into a few of its sets. */
#include "reduce/findings/miss_mechanism.h"
#include "reduce/findings/walk_words.h"
#include <stdlib.h>

/* A set is crowded from this share of the mean. Elements of up to RECORD_BYTES are taken for records. */
enum { CROWDED_PERCENT = 175, RECORD_BYTES = 4 * LINE_BYTES };

/* One field of records of 128 or 256 bytes lies in a part of the sets too. Packing the field cures both faults. */
static bool is_field_of_records(const struct miss_case *misses)
{
    int64_t element = misses->group->pattern.element, used = misses_used_bytes(misses);
    return element > LINE_BYTES && element <= RECORD_BYTES && used && 2 * used <= LINE_BYTES;
}

static enum verdict judge(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    const struct reuse *reuse = &group->reuse;
    if (!is_most(group->samples.classes[MISS_CONFLICT], misses_sampled(group)))
        return VERDICT_NO;
    if (!reuse->samples || !group->cache.sets)
        return VERDICT_HOLDS;
    if (reuse->set_lines <= group->cache.ways ||
        100 * reuse->set_lines * group->cache.sets < CROWDED_PERCENT * reuse->lines)
        return VERDICT_NO;
    return is_field_of_records(misses) ? VERDICT_HOLDS : VERDICT_ROOT;
}

/* Then the stride is the allocator's spacing, which is no size in the source. */
static bool steps_between_blocks(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    return group->object != NO_OBJECT &&
           object_map_get(object_map_of(misses->facts->analysis), group->object)->blocks > 1 &&
           llabs(group->pattern.stride) >= misses->object_bytes;
}

static char *advise(const struct miss_case *misses, bool strided)
{
    if (misses->group->pattern.halves)
        return xformat("This is a binary search, whose first steps are large powers of two: split a little off the "
                       "middle. %s",
                       walk_words[WALK_SEARCH].remedy);
    if (!strided)
        return xformat("Avoid sizes and alignments that are large powers of two: shift each array or block that is "
                       "used together by a different multiple of %d bytes.",
                       LINE_BYTES);
    if (steps_between_blocks(misses))
        return xformat("Start the data at a different offset in each of %s: %d bytes further in each than in the one "
                       "before. Or, if they are allocated with a large alignment, drop it.",
                       misses->data, LINE_BYTES);
    return xformat("Pad each row or element of %s by %d bytes, to %s, so that they spread over all the sets%s.",
                   misses->data, LINE_BYTES, count_in_words(llabs(misses->group->pattern.stride) + LINE_BYTES).text,
                   misses->group->pattern.by_columns ? "; or swap the loops to go through it in order" : "");
}

static void say_crowding(const struct miss_case *misses, bool strided, struct finding *finding)
{
    const struct miss_group *group = misses->group;
    const struct reuse *reuse = &group->reuse;
    text_append(
        &finding->evidence,
        " The cache keeps data in %d-byte lines, and a line's address decides which small part, or set, it goes in.",
        LINE_BYTES);
    if (strided)
        text_append(&finding->evidence, " %s %s bytes apart, so the %s lines in use crowd into",
                    steps_between_blocks(misses) ? "The allocator has put the blocks" : "The accesses are",
                    count_in_words(llabs(group->pattern.stride)).text, count_in_words(reuse->lines).text);
    else
        text_append(&finding->evidence, " The %s lines in use%s crowd into", count_in_words(reuse->lines).text,
                    is_most(reuse->set_own_lines, reuse->set_lines) ? "" : ", of this and other objects,");
    text_append(&finding->evidence, " %s of the cache's %s sets: %s lines compete for a set that holds %s.",
                count_in_words(max_i64(reuse->sets, 1)).text, count_in_words(group->cache.sets).text,
                count_in_words(reuse->set_lines).text, count_in_words(group->cache.ways).text);
}

static struct finding *report(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    struct finding *finding = miss_finding_add(misses, MECHANISM_CACHE_CONFLICT);
    finding->needs.bytes = group->reuse.most_lines * LINE_BYTES;
    int64_t stride = llabs(group->pattern.stride);
    bool strided = stride && stride % (INT64_C(2) * LINE_BYTES) == 0;
    if (group->reuse.samples && group->cache.sets)
        say_crowding(misses, strided, finding);
    else
        text_append(&finding->evidence, " %s of them would hit if any line could go anywhere in the cache.",
                    share_in_words(group->samples.classes[MISS_CONFLICT], misses_sampled(group)).text);
    finding->remedy = advise(misses, strided);
    return finding;
}

const struct miss_mechanism cache_conflict_misses = {judge, report};
