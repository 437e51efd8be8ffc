#include "common/vocabulary.h"
#include "common/alloc.h"
#include "common/status.h"
#include <string.h>

#define VOCABULARY(name, WORDS)                                   \
    static const char *const name##_names[] = {WORDS(WORD_NAME)}; \
    const struct vocabulary name##_words = {name##_names, COUNT_OF(name##_names)}

VOCABULARY(unit, UNIT_WORDS);
VOCABULARY(control, CONTROL_WORDS);
VOCABULARY(destination, DESTINATION_WORDS);
VOCABULARY(squash, SQUASH_WORDS);
VOCABULARY(break, BREAK_WORDS);
VOCABULARY(bound, BOUND_WORDS);
VOCABULARY(level, LEVEL_WORDS);
VOCABULARY(access, ACCESS_WORDS);
VOCABULARY(row, ROW_WORDS);
VOCABULARY(stall, STALL_WORDS);
VOCABULARY(topdown, TOPDOWN_WORDS);
VOCABULARY(edge, EDGE_WORDS);
VOCABULARY(status, STATUS_WORDS);

const char *vocabulary_name(const struct vocabulary *vocabulary, int64_t word)
{
    return word >= 0 && (size_t)word < vocabulary->count ? vocabulary->names[word] : NULL;
}

int vocabulary_find(const struct vocabulary *vocabulary, const char *name)
{
    for (size_t i = 0; i < vocabulary->count; i++)
        if (strcmp(vocabulary->names[i], name) == 0)
            return (int)i;
    return -1;
}

enum topdown stall_topdown(enum stall stall)
{
    if (stall <= STALL_RECOVERY_UNKNOWN)
        return TOPDOWN_BAD_SPECULATION;
    return stall >= STALL_ICACHE && stall <= STALL_FRONTEND_UNKNOWN ? TOPDOWN_FRONTEND : TOPDOWN_BACKEND;
}

enum stall stall_of_recovery(enum squash_cause cause)
{
    return (enum stall)(STALL_RECOVERY_CONDITIONAL + (cause - SQUASH_CONDITIONAL));
}
