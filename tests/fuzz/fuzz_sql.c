/* The text of a query: its tokens, and what each of its strings is compared with. */
#include "common/alloc.h"
#include "reduce/sql/operand.h"
#include "tests/fuzz/fuzz.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    char *sql = memcpy(xcalloc(bytes + 1, 1), data, bytes);
    struct tokens tokens = tokens_split(sql);
    for (size_t i = 0; i < tokens.count; i++) {
        const struct token *token = &tokens.at[i];
        assert(token->bytes && token->offset + token->bytes <= bytes && token->opener < (ptrdiff_t)i);
        if (token->kind != TOKEN_STRING)
            continue;
        struct operand operand = operand_of_string(&tokens, (ptrdiff_t)i);
        assert((operand.kind == OPERAND_COLUMN) == (operand.column != NULL));
    }
    tokens_release(&tokens);
    free(sql);
    return 0;
}
