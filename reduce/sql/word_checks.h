/* Whether each word that a statement compares with a column is one that the column holds. Tables offer their words as
 * the query comes to them, and a word that none offered is named in a warning. */
#ifndef REDUCE_SQL_WORD_CHECKS_H
#define REDUCE_SQL_WORD_CHECKS_H

#include "reduce/sql/sql_table.h"

struct word_checks {
    struct word_check *at;
    size_t count, capacity;
};

/* `table` and `column` are names; a null table is any that uses such a column. With a null column the word is checked
 * against all that are used, and only a difference of case is reported. */
void word_checks_add(struct word_checks *checks, const char *word, const char *table, const char *column);
void word_checks_release(struct word_checks *checks);

/* Called before the column's words are offered. False if no check waits for them. */
bool word_checks_await(struct word_checks *checks, const struct sql_table *table, size_t column);
void word_checks_offer(struct word_checks *checks, const struct sql_table *table, size_t column, const char *word);
/* Adds a note to `warnings` for each word that was not found. */
void word_checks_report(const struct word_checks *checks, struct table *warnings);

#endif
