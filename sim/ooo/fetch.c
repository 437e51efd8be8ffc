/* Fetch takes up to a width of uops a cycle from the oldest block. L1I hits are pipelined: their latency shows only
 * after a redirect. */
#include "sim/ooo/stages.h"

void fetch_redirect(struct core *core, uint64_t pc, uint64_t request_cycle, enum bound bound, uint64_t source)
{
    struct frontend *front = &core->frontend;
    front->pc = pc;
    front->predict_cycle = request_cycle;
    front->fetch_cycle = request_cycle + core->machine.l1i.latency;
    front->block_head = front->block_tail;
    front->line = front->prefetched_line = NEVER;
    front->miss_token++;
    front->bound = (uint8_t)bound;
    front->source = source;
    front->wait = 0;
}

void fetch_line_arrived(struct core *core, uint32_t token)
{
    struct frontend *front = &core->frontend;
    if (token != front->miss_token)
        return;
    front->fetch_cycle = core->cycle;
    front->wait = (uint32_t)(core->cycle - front->miss_cycle);
}

void fetch_branch_resolved(struct core *core, struct uop *branch)
{
    struct frontend *front = &core->frontend;
    branch->throttling = false;
    if (front->unresolved-- == core->machine.fetch.throttle && front->bound == BOUND_THROTTLE)
        front->source = branch->seq;
}

static bool line_is_present(struct core *core, uint64_t pc)
{
    struct frontend *front = &core->frontend;
    if (pc / LINE_BYTES == front->line)
        return true;
    front->line = pc / LINE_BYTES;
    struct access access = {.address = pc, .pc = pc, .seq = MT_NULL, .token = front->miss_token, .kind = ACCESS_FETCH};
    if (hierarchy_access(core->memory, &access, core->cycle))
        return true;
    front->miss_cycle = core->cycle;
    front->fetch_cycle = NEVER;
    if (front->bound == BOUND_WIDTH)
        front->bound = BOUND_ICACHE;
    return false;
}

static bool has_room(struct core *core)
{
    struct frontend *front = &core->frontend;
    if (core->fetched - core->dispatched == front->capacity) {
        front->bound = BOUND_FETCH_QUEUE;
        front->source = uop_at(core, core->dispatched)->seq;
        return false;
    }
    if (front->unresolved && front->unresolved >= core->machine.fetch.throttle) {
        front->bound = BOUND_THROTTLE;
        return false;
    }
    return true;
}

static void fetch_uop(struct core *core)
{
    struct frontend *front = &core->frontend;
    struct uop *uop = uop_at(core, core->fetched++);
    uop->seq = core->next_seq++;
    uop->fetch = core->cycle;
    uop->fetch_bound = front->bound;
    uop->fetch_source = front->source;
    uop->fetch_wait = front->wait;
    front->unresolved += uop->throttling;
    front->bound = BOUND_ORDER;
    front->source = MT_NULL;
    front->wait = 0;
}

bool fetch_step(struct core *core)
{
    struct frontend *front = &core->frontend;
    if (core->cycle < front->fetch_cycle || front->block_head == front->block_tail || !has_room(core))
        return false;
    if (!line_is_present(core, uop_at(core, core->fetched)->pc))
        return true;
    struct fetch_block block = front->blocks[front->block_head & front->block_mask];
    uint64_t end = min_u64(block.end, core->fetched + core->width);
    do
        fetch_uop(core);
    while (core->fetched < end && has_room(core));
    if (core->fetched == end)
        front->bound = BOUND_WIDTH;
    if (core->fetched < block.end)
        return true;
    front->block_head++;
    if (block.btb_redirect)
        fetch_redirect(core, front->pc, core->cycle + FETCH_TO_BTB_REDIRECT, BOUND_BTB, MT_NULL);
    else if (unit_serializes(uop_at(core, block.end - 1)->insn.unit))
        front->bound = BOUND_SERIALIZE;
    return true;
}
