#include "reduce/findings/pooling.h"
#include "common/text.h"
#include "reduce/findings/mechanism.h"
#include <stdlib.h>

enum { NAMED_PARTS = 3 };

void finding_absorb(struct finding *kept, struct finding *part)
{
    kept->cycles += part->cycles;
    kept->saved_cycles += part->saved_cycles;
    kept->ideal_cycles += part->ideal_cycles;
    kept->pooled |= part->pooled;
    if (kept->ideal != part->ideal || kept->basis != part->basis)
        kept->basis = GAIN_ESTIMATE;
    if (kept->ideal != part->ideal)
        kept->ideal = IDEAL_NONE;
    if (kept->ideal != IDEAL_NONE && part->from_pc >= 0 && kept->from_pc >= 0) {
        kept->from_pc = min_i64(kept->from_pc, part->from_pc);
        kept->to_pc = max_i64(kept->to_pc, part->to_pc);
    }
    finding_release(part);
}

/* Needless work is one cause only where it is in calls of the same function. */
static bool is_alike(const struct finding *a, const struct finding *b)
{
    return a->mechanism == b->mechanism && a->ideal == b->ideal &&
           (a->mechanism != MECHANISM_WORK || same_text(a->via, b->via));
}

struct pool {
    const struct finding *first;
    int64_t largest, cycles; /* the gain of the largest finding that is like it, and the run's cycles */
};

static bool joins(const struct pool *pool, const struct finding *other)
{
    return is_alike(pool->first, other) && !other->pooled &&
           part_is_small(other->saved_cycles, pool->largest, pool->cycles);
}

/* As in "parse 9%". */
static void append_part(char **list, const struct finding *part, int64_t cycles)
{
    text_append(list, "%s%s", **list ? ", " : "", part->function ? part->function : "unnamed code");
    if (part->object)
        text_append(list, " on `%s`", part->object);
    text_append(list, " %.0f%%", 100 * cell_number(cell_share(part->saved_cycles, cycles)));
}

static void pool_into(struct findings *findings, struct finding *first, const struct pool *pool)
{
    int64_t cycles = pool->cycles;
    char *list = xstrdup("");
    append_part(&list, first, cycles);
    struct finding *kept = first + 1;
    size_t parts = 1;
    bool one_object = true;
    for (struct finding *other = first + 1; other < findings->at + findings->count; other++) {
        if (!joins(pool, other)) {
            *kept++ = *other;
            continue;
        }
        if (parts++ < NAMED_PARTS)
            append_part(&list, other, cycles);
        one_object &= same_text(first->object, other->object);
        finding_absorb(first, other);
    }
    findings->count = (size_t)(kept - findings->at);
    char *evidence = xformat("The same cause is at work in %zu places, which would each gain little alone: %s%s. The "
                             "rest describes the largest. %s",
                             parts, list, parts > NAMED_PARTS ? ", and smaller ones" : "", first->evidence);
    free(first->evidence);
    free(list);
    first->evidence = evidence;
    first->pooled = true;
    if (first->basis == GAIN_REPLAY) /* each part was replayed alone */
        first->basis = GAIN_ESTIMATE;
    if (!one_object) {
        free(first->object);
        free(first->object_words);
        first->object = first->object_words = NULL;
    }
}

void findings_pool(struct findings *findings, int64_t cycles)
{
    for (struct finding *first = findings->at; first < findings->at + findings->count; first++) {
        const struct finding *largest = findings->at;
        while (!is_alike(first, largest))
            largest++;
        struct pool pool = {first, largest->saved_cycles, cycles};
        if (!joins(&pool, first))
            continue;
        int64_t saved = 0;
        for (const struct finding *other = first; other < findings->at + findings->count; other++)
            saved += joins(&pool, other) ? other->saved_cycles : 0;
        if (100 * saved >= POOL_PERCENT * cycles)
            pool_into(findings, first, &pool);
    }
}
