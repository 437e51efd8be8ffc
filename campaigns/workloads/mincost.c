/* Minimum-cost flow by the network simplex method. Pricing visits arcs far apart and follows each to its two nodes, so
 * the time goes to DRAM, behind branches that depend on what comes back. */
#include "workload.h"
#include <stdbool.h>

enum { ARCS_PER_NODE = 6, MAX_COST = 10000, MAX_CAPACITY = 200, MAX_SUPPLY = 100, UNLIMITED = 1 << 30 };
enum { GROUP_ARCS = 300, KEPT_CANDIDATES = 16 };

/* Outside the tree, the direction in which an arc's flow can change. */
enum arc_state { AT_CAPACITY = -1, IN_TREE = 0, EMPTY = 1 };

struct node {
    int64_t potential;
    struct node *parent, *child, *next_sibling, *previous_sibling;
    struct arc *to_parent;
    int64_t depth, supply;
};

struct arc {
    struct node *tail, *head;
    int32_t cost, state, flow, capacity;
};

struct candidate {
    struct arc *arc;
    int64_t gain;
};

/* The last node is the root of the spanning tree, and the arcs after the first `arc_count` tie each node to it. */
struct network {
    struct node *nodes;
    struct arc *arcs;
    uint32_t node_count, arc_count;
    uint32_t groups, next_group;
    struct candidate candidates[KEPT_CANDIDATES]; /* the best first */
    int candidate_count;
};

static void attach(struct node *node, struct node *parent, struct arc *arc)
{
    node->parent = parent;
    node->to_parent = arc;
    node->previous_sibling = NULL;
    node->next_sibling = parent->child;
    if (parent->child)
        parent->child->previous_sibling = node;
    parent->child = node;
}

static void detach(struct node *node)
{
    if (node->next_sibling)
        node->next_sibling->previous_sibling = node->previous_sibling;
    if (node->previous_sibling)
        node->previous_sibling->next_sibling = node->next_sibling;
    else
        node->parent->child = node->next_sibling;
}

/* A dear ring without limits makes every instance feasible. */
CALLED static void generate(struct network *net, uint32_t count)
{
    uint64_t random = 1;
    net->node_count = count;
    net->arc_count = count * ARCS_PER_NODE;
    net->groups = (net->arc_count + GROUP_ARCS - 1) / GROUP_ARCS;
    struct node *nodes = net->nodes = allocate(count + 1, sizeof *nodes);
    net->arcs = allocate(net->arc_count + count, sizeof *net->arcs);
    for (uint32_t i = 0; i < count; i++)
        net->arcs[i] = (struct arc){&nodes[i], &nodes[(i + 1) % count], MAX_COST, EMPTY, 0, UNLIMITED};
    for (uint32_t i = count; i < net->arc_count; i++) {
        uint32_t tail = random_below(&random, count), head = (tail + 1 + random_below(&random, count - 1)) % count;
        int32_t cost = 1 + (int32_t)random_below(&random, MAX_COST);
        int32_t capacity = 1 + (int32_t)random_below(&random, MAX_CAPACITY);
        net->arcs[i] = (struct arc){&nodes[tail], &nodes[head], cost, EMPTY, 0, capacity};
    }
    for (uint32_t i = 0; i < count / 4; i++) {
        int64_t amount = 1 + random_below(&random, MAX_SUPPLY);
        nodes[random_below(&random, count)].supply += amount;
        nodes[random_below(&random, count)].supply -= amount;
    }
}

/* The first solution ships everything through the root, at a cost above that of any real path. */
CALLED static void plant_tree(struct network *net)
{
    struct node *root = &net->nodes[net->node_count];
    for (uint32_t i = 0; i < net->node_count; i++) {
        struct node *node = &net->nodes[i];
        struct arc *arc = &net->arcs[net->arc_count + i];
        bool source = node->supply >= 0;
        *arc = (struct arc){
            source ? node : root, source ? root : node, 0, IN_TREE, (int32_t)labs(node->supply), UNLIMITED};
        node->potential = source ? 0 : (int64_t)MAX_COST * net->node_count;
        node->depth = 1;
        attach(node, root, arc);
    }
}

static inline int64_t reduced_cost(const struct arc *arc)
{
    return arc->cost + arc->tail->potential - arc->head->potential;
}

static inline void consider(struct network *net, struct arc *arc)
{
    if (arc->state == IN_TREE)
        return;
    int64_t gain = -arc->state * reduced_cost(arc);
    if (gain <= 0)
        return;
    if (net->candidate_count == KEPT_CANDIDATES && gain <= net->candidates[KEPT_CANDIDATES - 1].gain)
        return;
    int at = net->candidate_count < KEPT_CANDIDATES ? net->candidate_count++ : KEPT_CANDIDATES - 1;
    for (; at > 0 && net->candidates[at - 1].gain < gain; at--)
        net->candidates[at] = net->candidates[at - 1];
    net->candidates[at] = (struct candidate){arc, gain};
}

