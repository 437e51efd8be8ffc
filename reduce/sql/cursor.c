#include "reduce/sql/cursor.h"
#include "reduce/sql/lookup.h"
#include <string.h>

enum { NEAR_ROWS = 8 };

static const struct mfir_filter every_row = {FILTER_ROWS, 0, INT64_MAX}, no_row = {FILTER_ROWS, 0, -1};

void cursor_begin(struct cursor *cursor, struct view *view, const struct constraint *constraints, size_t count)
{
    cursor->spot = (struct spot){.graph = view->graph};
    cursor->view = view;
    cursor->constraints = constraints;
    cursor->constraint_count = count;
    cursor->next_arm = 0;
    cursor->unique = NULL;
    cursor->found = false;
    for (const struct constraint *at = constraints; at < constraints + count; at++)
        if (!at->text && at->low == at->high && view->columns[at->column].search == SEARCH_UNIQUE)
            cursor->unique = at;
}

static bool constant_may_meet(struct cell constant, const struct constraint *constraint)
{
    if (constant.type == CELL_NULL)
        return false;
    if (constant.type == CELL_TEXT)
        return !constraint->text || !strcmp(constant.text, constraint->text);
    return constraint->text || (constant.integer >= constraint->low && constant.integer <= constraint->high);
}

/* A list of words may repeat a name. */
static struct mfir_filter filter_word(const struct vocabulary *words, int column, const char *text)
{
    struct mfir_filter filter = {column, INT64_MAX, -1};
    for (size_t word = 0; word < words->count; word++)
        if (!strcmp(words->names[word], text))
            filter = (struct mfir_filter){column, min_i64(filter.low, (int64_t)word), (int64_t)word};
    return filter;
}

static struct mfir_filter filter_kind(const struct mfir *mfir, int column, const char *text)
{
    const int64_t step = INT64_C(1) << MFIR_KIND_SHIFT;
    for (int64_t first = 0; mfir_kind_name(mfir, first); first += step)
        if (!strcmp(mfir_kind_name(mfir, first), text))
            return (struct mfir_filter){column, first, first + step - 1};
    return no_row;
}

static struct mfir_filter push_down(struct run_graph *graph, const struct arm *arm, const struct constraint *constraint)
{
    const struct term *term = arm_term(arm, constraint->column);
    const char *text = constraint->text;
    switch (term->kind) {
    case TERM_STORED: {
        const struct vocabulary *words = mfir_relation(graph->mfir, arm->relation)->columns[term->column].words;
        if (words)
            return text ? filter_word(words, term->column, text) : every_row;
        return text ? every_row : (struct mfir_filter){term->column, constraint->low, constraint->high};
    }
    case TERM_KIND:
        return text ? filter_kind(graph->mfir, term->column, text) : every_row;
    case TERM_EVENT:
        return text ? every_row : event_rows(arm->relation, term->column, constraint->low, constraint->high);
    case TERM_COMPUTED:
        return term->narrow && !text && constraint->low == constraint->high ? term->narrow(graph, arm, constraint->low)
                                                                            : every_row;
    default:
        return constant_may_meet(term->constant, constraint) ? every_row : no_row;
    }
}

static bool add_filter(struct cursor *cursor, struct mfir_filter filter)
{
    if (filter.low > filter.high)
        return false;
    if (filter.column == FILTER_ROWS) {
        cursor->spot.row = max_i64(cursor->spot.row, filter.low);
        cursor->end_row = min_i64(cursor->end_row - 1, filter.high) + 1;
        return cursor->spot.row < cursor->end_row;
    }
    struct mfir_filter *same = cursor->filters;
    while (same < cursor->filters + cursor->filter_count && same->column != filter.column)
        same++;
    if (same == cursor->filters + cursor->filter_count)
        cursor->filters[cursor->filter_count++] = filter;
    *same = (struct mfir_filter){filter.column, max_i64(same->low, filter.low), min_i64(same->high, filter.high)};
    return same->low <= same->high && mfir_has(cursor->spot.graph->mfir, cursor->spot.arm->relation, filter.column);
}

/* Whether a column names only flows that end at about the same time as its row, which the slices' ranges find. */
static bool is_in_order(int relation, int column)
{
    return relation <= MFIR_DRAINS || (relation == MFIR_REQUESTS && column != REQUESTS_EVICTOR);
}

