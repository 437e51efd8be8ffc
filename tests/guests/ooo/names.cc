// Functions whose C++ names differ from their symbols. Each has one branch that is taken at random.
#include "../cases/case.h"

static inline __attribute__((always_inline)) uint64_t toss(uint64_t state)
{
    for (int i = 0; i < 500; i++)
        if (next_random(&state) >> 40 & 1)
            __asm__ volatile("nop");
    return state;
}

namespace game
{
KERNEL uint64_t plain(uint64_t state, int)
{
    return toss(state);
}

KERNEL uint64_t overloaded(uint64_t state)
{
    return toss(state);
}

KERNEL uint64_t overloaded(uint64_t state, int)
{
    return toss(state);
}

template <int Salt> KERNEL uint64_t generic(uint64_t state)
{
    return toss(state + Salt);
}
} // namespace game

int main()
{
    roi_begin();
    uint64_t state = game::plain(88172645463325252, 0);
    state = game::overloaded(game::overloaded(state), 0);
    return finish(game::generic<1>(state));
}
