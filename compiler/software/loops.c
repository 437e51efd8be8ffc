#include "compiler/software/loops.h"

#include "common/alloc.h"
#include <stdbool.h>
#include <stdlib.h>

/* Edges are threaded into two lists for each node; a link is an edge's index plus 1. */
struct node {
    size_t first_out, first_in;
    int32_t rank; /* in postorder, from 1 */
    int32_t dominator;
    bool seen;
};

struct links {
    size_t next_out, next_in;
};

struct flow_graph {
    const struct flow_edge *edges;
    struct links *links;
    struct node *nodes;
    int32_t *postorder, *stack;
    int32_t ranked;
};

static void search_from(struct flow_graph *graph, int32_t root)
{
    int32_t depth = 0;
    graph->stack[depth++] = graph->nodes[root].dominator = root;
    graph->nodes[root].seen = true;
    while (depth) {
        struct node *node = &graph->nodes[graph->stack[depth - 1]];
        if (!node->first_out) {
            graph->postorder[graph->ranked] = graph->stack[--depth];
            node->rank = ++graph->ranked;
            continue;
        }
        int32_t next = graph->edges[node->first_out - 1].to;
        node->first_out = graph->links[node->first_out - 1].next_out;
        if (!graph->nodes[next].seen) {
            graph->nodes[next].seen = true;
            graph->stack[depth++] = next;
        }
    }
}

static int32_t common_dominator(const struct node *nodes, int32_t a, int32_t b)
{
    while (a != b) {
        if (nodes[a].rank < nodes[b].rank)
            a = nodes[a].dominator;
        else
            b = nodes[b].dominator;
    }
    return a;
}

/* The iteration of Cooper, Harvey and Kennedy, over the nodes ranked above `first`. Nodes of later entries have no rank
 * yet, so code that only an unknown jump reaches cannot break up the loops that it leads into. */
static void find_dominators(struct flow_graph *graph, int32_t first)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (int32_t i = graph->ranked - 2; i >= first; i--) {
            struct node *node = &graph->nodes[graph->postorder[i]];
            int32_t dominator = -1;
            for (size_t link = node->first_in; link; link = graph->links[link - 1].next_in) {
                int32_t from = graph->edges[link - 1].from;
                if (graph->nodes[from].dominator >= 0)
                    dominator = dominator < 0 ? from : common_dominator(graph->nodes, dominator, from);
            }
            changed |= node->dominator != dominator;
            node->dominator = dominator;
        }
    }
}

/* Pushes the predecessors of `node` that the search has reached, and that `header` dominates. */
static int32_t push_predecessors(struct flow_graph *graph, int32_t node, int32_t header, int32_t depth)
{
    for (size_t link = graph->nodes[node].first_in; link; link = graph->links[link - 1].next_in) {
        int32_t from = graph->edges[link - 1].from;
        if (graph->nodes[from].rank && (node != header || common_dominator(graph->nodes, header, from) == header))
            graph->stack[depth++] = from;
    }
    return depth;
}

/* Walks back from the header's back edges. Inner loops are already complete, and are stepped over whole. */
static void collect_loop(struct flow_graph *graph, int32_t header, struct loop_membership *members)
{
    int32_t depth = push_predecessors(graph, header, header, 0);
    if (depth)
        members[header].loop = header;
    while (depth) {
        int32_t node = graph->stack[--depth];
        if (members[node].loop < 0) {
            members[node].loop = header;
        } else {
            for (node = members[node].loop; members[node].parent >= 0;)
                node = members[node].parent;
            if (node == header)
                continue;
            members[node].parent = header;
        }
        depth = push_predecessors(graph, node, header, depth);
    }
}

struct loop_membership *loops_find(int32_t node_count, const struct flow_edge *edges, size_t edge_count)
{
    size_t count = (size_t)node_count;
    struct flow_graph graph = {.edges = edges,
                               .links = xcalloc(edge_count + 1, sizeof *graph.links),
                               .nodes = xcalloc(count + 1, sizeof *graph.nodes),
                               .postorder = xcalloc(count + 1, sizeof(int32_t)),
                               .stack = xcalloc(count + edge_count + 1, sizeof(int32_t))};
    struct loop_membership *members = xcalloc(count + 1, sizeof *members);
    for (int32_t i = 0; i < node_count; i++)
        members[i].loop = members[i].parent = graph.nodes[i].dominator = -1;
    for (size_t i = 0; i < edge_count; i++) {
        struct node *from = &graph.nodes[edges[i].from], *to = &graph.nodes[edges[i].to];
        graph.links[i] = (struct links){from->first_out, to->first_in};
        from->first_out = to->first_in = i + 1;
    }
    for (int32_t root = 0; root < node_count; root++) {
        if (graph.nodes[root].seen)
            continue;
        int32_t first = graph.ranked;
        search_from(&graph, root);
        find_dominators(&graph, first);
        for (int32_t i = first; i < graph.ranked; i++)
            collect_loop(&graph, graph.postorder[i], members);
    }
    free(graph.links);
    free(graph.nodes);
    free(graph.postorder);
    free(graph.stack);
    return members;
}
