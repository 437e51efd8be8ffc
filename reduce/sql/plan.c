#include "reduce/sql/plan.h"
#include <math.h>
#include <strings.h>

/* A plan is a string with a step for each constraint: the column in two digits, and then the comparison. */
enum { STEP_BYTES = 3, DIGIT_BASE = 64, DIGIT_ZERO = '0' };
enum comparison { OTHER, EQUAL = '=', ABOVE = '>', AT_LEAST = 'g', BELOW = '<', AT_MOST = 'l' };

static enum comparison comparison_of(unsigned char op)
{
    switch (op) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
        return EQUAL;
    case SQLITE_INDEX_CONSTRAINT_GT:
        return ABOVE;
    case SQLITE_INDEX_CONSTRAINT_GE:
        return AT_LEAST;
    case SQLITE_INDEX_CONSTRAINT_LT:
        return BELOW;
    case SQLITE_INDEX_CONSTRAINT_LE:
        return AT_MOST;
    default:
        return OTHER;
    }
}

/* The planner needs only the order of magnitude: an identifier is a look-up, a range of cycles or identifiers is a part
 * of the run, and any other constraint still reads a whole column. Entering another run costs as much as many rows. */
struct estimate {
    double runs, read, kept;
};

static void refine(struct estimate *estimate, const struct runs *runs, const struct declaration *declaration,
                   size_t column, bool equal)
{
    if (column < runs->key_columns) {
        estimate->runs = fmax(estimate->runs / sqrt((double)runs->count), 1);
        return;
    }
    enum search search = declaration->columns[column - runs->key_columns].search;
    if (search == SEARCH_PLAIN)
        estimate->kept /= equal ? 4 : 2;
    else if (equal)
        estimate->read = fmin(estimate->read, search == SEARCH_UNIQUE ? 1 : search == SEARCH_KEY ? 8 : 100);
    else
        estimate->read = fmax(estimate->read / 8, fmin(estimate->read, 1e5));
}

int plan_make(const struct runs *runs, const struct declaration *declaration, sqlite3_index_info *info)
{
    char plan[MAX_CONSTRAINTS * STEP_BYTES + 1] = "", *at = plan;
    struct estimate estimate = {(double)runs->count, 1e7, 1};
    for (int i = 0, used = 0; i < info->nConstraint && used < MAX_CONSTRAINTS; i++) {
        int column = info->aConstraint[i].iColumn;
        enum comparison comparison = comparison_of(info->aConstraint[i].op);
        if (!info->aConstraint[i].usable || comparison == OTHER || column < 0 ||
            strcasecmp(sqlite3_vtab_collation(info, i), "BINARY") != 0)
            continue;
        info->aConstraintUsage[i].argvIndex = ++used;
        *at++ = (char)(DIGIT_ZERO + column / DIGIT_BASE);
        *at++ = (char)(DIGIT_ZERO + column % DIGIT_BASE);
        *at++ = (char)comparison;
        refine(&estimate, runs, declaration, (size_t)column, comparison == EQUAL);
    }
    info->estimatedCost = estimate.runs * estimate.read + (estimate.runs - 1) * 1e4;
    info->estimatedRows = (sqlite3_int64)ceil(estimate.runs * estimate.read * estimate.kept);
    info->idxStr = sqlite3_mprintf("%s", plan);
    info->needToFreeIdxStr = 1;
    return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static struct constraint range_of(int column, enum comparison comparison, int64_t value)
{
    struct constraint range = {column, INT64_MIN, INT64_MAX, NULL};
    if (comparison != BELOW && comparison != AT_MOST)
        range.low = value + (comparison == ABOVE && value < INT64_MAX);
    if (comparison != ABOVE && comparison != AT_LEAST)
        range.high = value - (comparison == BELOW && value > INT64_MIN);
    return range;
}

/* SQLite tests every row again, so a value that is neither an integer nor equal text need not be pushed down. */
bool plan_bind(const char *plan, int count, sqlite3_value **values, struct constraint *constraints,
               size_t *constraint_count)
{
    for (int i = 0; i < count; i++, plan += STEP_BYTES) {
        int column = (plan[0] - DIGIT_ZERO) * DIGIT_BASE + plan[1] - DIGIT_ZERO, type = sqlite3_value_type(values[i]);
        enum comparison comparison = (enum comparison)plan[2];
        if (type == SQLITE_NULL)
            return false;
        if (type == SQLITE_INTEGER)
            constraints[(*constraint_count)++] = range_of(column, comparison, sqlite3_value_int64(values[i]));
        else if (type == SQLITE_TEXT && comparison == EQUAL)
            constraints[(*constraint_count)++] =
                (struct constraint){column, INT64_MIN, INT64_MAX, xstrdup((const char *)sqlite3_value_text(values[i]))};
    }
    return true;
}
