#include "compiler/mfir/invariants.h"
#include "common/alloc.h"
#include <inttypes.h>
#include <string.h>

/* Columns whose values, where they are not null, never fall from one to the next. */
struct order {
    int relation, count, columns[8];
};

#define STAGES                                                                                                   \
    8,                                                                                                           \
    {                                                                                                            \
        INSN_FETCH, INSN_DECODE, INSN_RENAME, INSN_DISPATCH, INSN_READY, INSN_ISSUE, INSN_WRITEBACK, INSN_COMMIT \
    }

static const struct order orders[] = {
    {MFIR_RETIRED, STAGES},
    {MFIR_SQUASHED, STAGES},
    {MFIR_DISCARDED, STAGES},
    {MFIR_SQUASHED, 2, {INSN_DISPATCH, INSN_SQUASH}},
    {MFIR_DRAINS, 3, {DRAINS_SEND, DRAINS_DONE, DRAINS_RELEASE}},
    {MFIR_REQUESTS, 4, {REQUESTS_START, REQUESTS_ACQUIRE, REQUESTS_SERVICE, REQUESTS_END}},
    {MFIR_TENANCIES, 2, {TENANCIES_START, TENANCIES_END}},
};

static const int older_instructions[] = {INSN_PRODUCER1,      INSN_PRODUCER2,     INSN_PRODUCER3,    INSN_PRODUCER4,
                                         INSN_STORE_PRODUCER, INSN_STORE_AWAITED, INSN_SQUASH_SOURCE};

struct check {
    struct mfir *mfir;
    struct error *err;
    int relation;
    struct mfir_scan scan;
    int64_t last_seq, last_commit;
    int64_t slots; /* of the window, used or empty */
};

static bool broken(const struct check *check, size_t i, int column, const char *rule, int other)
{
    const struct mfir_relation *schema = mfir_relation(check->mfir, check->relation);
    return error_damaged(check->err, "%s: row %" PRId64 " of %s: %s (%" PRId64 ") %s%s", mfir_directory(check->mfir),
                         check->scan.first_row + (int64_t)i, schema->name, schema->columns[column].name,
                         check->scan.column[column][i], rule, other < 0 ? "" : schema->columns[other].name);
}

static bool check_values(const struct check *check)
{
    const struct mfir_relation *schema = mfir_relation(check->mfir, check->relation);
    for (int column = 0; column < schema->column_count; column++) {
        const struct mfir_column *about = &schema->columns[column];
        if (about->type == MFIR_ADDRESS || (about->type == MFIR_INTEGER && check->relation >= MFIR_FIXED_RELATIONS))
            continue;
        uint64_t limit = about->words               ? about->words->count
                         : about->type == MFIR_FLOW ? UINT64_C(1) << 62
                                                    : MFIR_LIMIT_CYCLE;
        for (size_t i = 0; i < check->scan.rows; i++)
            if ((uint64_t)check->scan.column[column][i] + 1 > limit)
                return broken(check, i, column, "is out of range", -1);
    }
    return true;
}

static bool check_order(const struct check *check, const struct order *order)
{
    for (size_t i = 0; i < check->scan.rows; i++) {
        for (int at = 1, earlier = order->columns[0]; at < order->count; at++) {
            int column = order->columns[at];
            if (check->scan.column[column][i] == MFIR_NULL)
                continue;
            if (check->scan.column[column][i] < check->scan.column[earlier][i])
                return broken(check, i, column, "comes before ", earlier);
            earlier = column;
        }
    }
    return true;
}

static bool check_instruction(struct check *check, size_t i)
{
    const int64_t *const *column = check->scan.column;
    const struct mfir_info *info = mfir_info(check->mfir);
    int64_t seq = column[INSN_SEQ][i];
    int end = check->relation == MFIR_RETIRED ? INSN_COMMIT : INSN_SQUASH;
    if (seq == MFIR_NULL || seq >> MFIR_KIND_SHIFT)
        return broken(check, i, INSN_SEQ, "is not an instruction: instructions must be the first kind of flow", -1);
    for (size_t at = 0; at < COUNT_OF(older_instructions); at++)
        if (column[older_instructions[at]][i] >= seq)
            return broken(check, i, older_instructions[at], "is not older than ", INSN_SEQ);
    check->slots += column[INSN_DISPATCH][i] >= info->start_cycle && column[INSN_DISPATCH][i] < info->end_cycle;
    if (check->relation != MFIR_RETIRED)
        return true;
    if (seq <= check->last_seq)
        return broken(check, i, INSN_SEQ, "does not follow the row before: instructions retire in order", -1);
    if (column[end][i] < check->last_commit)
        return broken(check, i, end, "is null or comes before that of the row before", -1);
    check->last_seq = seq;
    check->last_commit = column[end][i];
    return true;
}

static bool check_slice(struct check *check)
{
    bool ok = check_values(check);
    for (size_t i = 0; ok && i < COUNT_OF(orders); i++)
        ok = orders[i].relation != check->relation || check_order(check, &orders[i]);
    for (size_t i = 0; ok && check->relation <= MFIR_DISCARDED && i < check->scan.rows; i++)
        ok = check_instruction(check, i);
    for (size_t i = 0; ok && check->relation == MFIR_STALLS && i < check->scan.rows; i++)
        check->slots += check->scan.column[STALLS_SLOTS][i];
    return ok;
}

/* Our own cores give every empty slot a reason. Another simulator may leave some without, but cannot have too many. */
static bool check_slots(const struct check *check)
{
    const struct mfir_info *info = mfir_info(check->mfir);
    int64_t all = info->width * (info->end_cycle - info->start_cycle);
    bool exact = json_object_get(info->description, "run_id") && !info->dropped && !info->inferred &&
                 strcmp(info->source, "external") != 0;
    return check->slots == all || (!exact && check->slots < all) ||
           error_damaged(check->err, "%s: dispatches and stalls fill %" PRId64 " slots, but width x cycles is %" PRId64,
                         mfir_directory(check->mfir), check->slots, all);
}

bool invariants_check(struct mfir *mfir, struct error *err)
{
    struct check check = {.mfir = mfir, .err = err, .last_seq = -1};
    bool ok = true;
    for (; ok && check.relation < mfir_relation_count(mfir); check.relation++) {
        mfir_scan_begin(&check.scan, mfir, check.relation, UINT64_MAX);
        while (ok && mfir_scan_next(&check.scan))
            ok = check_slice(&check);
        mfir_scan_end(&check.scan);
    }
    return mfir_status(mfir, err) && ok && check_slots(&check);
}
