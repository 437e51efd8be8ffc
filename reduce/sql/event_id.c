#include "reduce/sql/event_id.h"
#include <assert.h>

/* The fixed relations from MFIR_ALLOCATIONS on have no events. */
enum { CODES_PER_RELATION = 20, FIRST_OWN_CODE = MFIR_ALLOCATIONS * CODES_PER_RELATION };
static_assert((int)INSN_SQUASH < CODES_PER_RELATION && (int)REQUESTS_END < CODES_PER_RELATION,
              "each cycle column has a code");

int64_t event_code(int relation, int column)
{
    return relation < MFIR_FIXED_RELATIONS ? relation * CODES_PER_RELATION + column
                                           : FIRST_OWN_CODE + relation - MFIR_FIXED_RELATIONS;
}

int64_t event_id(struct event event)
{
    return event.row == MFIR_NULL ? MFIR_NULL : event.row * EVENT_CODES + event_code(event.relation, event.column);
}

struct mfir_filter event_rows(int relation, int column, int64_t low, int64_t high)
{
    int64_t code = event_code(relation, column);
    return (struct mfir_filter){FILTER_ROWS, low <= code ? 0 : (low - code - 1) / EVENT_CODES + 1,
                                high < code ? -1 : (high - code) / EVENT_CODES};
}
