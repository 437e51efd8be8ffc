#include "reduce/sql/view.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct view *view_create(struct run_graph *graph, const char *name)
{
    struct view *view = xcalloc(1, sizeof *view);
    view->graph = graph;
    view->name = name;
    return view;
}

void view_destroy(struct view *view)
{
    for (size_t i = 0; i < view->arm_count; i++)
        free(view->arms[i].terms);
    for (size_t i = 0; i < view->column_count; i++)
        free((char *)view->columns[i].name);
    free(view->arms);
    free(view->columns);
    free(view->table_columns);
    free(view);
}

int view_find_column(const struct view *view, const char *name)
{
    for (size_t i = 0; i < view->column_count; i++)
        if (!strcmp(view->columns[i].name, name))
            return (int)i;
    return -1;
}

int view_add_column(struct view *view, struct view_column column)
{
    int found = view_find_column(view, column.name);
    if (found >= 0)
        return found;
    column.name = xstrdup(column.name);
    ARRAY_RESERVE(view->columns, view->column_capacity, view->column_count + 1);
    view->columns[view->column_count] = column;
    return (int)view->column_count++;
}

void view_add_columns(struct view *view, const struct view_column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        view_add_column(view, columns[i]);
}

struct view_column view_column_of(const struct mfir_column *stored)
{
    enum cell_type type = stored->type == MFIR_WORD      ? CELL_TEXT
                          : stored->type == MFIR_ADDRESS ? CELL_ADDRESS
                                                         : CELL_INTEGER;
    enum search search = stored->type == MFIR_FLOW    ? SEARCH_KEY
                         : stored->type == MFIR_CYCLE ? SEARCH_CYCLE
                                                      : SEARCH_PLAIN;
    return (struct view_column){stored->name, type, search, stored->meaning};
}

struct arm *view_add_arm(struct view *view, int relation, int required)
{
    assert(view->arm_count < VIEW_MOST_ARMS);
    ARRAY_RESERVE(view->arms, view->arm_capacity, view->arm_count + 1);
    struct arm *arm = &view->arms[view->arm_count++];
    *arm = (struct arm){.relation = relation, .required = required};
    return arm;
}

void arm_set(struct arm *arm, int column, struct term term)
{
    ARRAY_RESERVE(arm->terms, arm->term_capacity, (size_t)column + 1);
    arm->terms[column] = term;
}

struct cell spot_cell(const struct spot *spot, int column)
{
    const struct term *term = arm_term(spot->arm, column);
    struct mfir *mfir = spot->graph->mfir;
    switch (term->kind) {
    case TERM_STORED: {
        const struct vocabulary *words = mfir_relation(mfir, spot->arm->relation)->columns[term->column].words;
        int64_t value = spot_stored(spot, term->column);
        return words ? cell_text(vocabulary_name(words, value)) : cell_stored(value);
    }
    case TERM_KIND:
        return cell_text(mfir_kind_name(mfir, spot_stored(spot, term->column)));
    case TERM_EVENT:
        return cell_if(term->column < 0 || spot_stored(spot, term->column) != MFIR_NULL,
                       cell_integer(event_id((struct event){spot->arm->relation, term->column, spot->row})));
    case TERM_COMPUTED:
        return term->compute(spot);
    default:
        return term->constant;
    }
}
