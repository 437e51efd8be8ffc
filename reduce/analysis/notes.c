#include "reduce/analysis/notes.h"
#include "common/alloc.h"
#include <stdlib.h>
#include <string.h>

void region_notes_add(struct region_notes *notes, size_t region, const struct table *table)
{
    for (size_t i = 0; i < table->note_count; i++) {
        size_t at = 0;
        while (at < notes->count && strcmp(notes->at[at].text, table->notes[i]) != 0)
            at++;
        if (at < notes->count)
            notes->at[at].regions++;
        else if (at < REGION_NOTES_SHOWN)
            notes->at[notes->count++] = (struct region_note){xstrdup(table->notes[i]), region, 1};
        else
            notes->left_out++;
    }
}

void region_notes_finish(struct region_notes *notes, size_t region_count, struct table *table)
{
    for (const struct region_note *note = notes->at; note < notes->at + notes->count; note++) {
        if (note->regions >= region_count)
            table_note(table, "%s", note->text);
        else if (note->regions == 1)
            table_note(table, "region %zu: %s", note->first_region, note->text);
        else
            table_note(table, "region %zu and %zu more: %s", note->first_region, note->regions - 1, note->text);
        free(note->text);
    }
    if (notes->left_out)
        table_note(table, "the regions have %zu further notes, which --region N shows", notes->left_out);
}

void notes_copy(struct table *table, const struct table *from)
{
    for (size_t i = 0; i < from->note_count; i++)
        table_note(table, "%s", from->notes[i]);
}