/* Multiple partial pricing: the last round's candidates compete with one more group of arcs, or with as many as it
 * takes to fill the list. Null when no arc gains, which proves the flow optimal. */
CALLED static struct arc *price_arcs(struct network *net)
{
    int kept = net->candidate_count;
    net->candidate_count = 0;
    for (int i = 1; i < kept; i++)
        consider(net, net->candidates[i].arc);
    uint32_t first_group = net->next_group;
    do {
        for (uint32_t i = net->next_group; i < net->arc_count; i += net->groups)
            consider(net, &net->arcs[i]);
        net->next_group = (net->next_group + 1) % net->groups;
    } while (net->candidate_count < KEPT_CANDIDATES && net->next_group != first_group);
    return net->candidate_count ? net->candidates[0].arc : NULL;
}

/* How much more can move from a node to its parent, or the other way. */
static int32_t room(const struct node *node, bool upward)
{
    const struct arc *arc = node->to_parent;
    return (arc->tail == node) == upward ? arc->capacity - arc->flow : arc->flow;
}

static void push(struct node *node, const struct node *apex, int32_t upward_amount)
{
    for (; node != apex; node = node->parent)
        node->to_parent->flow += node->to_parent->tail == node ? upward_amount : -upward_amount;
}

/* Cuts the tree above `cut`, and hangs the loose part from `parent` by its node `top`. */
CALLED static void rehang(struct node *top, const struct node *cut, struct node *parent, struct arc *arc)
{
    for (struct node *node = top; parent != cut;) {
        struct node *old_parent = node->parent;
        struct arc *old_arc = node->to_parent;
        detach(node);
        attach(node, parent, arc);
        parent = node;
        arc = old_arc;
        node = old_parent;
    }
}

CALLED static void shift_potentials(struct node *top, int64_t change)
{
    for (struct node *node = top;;) {
        node->potential += change;
        node->depth = node->parent->depth + 1;
        if (node->child) {
            node = node->child;
            continue;
        }
        while (node != top && !node->next_sibling)
            node = node->parent;
        if (node == top)
            return;
        node = node->next_sibling;
    }
}

/* Sends flow round the cycle that `entering` closes. Of the arcs that block it, the last on the way from the apex
 * leaves the tree (Cunningham's rule), so that degenerate pivots cannot repeat. */
CALLED static void pivot(struct arc *entering)
{
    struct node *from = entering->state == EMPTY ? entering->tail : entering->head;
    struct node *to = entering->state == EMPTY ? entering->head : entering->tail;
    struct node *apex = from, *cut = NULL, *top = from;
    for (struct node *other = to; apex != other;) {
        if (apex->depth > other->depth)
            apex = apex->parent;
        else
            other = other->parent;
    }
    int32_t amount = entering->capacity;
    for (struct node *node = from; node != apex; node = node->parent)
        if (room(node, false) < amount) {
            amount = room(node, false);
            cut = node;
        }
    for (struct node *node = to; node != apex; node = node->parent)
        if (room(node, true) <= amount) {
            amount = room(node, true);
            cut = node;
            top = to;
        }
    entering->flow += entering->state * amount;
    push(from, apex, -amount);
    push(to, apex, amount);
    if (!cut) {
        entering->state = -entering->state;
        return;
    }
    cut->to_parent->state = cut->to_parent->flow ? AT_CAPACITY : EMPTY;
    entering->state = IN_TREE;
    rehang(top, cut, top == to ? from : to, entering);
    shift_potentials(top, top == entering->head ? reduced_cost(entering) : -reduced_cost(entering));
}

/* A feasible flow is optimal if potentials exist under which no arc would gain from a change. */
static int64_t certified_cost(struct network *net)
{
    int64_t cost = 0;
    for (struct arc *arc = net->arcs; arc < net->arcs + net->arc_count; arc++) {
        require(arc->flow >= 0 && arc->flow <= arc->capacity, "flows are within capacities");
        require(reduced_cost(arc) <= 0 || arc->flow == 0, "dear arcs are empty");
        require(reduced_cost(arc) >= 0 || arc->flow == arc->capacity, "cheap arcs are full");
        arc->tail->supply -= arc->flow;
        arc->head->supply += arc->flow;
        cost += (int64_t)arc->flow * arc->cost;
    }
    for (uint32_t i = 0; i < net->node_count; i++)
        require(net->nodes[i].supply == 0, "every supply is shipped");
    return cost;
}

int main(int argc, char **argv)
{
    struct network net = {0};
    generate(&net, size_argument(argc, argv, "NODES", 4, 65536, 1 << 22));
    plant_tree(&net);
    long pivots = 0;
    roi_begin();
    for (struct arc *entering; (entering = price_arcs(&net)); pivots++)
        pivot(entering);
    roi_end();
    printf("%u nodes, %u arcs: cost %ld after %ld pivots\n", net.node_count, net.arc_count, certified_cost(&net),
           pivots);
    return 0;
}
