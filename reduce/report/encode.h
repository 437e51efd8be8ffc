/* Tables in the compact form that assets/data.js reads. */
#ifndef REDUCE_REPORT_ENCODE_H
#define REDUCE_REPORT_ENCODE_H

#include "reduce/table.h"

#define ENCODE_STYLE (JSON_COMPACT | JSON_REAL_PRECISION(10))

/* {columns, words, rows, notes, total} for the first `rows` rows. A column is [name, type], and a row is an array in
 * which text is an index into `words`. */
json_t *encode_table(const struct table *table, size_t rows);
/* An object from each column's name to its meaning. */
json_t *encode_meanings(const struct table_column *columns, size_t count);
/* The value's text, with real numbers to six digits, deflated and in base 64, as a JSON string. */
json_t *encode_packed(const json_t *value);
/* The same, with the digits of ENCODE_STYLE. */
json_t *encode_packed_precisely(const json_t *value);

#endif
