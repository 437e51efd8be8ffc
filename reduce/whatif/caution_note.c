#include "reduce/whatif/caution_note.h"
#include "common/alloc.h"
#include "common/text.h"
#include "reduce/whatif/caution.h"
#include <string.h>

static bool has_caution(const struct table *predictions, size_t row, const char *name)
{
    struct cell cell = table_get(predictions, row, "caution");
    return cell.type == CELL_TEXT && !strcmp(cell.text, name);
}

char *caution_note(const struct table *predictions, size_t rows, size_t row)
{
    struct cell name = table_get(predictions, row, "caution");
    if (name.type != CELL_TEXT)
        return NULL;
    for (size_t earlier = 0; earlier < row; earlier++)
        if (has_caution(predictions, earlier, name.text))
            return NULL;
    char *text = xformat("%s: confirm %zu", caution_text(name.text), row + 1);
    for (size_t later = row + 1; later < rows; later++)
        if (has_caution(predictions, later, name.text))
            text_append(&text, ", %zu", later + 1);
    text_append(&text, " by simulation");
    return text;
}
