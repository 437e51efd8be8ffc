#include "compiler/mfir/details.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LIMIT_VALUE (UINT64_C(1) << 61)

void details_write(const int64_t values[INSN_COLUMNS], uint64_t columns, FILE *out)
{
    fputs(DETAILS_MARK, out);
    for (int i = 0; i < INSN_COLUMNS; i++) {
        const struct mfir_column *column = &mfir_relations[MFIR_RETIRED].columns[i];
        if (!(columns & MFIR_COLUMN(i)))
            continue;
        if (values[i] == MFIR_NULL)
            fprintf(out, " %s=null", column->name);
        else if (column->words)
            fprintf(out, " %s=%s", column->name, vocabulary_name(column->words, values[i]));
        else
            fprintf(out, column->type == MFIR_ADDRESS ? " %s=0x%" PRIx64 : " %s=%" PRIu64, column->name,
                    (uint64_t)values[i]);
    }
}

static bool read_value(const struct mfir_column *column, const char *text, int64_t *value)
{
    if (!strcmp(text, "null")) {
        *value = MFIR_NULL;
        return true;
    }
    if (column->words)
        return (*value = vocabulary_find(column->words, text)) >= 0;
    char *end;
    uint64_t number = strtoull(text, &end, 0);
    *value = (int64_t)number;
    return end > text && !*end && (column->type == MFIR_ADDRESS || number < LIMIT_VALUE);
}

bool details_read(char *text, int64_t values[INSN_COLUMNS], uint64_t *columns, struct error *err)
{
    const struct mfir_column *known = mfir_relations[MFIR_RETIRED].columns;
    for (char *rest, *name = strtok_r(text, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
        size_t length = strcspn(name, "=");
        int i = 0;
        while (i < INSN_COLUMNS && (strncmp(known[i].name, name, length) != 0 || known[i].name[length]))
            i++;
        if (i == INSN_COLUMNS || !name[length] || !read_value(&known[i], name + length + 1, &values[i]))
            return error_set(err, "'%.60s' is not a column of an instruction with its value", name);
        *columns |= MFIR_COLUMN(i);
    }
    return true;
}
