/* One window of a run as a graph: its views, which are built on first use, and its events. */
#ifndef REDUCE_SQL_RUN_GRAPH_H
#define REDUCE_SQL_RUN_GRAPH_H

#include "reduce/analysis/analysis.h"

struct run_graph {
    struct analysis *analysis;
    struct mfir *mfir;
    const struct mfir_info *info;
    bool sites_by_pc; /* a site has the same vertex in every region */
    struct view **views;
    size_t view_count, view_capacity;
    struct view *events, *edges; /* among `views`, once they are built */
    struct lookups *lookups;
};

struct run_graph *run_graph_open(const char *run_directory, struct error *err);
/* A graph with no MFIR. Its views have the columns that every run has, and cannot be read. */
struct run_graph *run_graph_create_blank(void);
void run_graph_close(struct run_graph *graph);

int run_graph_relation_count(const struct run_graph *graph);
const struct mfir_relation *run_graph_relation(const struct run_graph *graph, int relation);

/* The views that every run has. */
size_t run_graph_fixed_count(void);
const char *run_graph_fixed_name(size_t index);
/* One of those, or the relation of one of the run's own events; else null. The graph owns it. */
struct view *run_graph_view(struct run_graph *graph, const char *name);

/* A site's vertex is negative, so that it is never a flow's. */
int64_t run_graph_site_vertex(const struct run_graph *graph, const struct software_site *site);
/* Null if the vertex is no site's. */
const struct software_site *run_graph_site(const struct run_graph *graph, int64_t vertex);

#endif
