/* Every look-up asks for the line after its own. */
#include "sim/memory/prefetcher.h"

static unsigned observe(void *state, uint64_t pc, uint64_t line, bool hit, uint64_t lines[PREFETCH_MAX_LINES])
{
    (void)state;
    (void)pc;
    (void)hit;
    lines[0] = line + 1;
    return 1;
}

const struct prefetcher_ops next_line_ops = {.name = "next-line", .observe = observe};
