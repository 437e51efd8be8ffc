#include "reduce/sql/run_graph.h"
#include "reduce/sql/edges.h"
#include "reduce/sql/events.h"
#include "reduce/sql/lookup.h"
#include "reduce/sql/relations.h"
#include <stdlib.h>
#include <strings.h>

/* A stored relation that is not named here is a view as it is. */
static const struct {
    const char *name;
    void (*build)(struct view *view);
} computed[] = {
    {"events", events_build},       {"flows", flows_build},           {"edges", edges_build},
    {"resources", resources_build}, {"lifecycles", lifecycles_build}, {"edge_lifecycles", edge_lifecycles_build},
};

struct run_graph *run_graph_open(const char *run_directory, struct error *err)
{
    struct analysis *analysis = analysis_open(run_directory, NULL, err);
    if (!analysis)
        return NULL;
    mfir_expect_revisits(analysis->mfir);
    struct run_graph *graph = xcalloc(1, sizeof *graph);
    *graph = (struct run_graph){analysis, analysis->mfir, analysis->info, .lookups = lookups_create(analysis->mfir)};
    return graph;
}

struct run_graph *run_graph_create_blank(void)
{
    static const struct mfir_info nothing;
    struct run_graph *graph = xcalloc(1, sizeof *graph);
    graph->info = &nothing;
    return graph;
}

void run_graph_close(struct run_graph *graph)
{
    if (!graph)
        return;
    for (size_t i = 0; i < graph->view_count; i++)
        view_destroy(graph->views[i]);
    free(graph->views);
    if (graph->lookups)
        lookups_destroy(graph->lookups);
    analysis_close(graph->analysis);
    free(graph);
}

int run_graph_relation_count(const struct run_graph *graph)
{
    return graph->mfir ? mfir_relation_count(graph->mfir) : MFIR_FIXED_RELATIONS;
}

const struct mfir_relation *run_graph_relation(const struct run_graph *graph, int relation)
{
    return graph->mfir ? mfir_relation(graph->mfir, relation) : &mfir_relations[relation];
}

size_t run_graph_fixed_count(void)
{
    return COUNT_OF(computed) + MFIR_FIXED_RELATIONS;
}

const char *run_graph_fixed_name(size_t index)
{
    return index < COUNT_OF(computed) ? computed[index].name : mfir_relations[index - COUNT_OF(computed)].name;
}

static struct view *build(struct run_graph *graph, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(computed); i++) {
        if (!strcasecmp(name, computed[i].name)) {
            struct view *view = view_create(graph, computed[i].name);
            computed[i].build(view);
            return view;
        }
    }
    for (int relation = 0; relation < run_graph_relation_count(graph); relation++) {
        if (!strcasecmp(name, run_graph_relation(graph, relation)->name)) {
            struct view *view = view_create(graph, run_graph_relation(graph, relation)->name);
            stored_build(view, relation);
            return view;
        }
    }
    return NULL;
}

struct view *run_graph_view(struct run_graph *graph, const char *name)
{
    for (size_t i = 0; i < graph->view_count; i++)
        if (!strcasecmp(name, graph->views[i]->name))
            return graph->views[i];
    struct view *view = build(graph, name);
    if (view) {
        ARRAY_RESERVE(graph->views, graph->view_capacity, graph->view_count + 1);
        graph->views[graph->view_count++] = view;
    }
    return view;
}

int64_t run_graph_site_vertex(const struct run_graph *graph, const struct software_site *site)
{
    int64_t number = graph->sites_by_pc ? site->pc : site - software_tables(graph->analysis->software)->sites;
    return (int64_t)(~(uint64_t)number - 1);
}

const struct software_site *run_graph_site(const struct run_graph *graph, int64_t vertex)
{
    const struct software *software = graph->analysis->software;
    uint64_t number = ~(uint64_t)vertex - 1;
    if (graph->sites_by_pc)
        return software_site(software, (int64_t)number);
    return number < software_tables(software)->site_count ? &software_tables(software)->sites[number] : NULL;
}
