/* A tree of counts whose nodes are named by paths, as in "backend/memory/dram". */
#ifndef REDUCE_ANALYSIS_TREE_H
#define REDUCE_ANALYSIS_TREE_H

#include "reduce/analysis/weighting.h"

/* `table` has the columns level, node, a count and a share. Adds `count` to the node and to its ancestors; nodes that
 * are missing are appended, so leaves must come in the tree's order. */
void tree_add(struct table *table, const char *path, int64_t count);
/* The sum of the first level. */
int64_t tree_whole(const struct table *table);

/* Puts summed nodes back below their parents, and scales them so that children still add up. */
void tree_scale(struct table *table, struct scale scale);
void tree_share(const struct run_view *view, struct table *table);

/* The sum_rules of a tree, given the function that fills it and the name of its count. */
#define TREE_RULES(count, column)                                                                \
    {                                                                                            \
        count, .keys = "level,node", .sums = (column), .scale = tree_scale, .finish = tree_share \
    }

#endif
