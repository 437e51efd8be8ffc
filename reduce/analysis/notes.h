/* The notes of several regions' tables, as notes of the whole's. All zero is an empty collection. */
#ifndef REDUCE_ANALYSIS_NOTES_H
#define REDUCE_ANALYSIS_NOTES_H

#include "reduce/table.h"

enum { REGION_NOTES_SHOWN = 12 };

struct region_notes {
    struct region_note {
        char *text;
        size_t first_region, regions;
    } at[REGION_NOTES_SHOWN];
    size_t count, left_out;
};

void region_notes_add(struct region_notes *notes, size_t region, const struct table *table);
/* Adds each different note to `table` once, with its regions unless all `region_count` have it, and frees them. */
void region_notes_finish(struct region_notes *notes, size_t region_count, struct table *table);

void notes_copy(struct table *table, const struct table *from);

#endif
