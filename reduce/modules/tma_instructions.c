/* Top-down analysis that counts instructions rather than slots. */
#include "reduce/analysis/instruction_classes.h"
#include "reduce/analysis/tree.h"
#include <stdlib.h>

static bool count(struct analysis *analysis, struct table *table, struct error *err)
{
    (void)err;
    struct class_counts counts;
    if (!instruction_classes_count(analysis, table, &counts))
        return true;
    tree_add(table, class_traits[CLASS_RETIRING].path, counts.retired[CLASS_RETIRING]);
    for (int cause = SQUASH_CONDITIONAL; cause < SQUASH_COUNT && analysis->info->wrong_path; cause++) {
        char *path = xformat("bad-speculation/%s", vocabulary_name(&squash_words, cause));
        if (counts.squashed[cause] || cause == SQUASH_CONDITIONAL)
            tree_add(table, path, counts.squashed[cause]);
        free(path);
    }
    for (int kind = CLASS_FRONTEND; kind < CLASS_COUNT; kind++) {
        int needed = class_traits[kind].column;
        if (counts.retired[kind] || (needed >= 0 && mfir_has(analysis->mfir, MFIR_RETIRED, needed)))
            tree_add(table, class_traits[kind].path, counts.retired[kind]);
    }
    return true;
}

static const struct table_column columns[] = {
    {"level", CELL_INTEGER, "depth in the tree, from 1"},
    {"node", CELL_TEXT, "path of the node"},
    {"instructions", CELL_INTEGER, "dispatched instructions"},
    {"share", CELL_SHARE, "of those that retired or were squashed"},
};

static const struct sum_rules rules = TREE_RULES(count, "instructions");

SUMMED_MODULE(tma_instructions, columns, 0, rules, "top-down analysis of instructions, each by its longest phase");
