/* The natural loops of a control-flow graph. */
#ifndef COMPILER_SOFTWARE_LOOPS_H
#define COMPILER_SOFTWARE_LOOPS_H

#include <stddef.h>
#include <stdint.h>

struct flow_edge {
    int32_t from, to;
};

/* A loop is named by its header's node; -1 is none. Back edges to one header make one loop. */
struct loop_membership {
    int32_t loop;   /* the innermost that holds this node */
    int32_t parent; /* of a header: the loop around its own */
};

/* Node 0 is the entry; so is, in turn, each node that no earlier entry reaches. The caller frees the result, which has
 * an element for each node. */
struct loop_membership *loops_find(int32_t node_count, const struct flow_edge *edges, size_t edge_count);

#endif
