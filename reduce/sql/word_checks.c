#include "reduce/sql/word_checks.h"
#include "common/suggest.h"
#include <stdlib.h>
#include <string.h>

/* Each word that is offered meets every check. */
enum { LIMIT_CHECKS = 256 };

struct word_check {
    char *word, *table, *column;
    bool awaited, found;
    struct suggestion near; /* it owns `best` */
};

static char *copy_or_null(const char *text)
{
    return text ? xstrdup(text) : NULL;
}

static bool same_name(const char *a, const char *b)
{
    return a && b ? !strcasecmp(a, b) : a == b;
}

void word_checks_add(struct word_checks *checks, const char *word, const char *table, const char *column)
{
    for (size_t i = 0; i < checks->count; i++)
        if (!strcmp(checks->at[i].word, word) && same_name(checks->at[i].table, table) &&
            same_name(checks->at[i].column, column))
            return;
    if (checks->count == LIMIT_CHECKS)
        return;
    ARRAY_RESERVE(checks->at, checks->capacity, checks->count + 1);
    char *copy = xstrdup(word);
    checks->at[checks->count++] =
        (struct word_check){copy, copy_or_null(table), copy_or_null(column), .near.word = copy};
}

void word_checks_release(struct word_checks *checks)
{
    for (size_t i = 0; i < checks->count; i++) {
        free(checks->at[i].word);
        free(checks->at[i].table);
        free(checks->at[i].column);
        free((char *)checks->at[i].near.best);
    }
    free(checks->at);
}

static bool waits_for(const struct word_check *check, const struct sql_table *table, size_t column)
{
    return !check->found && column_is_among(table->use.columns, column) &&
           (!check->table || same_name(check->table, table->name)) &&
           (!check->column || same_name(check->column, table->declaration.columns[column].name));
}

bool word_checks_await(struct word_checks *checks, const struct sql_table *table, size_t column)
{
    bool awaited = false;
    for (size_t i = 0; i < checks->count; i++)
        if (waits_for(&checks->at[i], table, column))
            awaited = checks->at[i].awaited = true;
    return awaited;
}

static void consider(struct word_check *check, const char *word)
{
    const char *best = check->near.best;
    check->found = !strcmp(check->word, word);
    if (check->column || !strcasecmp(check->word, word))
        suggestion_offer(&check->near, word);
    if (check->near.best != best) {
        check->near.best = xstrdup(word);
        free((char *)best);
    }
}

void word_checks_offer(struct word_checks *checks, const struct sql_table *table, size_t column, const char *word)
{
    for (size_t i = 0; i < checks->count; i++)
        if (waits_for(&checks->at[i], table, column))
            consider(&checks->at[i], word);
}

/* As in `select 'LLC', count(*) from requests where cache = 'llc'`. */
static bool is_label(const struct word_checks *checks, const struct word_check *check)
{
    for (size_t i = 0; i < checks->count; i++)
        if (!strcmp(checks->at[i].word, check->near.best))
            return true;
    return false;
}

void word_checks_report(const struct word_checks *checks, struct table *warnings)
{
    for (size_t i = 0; i < checks->count; i++) {
        const struct word_check *check = &checks->at[i];
        struct suggestion near = check->near;
        if (!check->awaited || check->found || (!check->column && (!near.best || is_label(checks, check))))
            continue;
        table_note(warnings, "no %s that the query read is '%s'%s", check->column ? check->column : "value",
                   check->word, suggestion_hint(&near));
    }
}
