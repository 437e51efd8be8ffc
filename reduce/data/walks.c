#include "reduce/data/walks.h"
#include "reduce/data/objects.h"
#include "sim/machine/machine.h"

/* A chain of LONG_LINKS is deeper than any balanced tree. One in STRAY_LINKS of a list's may lie elsewhere. */
enum { LONG_LINKS = 40, TREE_LINKS = 3, STRAY_LINKS = 8, ADDRESS_ROWS = 16 };

struct trail {
    int64_t links, own_links; /* the second counts those in the object of the last */
    int64_t steered;          /* links whose address also needs a load from another object */
    int64_t steps, halvings;  /* between own links in different lines */
    int64_t start;            /* the address of the first own link */
};

struct link {
    int64_t row;
    bool own, steered;
};

static int64_t retired(struct analysis *analysis, int64_t row, int column)
{
    return mfir_value(analysis->mfir, MFIR_RETIRED, row, column);
}

static size_t object_at(struct analysis *analysis, int64_t row)
{
    return object_map_find_named(object_map_of(analysis), retired(analysis, row, INSN_DATA_ADDRESS),
                                 retired(analysis, row, INSN_SEQ));
}

static bool is_link(struct analysis *analysis, int64_t row)
{
    int64_t address = retired(analysis, row, INSN_DATA_ADDRESS);
    return unit_loads(retired(analysis, row, INSN_UNIT)) && address != MFIR_NULL &&
           !(address >= analysis->info->stack.start && address < analysis->info->stack.end);
}

/* The nearest in `object`, or else the nearest anywhere. Its row is MFIR_NULL if there is none. */
static struct link link_before(struct analysis *analysis, int64_t row, size_t object)
{
    int64_t rows[ADDRESS_ROWS] = {row}, own = MFIR_NULL, other = MFIR_NULL;
    for (size_t next = 0, count = 1; next < count; next++) {
        if (next && is_link(analysis, rows[next])) {
            int64_t *nearest = object_at(analysis, rows[next]) == object ? &own : &other;
            *nearest = *nearest == MFIR_NULL ? rows[next] : *nearest;
            continue;
        }
        for (int column = INSN_PRODUCER1; column <= (next ? INSN_STORE_PRODUCER : INSN_PRODUCER4); column++) {
            int64_t seq = count < ADDRESS_ROWS ? retired(analysis, rows[next], column) : MFIR_NULL;
            int64_t producer = seq == MFIR_NULL ? MFIR_NULL : mfir_find(analysis->mfir, MFIR_RETIRED, INSN_SEQ, seq);
            if (producer != MFIR_NULL)
                rows[count++] = producer;
        }
    }
    return (struct link){own != MFIR_NULL ? own : other, own != MFIR_NULL, own != MFIR_NULL && other != MFIR_NULL};
}

static uint64_t length_of(int64_t step)
{
    return step < 0 ? -(uint64_t)step : (uint64_t)step;
}

bool walk_step_halves(int64_t before, int64_t step)
{
    uint64_t half = length_of(before) / 2, length = length_of(step);
    return length && length >= half - half / 8 && length <= half + half / 8;
}

static struct trail follow_back(struct analysis *analysis, int64_t row)
{
    struct trail trail = {.links = 1, .own_links = 1, .start = retired(analysis, row, INSN_DATA_ADDRESS)};
    size_t object = object_at(analysis, row);
    for (int64_t later_step = 0; trail.links < LONG_LINKS; trail.links++) {
        struct link link = link_before(analysis, row, object);
        if ((row = link.row) == MFIR_NULL)
            break;
        trail.steered += link.steered;
        if (!link.own)
            continue;
        int64_t address = retired(analysis, row, INSN_DATA_ADDRESS);
        int64_t step = (int64_t)((uint64_t)trail.start - (uint64_t)address);
        trail.own_links++;
        trail.start = address;
        if (length_of(step) < LINE_BYTES)
            continue;
        trail.steps += later_step != 0;
        trail.halvings += walk_step_halves(step, later_step);
        later_step = step;
    }
    return trail;
}

static enum walk judge(const struct trail *trails, size_t count, const struct trail *trail)
{
    if (trail->steps >= TREE_LINKS && 4 * trail->halvings >= 3 * trail->steps)
        return WALK_SEARCH;
    if (trail->links == LONG_LINKS)
        return STRAY_LINKS * (trail->links - trail->own_links + trail->steered) <= trail->links ? WALK_LIST
                                                                                                : WALK_MIXED;
    size_t same_start = 0;
    for (size_t i = 0; i < count; i++)
        same_start += length_of((int64_t)((uint64_t)trails[i].start - (uint64_t)trail->start)) < LINE_BYTES;
    if (same_start > 1 && 2 * same_start > count)
        return trail->own_links >= TREE_LINKS ? WALK_TREE : WALK_UNKNOWN;
    return trail->links > 1 && count > 2 ? WALK_LOOKUPS : WALK_UNKNOWN;
}

enum walk walk_classify(struct analysis *analysis, const int64_t *rows, size_t count)
{
    if (!mfir_has(analysis->mfir, MFIR_RETIRED, INSN_DATA_ADDRESS))
        return WALK_UNKNOWN;
    struct trail trails[WALK_SAMPLES];
    size_t votes[WALK_COUNT] = {0};
    for (size_t i = 0; i < count; i++)
        trails[i] = follow_back(analysis, rows[i]);
    for (size_t i = 0; i < count; i++)
        votes[judge(trails, count, &trails[i])]++;
    for (enum walk walk = 0; walk < WALK_COUNT; walk++)
        if (2 * votes[walk] > count)
            return walk;
    return WALK_UNKNOWN;
}