/* One identifier leads to so few rows that no other filter need search. */
static void choose_search(struct cursor *cursor)
{
    struct run_graph *graph = cursor->spot.graph;
    int relation = cursor->spot.arm->relation;
    cursor->lookup = NULL;
    cursor->last_looked_up = MFIR_NULL;
    cursor->seeking = cursor->end_row - cursor->spot.row > 1 ? cursor->filter_count : 0;
    for (size_t i = 0; i < cursor->seeking; i++) {
        struct mfir_filter filter = cursor->filters[i];
        if (filter.low != filter.high || mfir_relation(graph->mfir, relation)->columns[filter.column].type != MFIR_FLOW)
            continue;
        cursor->filters[i] = cursor->filters[0];
        cursor->filters[0] = filter;
        cursor->seeking = 1;
        if (!is_in_order(relation, filter.column))
            cursor->lookup = lookups_use(graph->lookups, relation, filter.column);
        return;
    }
}

static bool enter_arm(struct cursor *cursor, const struct arm *arm, struct mfir_filter rows)
{
    cursor->spot.arm = arm;
    cursor->spot.row = rows.low;
    cursor->end_row = min_i64(mfir_rows(cursor->spot.graph->mfir, arm->relation) - 1, rows.high) + 1;
    cursor->filter_count = 0;
    bool open = cursor->end_row &&
                (arm->required < 0 || add_filter(cursor, (struct mfir_filter){arm->required, INT64_MIN, INT64_MAX}));
    for (size_t i = 0; open && i < cursor->constraint_count; i++)
        open = add_filter(cursor, push_down(cursor->spot.graph, arm, &cursor->constraints[i]));
    if (open)
        choose_search(cursor);
    return open;
}

static size_t first_failed_filter(const struct cursor *cursor)
{
    for (size_t i = 0; i < cursor->filter_count; i++) {
        int64_t value = spot_stored(&cursor->spot, cursor->filters[i].column);
        if (value == MFIR_NULL || value < cursor->filters[i].low || value > cursor->filters[i].high)
            return i;
    }
    return cursor->filter_count;
}

static bool seek(struct cursor *cursor, size_t filter)
{
    struct spot *spot = &cursor->spot;
    if (cursor->lookup) {
        do
            cursor->last_looked_up = lookup_next(cursor->lookup, cursor->filters[0].low, cursor->last_looked_up);
        while (cursor->last_looked_up != MFIR_NULL && cursor->last_looked_up < spot->row);
        spot->row = cursor->last_looked_up;
    } else {
        spot->row = mfir_seek(spot->graph->mfir, spot->arm->relation, cursor->filters[filter], spot->row);
    }
    return spot->row != MFIR_NULL;
}

/* The first row of the arm from the spot's on. Each filter that fails moves the search to its own next match. */
static bool search_arm(struct cursor *cursor, bool entering)
{
    struct spot *spot = &cursor->spot;
    for (size_t failed = entering || cursor->lookup ? 0 : SIZE_MAX; spot->row < cursor->end_row; spot->row++) {
        if ((cursor->lookup || failed < cursor->seeking) && (!seek(cursor, failed) || spot->row >= cursor->end_row))
            return false;
        failed = first_failed_filter(cursor);
        if (failed == cursor->filter_count && (!spot->arm->guard || spot->arm->guard(spot)))
            return true;
    }
    return false;
}

/* A join mostly looks identifiers up in the order in which they are stored. */
static bool search_near_last(struct cursor *cursor)
{
    struct spot at = cursor->view->last_found;
    const struct term *term = at.arm ? arm_term(at.arm, cursor->unique->column) : NULL;
    for (int i = 0; term && term->kind == TERM_STORED && i < NEAR_ROWS; i++, at.row++)
        if (spot_stored(&at, term->column) == cursor->unique->low)
            return enter_arm(cursor, at.arm, (struct mfir_filter){FILTER_ROWS, at.row, at.row}) &&
                   search_arm(cursor, true);
    return false;
}

bool cursor_next(struct cursor *cursor)
{
    struct view *view = cursor->view;
    if (cursor->found && cursor->unique)
        return false;
    cursor->spot.row++;
    cursor->found = cursor->found ? search_arm(cursor, false) : cursor->unique && search_near_last(cursor);
    while (!cursor->found && cursor->next_arm < view->arm_count)
        cursor->found = enter_arm(cursor, &view->arms[cursor->next_arm++], every_row) && search_arm(cursor, true);
    if (cursor->found && cursor->unique)
        view->last_found = cursor->spot;
    return cursor->found;
}
