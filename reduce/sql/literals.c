#include "reduce/sql/literals.h"
#include "reduce/sql/operand.h"
#include <stdlib.h>
#include <string.h>

struct resolver {
    struct tokens tokens;
    struct catalog *catalog;
    struct table *warnings;
    char *sql;
    bool reads_addresses, formats;
    const char *qualifier, *qualified; /* the last that was looked up, and its table */
};

static bool starts_as_address(const char *text)
{
    return !strncasecmp(text, "0x", 2);
}

static bool is_address(const char *text)
{
    size_t digits = starts_as_address(text) ? strspn(text + 2, "0123456789abcdefABCDEF") : 0;
    return digits >= 1 && digits <= 16 && !text[2 + digits];
}

/* SQLite compares such text with a column of numbers as a number. */
static bool is_decimal(const char *text)
{
    char *end;
    (void)strtod(text, &end);
    return end > text && !text[strspn(text, "0123456789+-.eE ")] && !end[strspn(end, " ")];
}

/* The table that has this name or alias, or null if there is not exactly one. */
static const char *find_qualified(const struct resolver *resolver, const char *qualifier)
{
    const struct tokens *tokens = &resolver->tokens;
    const struct sql_table *found = catalog_find(resolver->catalog, qualifier);
    for (ptrdiff_t i = 0; (size_t)i < tokens->count; i++) {
        if (tokens->at[i].kind != TOKEN_NAME || strcasecmp(tokens->at[i].text, qualifier) != 0)
            continue;
        const struct token *name = tokens_get(tokens, i - (token_is(tokens_get(tokens, i - 1), " as ") ? 2 : 1));
        const struct sql_table *table = catalog_find(resolver->catalog, name->text);
        if (table && found && table != found)
            return NULL;
        found = table ? table : found;
    }
    return found ? found->name : NULL;
}

static const char *table_of(struct resolver *resolver, const char *qualifier)
{
    if (qualifier && qualifier != resolver->qualifier)
        resolver->qualified = find_qualified(resolver, resolver->qualifier = qualifier);
    return qualifier ? resolver->qualified : NULL;
}

/* The types of the columns that the statement uses, as a set. A null name is any. */
static unsigned types_used(const struct catalog *catalog, const char *table_name, const char *column_name)
{
    unsigned types = 0;
    for (const struct sql_table *table = catalog->tables; table; table = table->next) {
        for (size_t i = 0; (!table_name || table_name == table->name) && i < table->declaration.count; i++) {
            const struct declared_column *column = &table->declaration.columns[i];
            if (column_is_among(table->use.columns, i) && (!column_name || !strcasecmp(column_name, column->name)))
                types |= 1U << column->type;
        }
    }
    return types;
}

static bool compare_with_numbers(struct resolver *resolver, const struct token *string, struct operand operand,
                                 bool addresses, struct error *err)
{
    if (operand.test == TEST_PATTERN && starts_as_address(string->text))
        return error_set(err, "%s is a number, so the pattern '%.40s' never matches; match printf('0x%%x', %s)",
                         operand.column, string->text, operand.column);
    if (operand.test == TEST_PATTERN || is_decimal(string->text))
        return true;
    if (is_address(string->text)) {
        resolver->sql[string->offset] = '(';
        resolver->sql[string->offset + string->bytes - 1] = ')';
    } else if (addresses) {
        return error_set(err, "%s is an address, such as 0x10d7a, and '%.40s' is not", operand.column, string->text);
    } else {
        table_note(resolver->warnings, "%s is a number, which never equals '%.40s'", operand.column, string->text);
    }
    return true;
}

static bool check_stray_address(struct resolver *resolver, const char *text, struct operand operand, struct error *err)
{
    if (operand.kind != OPERAND_CALL && !resolver->formats)
        return error_set(err, "'%s' is text, which never equals an address; write %s without the quotes", text, text);
    table_note(resolver->warnings, "'%s' is text, which never equals an address; for an address, write %s", text, text);
    return true;
}

static bool resolve_string(struct resolver *resolver, ptrdiff_t place, struct error *err)
{
    const struct token *string = &resolver->tokens.at[place];
    struct operand operand = operand_of_string(&resolver->tokens, place);
    const char *table = table_of(resolver, operand.qualifier);
    unsigned types = operand.kind == OPERAND_COLUMN ? types_used(resolver->catalog, table, operand.column) : 0;
    if (types & (1U << CELL_TEXT | 1U << CELL_NULL)) {
        if (operand.test == TEST_EQUAL)
            word_checks_add(&resolver->catalog->checks, string->text, table, operand.column);
        return true;
    }
    if (types)
        return compare_with_numbers(resolver, string, operand, types & 1U << CELL_ADDRESS, err);
    if (operand.kind == OPERAND_TEXT || operand.test == TEST_PATTERN)
        return true;
    if (is_address(string->text) && resolver->reads_addresses)
        return check_stray_address(resolver, string->text, operand, err);
    if (operand.kind != OPERAND_CALL)
        word_checks_add(&resolver->catalog->checks, string->text, NULL, NULL);
    return true;
}

char *literals_resolve(const char *sql, struct catalog *catalog, struct table *warnings, struct error *err)
{
    struct resolver resolver = {tokens_split(sql), catalog, warnings, xstrdup(sql),
                                .reads_addresses = types_used(catalog, NULL, NULL) & 1U << CELL_ADDRESS};
    const struct tokens *tokens = &resolver.tokens;
    bool ok = true;
    for (size_t i = 0; i < tokens->count; i++)
        resolver.formats |= token_is(&tokens->at[i], " printf format ");
    for (size_t i = 0; ok && i < tokens->count; i++)
        ok = tokens->at[i].kind != TOKEN_STRING || resolve_string(&resolver, (ptrdiff_t)i, err);
    tokens_release(&resolver.tokens);
    if (ok)
        return resolver.sql;
    free(resolver.sql);
    return NULL;
}
