/* A tree of counts whose nodes are named by paths, as in "backend/memory/dram". */
#ifndef REDUCE_ANALYSIS_TREE_H
#define REDUCE_ANALYSIS_TREE_H

#include "reduce/table.h"

/* `table` has the columns level, node, a count and a share. Adds `count` to the node and to its ancestors; nodes that
 * are missing are appended, so leaves must come in the tree's order. */
void tree_add(struct table *table, const char *path, int64_t count);
/* Fills in each node's share of the whole, and returns that whole. */
int64_t tree_finish(struct table *table);

#endif
