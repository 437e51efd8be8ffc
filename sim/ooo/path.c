#include "sim/ooo/path.h"
#include "common/alloc.h"
#include "common/number.h"
#include <stdlib.h>

void path_init(struct path *path, const struct simulation *simulation, uint64_t position, uint64_t in_flight)
{
    uint64_t size = next_power_of_two(in_flight + PATH_READ_AHEAD + CRACK_LIMIT_MICRO_OPS);
    *path = (struct path){.source = simulation->source,
                          .ops = xcalloc(size, sizeof *path->ops),
                          .mask = size - 1,
                          .end = position,
                          .window = simulation->window,
                          .budget = simulation->budget.instructions};
}

void path_release(struct path *path)
{
    free(path->ops);
}

/* Beyond the end of the run no rounds are joined. So the core reads no more instructions there than it holds micro-ops,
 * and a recording that was cut has them all. */
static uint64_t most_rounds(const struct path *path)
{
    const struct window *window = &path->window;
    bool is_over = window->filled || window->attempts == window->plan.instructions || !path->budget;
    return is_over ? 1 : min_u64(window_room(window), path->budget);
}

bool path_extend(struct path *path)
{
    struct source_instruction next;
    if (path->ended || !path->source->ops->next_instruction(path->source, most_rounds(path), &next)) {
        path->ended = true;
        return false;
    }
    const struct source_code *code = next.code;
    window_attempt_rounds(&path->window, code->pc, next.rounds, 0);
    path->budget -= min_u64(path->budget, next.rounds);
    for (uint8_t i = 0; i < code->micro_op_count; i++) {
        unsigned access = code->micro_ops[i].access;
        uint64_t address = access == MICRO_OP_NO_ACCESS ? SOURCE_NO_ADDRESS : next.addresses[access];
        path->ops[path->end++ & path->mask] = (struct path_op){code, address, next.next_pc, i, next.rounds};
    }
    return true;
}
