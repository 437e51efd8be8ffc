#include "compiler/mfir/invariants.h"
#include "compiler/mfir/row_rules.h"
#include "compiler/mfir/store.h"
#include <inttypes.h>

/* Values are null, or from 0 to below this. It is 0 for a column that may hold any value. */
static uint64_t column_limit(const struct mfir *mfir, int relation, int column)
{
    const struct mfir_column *about = &mfir_relation(mfir, relation)->columns[column];
    if (about->type == MFIR_ADDRESS || (about->type == MFIR_INTEGER && relation >= MFIR_FIXED_RELATIONS))
        return 0;
    return about->words ? about->words->count : about->type == MFIR_FLOW ? UINT64_C(1) << 62 : MFIR_LIMIT_CYCLE;
}

static bool report(const struct mfir *mfir, int relation, const struct mfir_scan *scan, size_t row,
                   struct row_violation violation, struct error *err)
{
    const struct mfir_relation *schema = mfir_relation(mfir, relation);
    return error_damaged(err, "%s: row %" PRId64 " of %s: %s (%" PRId64 ") %s%s", mfir_directory(mfir),
                         scan->first_row + (int64_t)row, schema->name, schema->columns[violation.column].name,
                         scan->column[violation.column][row], violation.rule,
                         violation.other < 0 ? "" : schema->columns[violation.other].name);
}

static bool check_slice(const struct mfir *mfir, int relation, const struct mfir_scan *scan, struct row_totals *totals,
                        struct error *err)
{
    for (int column = 0; column < mfir_relation(mfir, relation)->column_count; column++) {
        uint64_t limit = column_limit(mfir, relation, column);
        for (size_t i = 0; limit && i < scan->rows; i++)
            if ((uint64_t)scan->column[column][i] + 1 > limit)
                return report(mfir, relation, scan, i, (struct row_violation){column, "is out of range", -1}, err);
    }
    struct row_violation violation;
    if (row_rules_hold(&(struct row_span){relation, scan->column, 0, scan->rows}, totals, &violation))
        return true;
    size_t row = 0;
    while (row_rules_hold(&(struct row_span){relation, scan->column, row, 1}, totals, &violation) &&
           row + 1 < scan->rows)
        row++;
    return report(mfir, relation, scan, row, violation, err);
}

static int64_t count_dispatches(struct mfir *mfir, int64_t low, int64_t high)
{
    int64_t count = 0;
    for (int relation = MFIR_RETIRED; low <= high && relation <= MFIR_DISCARDED; relation++) {
        struct mfir_scan scan;
        mfir_scan_begin(&scan, mfir, relation, MFIR_COLUMN(INSN_DISPATCH));
        mfir_scan_filter(&scan, (struct mfir_filter){INSN_DISPATCH, low, high});
        while (mfir_scan_next(&scan))
            for (size_t i = 0; i < scan.rows; i++)
                count += scan.column[INSN_DISPATCH][i] >= low && scan.column[INSN_DISPATCH][i] <= high;
        mfir_scan_end(&scan);
    }
    return count;
}

/* A source may leave some empty slots without a reason, unless it says otherwise, but cannot have too many. */
static bool check_slots(struct mfir *mfir, const struct row_totals *totals, struct error *err)
{
    const struct mfir_info *info = mfir_info(mfir);
    int64_t all = info->width * (info->end_cycle - info->start_cycle);
    int64_t slots = totals->slots - count_dispatches(mfir, 0, info->start_cycle - 1) -
                    count_dispatches(mfir, info->end_cycle, MFIR_LIMIT_CYCLE);
    bool exact = info->exact_slots && !info->dropped && !info->inferred;
    return mfir_status(mfir, err) &&
           (slots == all || (!exact && slots < all) ||
            error_damaged(err, "%s: dispatches and stalls fill %" PRId64 " slots, but width x cycles is %" PRId64,
                          mfir_directory(mfir), slots, all));
}

bool invariants_check(struct mfir *mfir, struct error *err)
{
    struct row_totals totals = ROW_TOTALS_EMPTY;
    bool ok = true;
    for (int relation = 0; ok && relation < mfir_relation_count(mfir); relation++) {
        struct mfir_scan scan;
        mfir_scan_begin(&scan, mfir, relation, UINT64_MAX);
        while (ok && mfir_scan_next(&scan))
            ok = check_slice(mfir, relation, &scan, &totals, err);
        mfir_scan_end(&scan);
    }
    return mfir_status(mfir, err) && ok && check_slots(mfir, &totals, err);
}

static bool ranges_hold(const struct mfir *mfir)
{
    for (int relation = 0; relation < mfir_relation_count(mfir); relation++) {
        for (int column = 0; column < mfir_relation(mfir, relation)->column_count; column++) {
            struct value_range range = store_range(mfir, relation, column);
            uint64_t limit = column_limit(mfir, relation, column);
            if (limit && range.low <= range.high && (range.low < 0 || (uint64_t)range.high >= limit))
                return false;
        }
    }
    return true;
}

bool invariants_check_new(struct mfir *mfir, struct error *err)
{
    struct row_totals totals = ROW_TOTALS_EMPTY, next;
    bool passed = ranges_hold(mfir);
    for (size_t i = 0; passed && i < mfir->shard_count; i++)
        passed = row_totals_from_json(&next, json_object_get(mfir->shards[i].entry, SHARD_TOTALS_KEY)) &&
                 row_totals_append(&totals, &next);
    return passed ? check_slots(mfir, &totals, err) : invariants_check(mfir, err);
}
