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
    *graph = (struct run_graph){analysis, analysis->mfir, .lookups = lookups_create(analysis->mfir)};
    return graph;
}

void run_graph_close(struct run_graph *graph)
{
    if (!graph)
        return;
    for (size_t i = 0; i < graph->view_count; i++)
        view_destroy(graph->views[i]);
    free(graph->views);
    lookups_destroy(graph->lookups);
    analysis_close(graph->analysis);
    free(graph);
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
    for (int relation = 0; relation < mfir_relation_count(graph->mfir); relation++) {
        if (!strcasecmp(name, mfir_relation(graph->mfir, relation)->name)) {
            struct view *view = view_create(graph, mfir_relation(graph->mfir, relation)->name);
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
