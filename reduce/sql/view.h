/* A view is a relation that is computed from the stored ones. It is a union of arms. An arm gives one row for each row
 * of a stored relation that passes its guard, and has a term for each of the view's columns. */
#ifndef REDUCE_SQL_VIEW_H
#define REDUCE_SQL_VIEW_H

#include "reduce/sql/event_id.h"
#include "reduce/sql/run_graph.h"

/* How far a constraint on a column narrows a search. UNIQUE: no value occurs twice. KEY: few rows share a value. */
enum search { SEARCH_PLAIN, SEARCH_CYCLE, SEARCH_KEY, SEARCH_UNIQUE };

struct view_column {
    const char *name;
    enum cell_type type;
    enum search search;
    const char *meaning; /* null for a second name, which `*` leaves out */
};

/* A row of an arm. */
struct spot {
    struct run_graph *graph;
    const struct arm *arm;
    int64_t row;
};

enum term_kind {
    TERM_CONSTANT,
    TERM_STORED,
    TERM_KIND,  /* the name of the kind of a stored identifier */
    TERM_EVENT, /* the event whose cycle is in a stored column */
    TERM_COMPUTED
};

/* A zeroed term is null. */
struct term {
    enum term_kind kind;
    int column;
    struct cell constant;
    struct cell (*compute)(const struct spot *spot);
    /* Optional: a filter that every row passes in which `compute` gives `value`. */
    struct mfir_filter (*narrow)(struct run_graph *graph, const struct arm *arm, int64_t value);
};

struct arm {
    int relation;
    int required; /* a stored column that must not be null, or -1 */
    bool (*guard)(const struct spot *spot);
    const void *detail; /* for the guard and the computed terms */
    struct term *terms;
    size_t term_capacity; /* later terms are null */
};

struct view {
    struct run_graph *graph;
    const char *name;
    struct view_column *columns;
    size_t column_count, column_capacity;
    struct arm *arms;
    size_t arm_count, arm_capacity;
    struct spot last_found; /* by a unique column */
    int *table_columns;     /* for each column of the SQL table, which spans runs: the view's, or -1 */
};

struct view *view_create(struct run_graph *graph, const char *name);
void view_destroy(struct view *view);
/* -1 if there is none of that name. */
int view_find_column(const struct view *view, const char *name);
/* The column's number; one of the same name is reused. */
int view_add_column(struct view *view, struct view_column column);
void view_add_columns(struct view *view, const struct view_column *columns, size_t count);
struct view_column view_column_of(const struct mfir_column *stored);

enum { VIEW_MOST_ARMS = 1024 };

/* The arm is valid until the next is added. */
struct arm *view_add_arm(struct view *view, int relation, int required);
void arm_set(struct arm *arm, int column, struct term term);

static inline const struct term *arm_term(const struct arm *arm, int column)
{
    static const struct term null;
    return (size_t)column < arm->term_capacity ? &arm->terms[column] : &null;
}

static inline struct term term_constant(struct cell constant)
{
    return (struct term){TERM_CONSTANT, .constant = constant};
}

/* Null for column -1. */
static inline struct term term_stored(int column)
{
    return (struct term){column < 0 ? TERM_CONSTANT : TERM_STORED, .column = column};
}

static inline struct term term_computed(struct cell (*compute)(const struct spot *spot))
{
    return (struct term){TERM_COMPUTED, .compute = compute};
}

static inline int64_t spot_stored(const struct spot *spot, int column)
{
    return column < 0 ? MFIR_NULL : mfir_value(spot->graph->mfir, spot->arm->relation, spot->row, column);
}

static inline struct instruction spot_instruction(const struct spot *spot)
{
    return (struct instruction){spot->arm->relation, spot->row};
}

/* A column of the view. Text lives as long as the graph. */
struct cell spot_cell(const struct spot *spot, int column);

#endif
