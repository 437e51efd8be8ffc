/* What a string in a statement is compared with, as far as the tokens around it tell. */
#ifndef REDUCE_SQL_OPERAND_H
#define REDUCE_SQL_OPERAND_H

#include "reduce/sql/tokens.h"

enum operand_kind {
    OPERAND_UNKNOWN,
    OPERAND_COLUMN,
    OPERAND_CALL, /* the result of a function; or the string is an argument of one */
    OPERAND_TEXT, /* it is plainly used as text: joined to more, collated, or compared with printf's result */
};

enum operand_test { TEST_EQUAL, TEST_ORDER, TEST_PATTERN };

/* The names belong to the tokens. */
struct operand {
    enum operand_kind kind;
    enum operand_test test;
    const char *qualifier, *column; /* the qualifier may be null */
};

/* Where the statement gives the operand a name with AS, this is what that name stands for. */
struct operand operand_of_string(const struct tokens *tokens, ptrdiff_t place);

#endif
