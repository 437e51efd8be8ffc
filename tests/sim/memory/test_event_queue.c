#include "common/number.h"
#include "sim/memory/event_queue.h"
#include "sim/memory/pool.h"
#include "tests/support/check.h"

TEST(events_leave_by_cycle_and_then_in_the_order_in_which_they_came)
{
    enum { EVENTS = 2000 };
    uint64_t cycles[EVENTS], seed = 1; /* the model: a list that is searched; UINT64_MAX marks what has left */
    struct event_queue queue = {0};
    for (int added = 0, left = 0; left < EVENTS;) {
        if (added < EVENTS && (added == left || random_next(&seed) % 5 < 3)) {
            cycles[added] = random_next(&seed) % 40;
            event_queue_schedule(&queue, cycles[added], added, &cycles[added]);
            added++;
            continue;
        }
        int first = 0;
        for (int i = 1; i < added; i++)
            first = cycles[i] < cycles[first] ? i : first;
        CHECK_EQUAL(event_queue_next_cycle(&queue), cycles[first]);
        struct memory_event event = event_queue_pop(&queue);
        REQUIRE(event.action == first && event.cycle == cycles[first] && event.subject == &cycles[first]);
        cycles[first] = UINT64_MAX;
        left++;
    }
    CHECK_EQUAL(event_queue_next_cycle(&queue), UINT64_MAX);
    event_queue_free(&queue);
}

TEST(a_pool_allocates_only_when_nothing_has_been_released)
{
    struct object_pool pool = {.object_bytes = 24};
    void *first = pool_allocate(&pool), *second = pool_allocate(&pool);
    CU_ASSERT(first != second);
    pool_release(&pool, first);
    CU_ASSERT(pool_allocate(&pool) == first);
    CHECK_EQUAL(pool.count, 2);
    pool_free(&pool);
}
