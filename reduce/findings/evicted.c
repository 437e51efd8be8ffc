/* Misses on data that would stay in the cache, if other code did not fill the cache between its uses. The finding is
 * at that other code, and names its object. */
#include "reduce/findings/miss_mechanism.h"
#include <stdio.h>
#include <stdlib.h>

/* Two loops over data that does not fit together evict each other. One is to blame if it uses more, or suffers less.
 * Within one loop, it must use much more. */
static bool is_to_blame(const struct miss_group *group)
{
    const struct line_user *rival = &group->reuse.rival;
    if (rival->same_loop)
        return rival->lines >= 2 * group->reuse.own_lines;
    return 2 * rival->lines >= 3 * group->reuse.own_lines || 2 * rival->miss_cycles <= group->costs.cycles;
}

static enum verdict judge(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    const struct reuse *reuse = &group->reuse;
    int64_t room = group->cache.lines;
    bool reused = 3 * group->use.refetches >= group->use.fetches;
    bool pushed_out = room && reuse->lines > room && reuse->lines - reuse->rival.lines <= room;
    /* A small rival only tips over what barely fitted. */
    bool large = 4 * reuse->rival.lines >= room;
    /* Code that goes through the same data is no stranger, unless these misses are all to a part that fits. */
    bool stranger = reuse->rival.object != group->object || group->use.fetches - group->use.repeats <= room;
    return reused && pushed_out && large && stranger && is_to_blame(group) ? VERDICT_ROOT : VERDICT_NO;
}

/* As in "about 16 KiB of `buffer`". The name of a single block has its size already. */
static struct quantity part_in_words(struct analysis *analysis, const struct line_user *rival)
{
    int64_t bytes = rival->lines * LINE_BYTES;
    const struct data_object *object =
        rival->object == NO_OBJECT ? NULL : object_map_get(object_map_of(analysis), rival->object);
    if (object && object->blocks == 1 && 20 * llabs(bytes - object->bytes) <= object->bytes)
        return (struct quantity){"all"};
    struct quantity part;
    snprintf(part.text, sizeof part.text, "about %.16s", bytes_in_words(bytes).text);
    return part;
}

static struct finding *report(const struct miss_case *misses)
{
    const struct miss_group *group = misses->group;
    const struct line_user *rival = &group->reuse.rival;
    struct analysis *analysis = misses->facts->analysis;
    struct finding *finding = miss_finding_add_at(misses, MECHANISM_EVICTED, rival->pc, rival->seq, rival->object);
    char *data = rival->object == NO_OBJECT ? xstrdup("other data") : object_in_words(analysis, rival->object);
    char *again = object_again_in_words(analysis, rival->object);
    const char *victim =
        place_of(analysis->contexts, context_of(analysis->contexts, group->samples.seq), group->pc).function;
    text_append(&finding->evidence,
                " They are in %s, which uses about %s of it over and over; that would fit the cache's %s. "
                "But meanwhile %s goes through %s of %s, which throws that data out.",
                victim ? victim : "other code", bytes_in_words(group->reuse.own_lines * LINE_BYTES).text,
                bytes_in_words(group->cache.lines * LINE_BYTES).text,
                finding->function ? finding->function : "this code", part_in_words(analysis, rival).text, data);
    finding->remedy = xformat("Touch less of %s here, or do it less often; or let %s finish its work before this runs.",
                              again, victim ? victim : "the other code");
    free(again);
    free(data);
    return finding;
}

const struct miss_mechanism evicted_misses = {judge, report};
