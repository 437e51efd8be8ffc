/* One run as a graph: its views, which are built on first use, and its events. */
#ifndef REDUCE_SQL_RUN_GRAPH_H
#define REDUCE_SQL_RUN_GRAPH_H

#include "reduce/analysis/analysis.h"

struct run_graph {
    struct analysis *analysis;
    struct mfir *mfir;
    struct view **views;
    size_t view_count, view_capacity;
    struct view *events, *edges; /* among `views`, once they are built */
    struct lookups *lookups;
};

struct run_graph *run_graph_open(const char *run_directory, struct error *err);
void run_graph_close(struct run_graph *graph);

/* The views that every run has. */
size_t run_graph_fixed_count(void);
const char *run_graph_fixed_name(size_t index);
/* One of those, or the relation of one of the run's own events; else null. The graph owns it. */
struct view *run_graph_view(struct run_graph *graph, const char *name);

/* A site's vertex is negative, so that it is never a flow's. The function is its own inverse. */
static inline int64_t site_vertex(int64_t row)
{
    return ~row - 1;
}

#endif
