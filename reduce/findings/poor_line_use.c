/* Misses that fetch a whole line for a few of its bytes, where another layout or order would need far fewer lines.
 * Scattered accesses to a plain array use little of a line too, but no layout helps them, so they are not this. */
#include "reduce/findings/miss_mechanism.h"
#include <stdlib.h>

enum { MALLOC_ALIGNMENT = 16 };

/* The bytes that are used of each element, if only some of its fields are; else 0. */
static int64_t field_bytes(const struct miss_case *misses)
{
    const struct access_pattern *pattern = &misses->group->pattern;
    int64_t used = misses_used_bytes(misses);
    if (pattern->element < LINE_BYTES && llabs(pattern->stride) == pattern->element)
        used = scale_count((struct scale){pattern->element, LINE_BYTES}, used);
    return 2 * used <= pattern->element ? used : 0;
}

/* Between small blocks, the common divisor of scattered steps is only the allocator's alignment. */
static bool has_elements(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    if (group->object == NO_OBJECT || llabs(group->pattern.stride) == group->pattern.element)
        return true;
    const struct data_object *object = object_map_get(object_map_of(misses->facts->analysis), group->object);
    return object->kind != OBJECT_HEAP || object->blocks == 1 || group->pattern.element > MALLOC_ALIGNMENT;
}

/* Scattered accesses gain from packing only if the packed fields then fit. */
static bool packing_helps(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    int64_t field = has_elements(misses) ? field_bytes(misses) : 0, element = group->pattern.element;
    if (!field || (group->pattern.stride && llabs(group->pattern.stride) == element))
        return field;
    int64_t bytes =
        max_i64(misses->object_bytes, (group->use.fetches - group->use.repeats) * max_i64(element, LINE_BYTES));
    return bytes / element * field <= group->cache.lines * LINE_BYTES;
}

/* The rest of each line is used too, but by a later sweep, after the line has been lost. Equal steps alone do not show
 * two loops: blocks that were allocated one after the other have them too. */
static bool reordering_helps(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    return group->pattern.by_columns && llabs(group->pattern.stride) >= LINE_BYTES &&
           group->reuse.ever_used_bytes >= 2 * misses_used_bytes(misses) &&
           is_most(group->use.repeats, group->use.fetches);
}

static enum verdict judge(const struct miss_case *misses)
{
    int64_t used = misses_used_bytes(misses);
    return used && 2 * used <= LINE_BYTES && (packing_helps(misses) || reordering_helps(misses)) ? VERDICT_ROOT
                                                                                                 : VERDICT_NO;
}

static struct finding *report(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    struct finding *finding = miss_finding_add(misses, MECHANISM_POOR_LINE_USE);
    if (packing_helps(misses)) {
        text_append(&finding->evidence, " The code uses %s of each %s-byte element,",
                    bytes_in_words(field_bytes(misses)).text, count_in_words(group->pattern.element).text);
        finding->remedy = xformat("Split %s so that what this code uses lies side by side: one array for each field of "
                                  "a structure, or for each channel or column of interleaved data.",
                                  misses->data);
    } else {
        text_append(&finding->evidence,
                    " The code moves %s bytes at a step, and uses %s of a line before the line is lost,",
                    count_in_words(llabs(group->pattern.stride)).text, bytes_in_words(misses_used_bytes(misses)).text);
        finding->remedy = xformat("Swap the loops, or transpose %s, so that the inner loop goes through neighbouring "
                                  "addresses; or work on one tile at a time.",
                                  misses->data);
    }
    text_append(&finding->evidence, " but memory comes in %d-byte lines, so %s are fetched for %s that are used.",
                LINE_BYTES, bytes_in_words(group->use.fetches * LINE_BYTES).text,
                bytes_in_words(group->use.used_bytes).text);
    return finding;
}

const struct miss_mechanism poor_line_use_misses = {judge, report};
