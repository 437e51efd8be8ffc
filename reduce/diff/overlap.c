#include "reduce/diff/overlap.h"
#include "common/json.h"
#include "common/number.h"
#include <string.h>

/* Two programs that are linked alike have a few addresses in common by chance. */
enum { LEAST_SHARED_PERCENT = 20 };

/* An object with the instructions of each function. */
static json_t *count_by_function(const struct side *side, int64_t *total)
{
    json_t *counts = json_object();
    for (size_t i = 0; i < side->sites->count; i++) {
        const char *function = side_function_at(side, *tally_key(side->sites, i));
        int64_t count = tally_values(side->sites, i)[SITE_INSTRUCTIONS];
        function = function ? function : "";
        json_object_set_new_nocheck(counts, function, json_integer(json_get_integer(counts, function, 0) + count));
        *total += count;
    }
    return counts;
}

struct overlap overlap_measure(const struct side sides[2])
{
    int64_t totals[2] = {0}, by_address = 0, by_function = 0;
    json_t *first = count_by_function(&sides[0], &totals[0]), *second = count_by_function(&sides[1], &totals[1]),
           *count;
    const char *name;
    json_object_foreach(first, name, count)
        by_function += min_i64(json_integer_value(count), json_get_integer(second, name, 0));
    json_decref(first);
    json_decref(second);
    bool names_agree = true;
    for (size_t i = 0; i < sides[0].sites->count; i++) {
        int64_t pc = *tally_key(sides[0].sites, i);
        const char *one = side_function_at(&sides[0], pc), *other = side_function_at(&sides[1], pc);
        names_agree &= !one || !other || !strcmp(one, other);
        by_address += min_i64(side_instructions_at(&sides[0], pc), side_instructions_at(&sides[1], pc));
    }
    int64_t shorter = min_i64(totals[0], totals[1]);
    bool same = names_agree && 100 * by_address >= LEAST_SHARED_PERCENT * shorter;
    bool named = json_array_size(sides[0].functions) && json_array_size(sides[1].functions);
    return (struct overlap){same, shorter ? (double)(named && !same ? by_function : by_address) / (double)shorter : 1};
}
