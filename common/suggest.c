#include "common/suggest.h"
#include "common/number.h"
#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST = 64 };

/* Edits that turn one word into the other; a swap of neighbours is one, and case is free. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST), cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] = min_u64(min_u64(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = min_u64(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[rows][columns];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    size_t distance = edit_distance(suggestion->word, candidate);
    if (distance > 1 + strlen(suggestion->word) / 3 || (suggestion->best && distance >= suggestion->distance))
        return;
    suggestion->best = candidate;
    suggestion->distance = distance;
}

const char *suggestion_hint(struct suggestion *suggestion)
{
    suggestion->hint[0] = '\0';
    if (suggestion->best)
        snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean '%s'?", suggestion->best);
    return suggestion->hint;
}
