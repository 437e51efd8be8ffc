/* A load's data is back no later than its first consumer issues, and in time for its own commit. Either bound is tight
 * if nothing else held that event up. Only a tight bound moves the load's writeback, so a hit in the shadow of a miss
 * stays as the log has it. */
#include "compiler/import/lookahead.h"
#include "common/alloc.h"
#include "common/number.h"
#include <stdlib.h>

/* Rows stay in the ring for a while after their release, as producers. */
enum { RING = 1 << 14, AHEAD = RING - (1 << 12) };
/* gem5's distance from writeback to commit, for a log that shows no shorter one. The two bounds on a load's data count
 * as the same if they are this near, too. */
enum { COMMIT_CYCLES = 2 };

/* A position counts the rows from 1, and 0 is none. */
struct slot {
    struct logged_instruction instruction;
    size_t producers[OPERAND_SOURCES], first_consumer;
    bool logged_producers; /* they came from the log, and are not in `producers` */
};

struct lookahead {
    struct mfir_writer *writer;
    struct facts *facts;
    struct slot *ring;
    size_t capacity, added, released, last_retired;
    struct {
        size_t position;
        int64_t seq;
    } writers[OPERAND_REGISTERS];
    struct quickest quickest;
    int64_t released_commit;
};

struct lookahead *lookahead_create(struct mfir_writer *writer, struct facts *facts)
{
    struct lookahead *lookahead = xcalloc(1, sizeof *lookahead);
    lookahead->writer = writer;
    lookahead->facts = facts;
    lookahead->quickest = (struct quickest){INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX};
    return lookahead;
}

void lookahead_destroy(struct lookahead *lookahead)
{
    free(lookahead->ring);
    free(lookahead);
}

const struct quickest *lookahead_quickest(const struct lookahead *lookahead)
{
    return &lookahead->quickest;
}

/* Null for none, and for one that has left the ring. */
static struct slot *slot_at(const struct lookahead *lookahead, size_t position)
{
    return position && lookahead->added - position < RING ? &lookahead->ring[(position - 1) % RING] : NULL;
}

static bool is_early_load(const struct logged_instruction *instruction)
{
    return instruction->early_loads && unit_loads(instruction->operands.unit) &&
           instruction->values[INSN_ISSUE] != MFIR_NULL;
}

static void lower(int64_t *least, int64_t from, int64_t to)
{
    if (from != MFIR_NULL && to >= from)
        *least = min_i64(*least, to - from);
}

static void measure(struct lookahead *lookahead, const int64_t *values)
{
    struct quickest *quickest = &lookahead->quickest;
    lower(&quickest->front_end, values[INSN_FETCH], values[INSN_DISPATCH]);
    lower(&quickest->issue, values[INSN_DISPATCH], values[INSN_ISSUE]);
    lower(&quickest->commit, values[INSN_WRITEBACK], values[INSN_COMMIT]);
    const struct slot *before = slot_at(lookahead, lookahead->last_retired);
    if (!before || lookahead->last_retired + 1 == lookahead->added)
        return;
    /* The front end may redirect itself after a direct jump, whenever that issues. */
    enum squash_cause cause = control_squash_cause(before->instruction.operands.control);
    if (cause != SQUASH_UNKNOWN && cause != SQUASH_BTB && before->instruction.values[INSN_ISSUE] < values[INSN_FETCH])
        lower(&quickest->redirect, before->instruction.values[INSN_ISSUE], values[INSN_FETCH]);
}

static void add_consumer(struct lookahead *lookahead, struct slot *producer, int64_t issue)
{
    if (!producer || issue == MFIR_NULL || issue <= producer->instruction.values[INSN_ISSUE])
        return;
    const struct slot *first = slot_at(lookahead, producer->first_consumer);
    if (!first || issue < first->instruction.values[INSN_ISSUE])
        producer->first_consumer = lookahead->added;
}

static void link_registers(struct lookahead *lookahead, struct slot *slot)
{
    int64_t *values = slot->instruction.values;
    const struct operands *operands = &slot->instruction.operands;
    bool found = false;
    for (int i = 0; i < OPERAND_SOURCES && operands->sources[i]; i++) {
        slot->producers[i] = lookahead->writers[operands->sources[i]].position;
        if (!slot->producers[i])
            continue;
        found = true;
        logged_add_producer(values, lookahead->writers[operands->sources[i]].seq, values[INSN_COMMIT],
                            lookahead->writer);
        add_consumer(lookahead, slot_at(lookahead, slot->producers[i]), values[INSN_ISSUE]);
    }
    lookahead->facts->rows[FACT_PRODUCERS] += found;
    for (int i = 0; i < OPERAND_RESULTS && operands->results[i]; i++) {
        lookahead->writers[operands->results[i]].position = lookahead->added;
        lookahead->writers[operands->results[i]].seq = values[INSN_SEQ];
    }
}

void lookahead_add(struct lookahead *lookahead, const struct logged_instruction *instruction)
{
    ARRAY_RESERVE(lookahead->ring, lookahead->capacity, lookahead->added % RING + 1);
    struct slot *slot = &lookahead->ring[lookahead->added++ % RING];
    *slot = (struct slot){.instruction = *instruction,
                          .logged_producers = instruction->values[INSN_PRODUCER1] != MFIR_NULL};
    if (!logged_retired(instruction) || instruction->exact)
        return;
    measure(lookahead, instruction->values);
    link_registers(lookahead, slot);
    lookahead->last_retired = lookahead->added;
}

/* As far as is known yet: a load that has not been released may turn out later. */
static int64_t ready_cycle(const struct lookahead *lookahead, const struct slot *slot)
{
    int64_t ready = slot->instruction.values[INSN_DISPATCH];
    if (ready == MFIR_NULL || slot->logged_producers || lookahead->quickest.issue == INT64_MAX)
        return MFIR_NULL;
    ready += lookahead->quickest.issue;
    for (int i = 0; i < OPERAND_SOURCES; i++) {
        const struct slot *producer = slot_at(lookahead, slot->producers[i]);
        if (producer)
            ready = max_i64(ready, producer->instruction.values[INSN_WRITEBACK]);
    }
    return ready;
}

static int64_t latest_by_commit(const struct lookahead *lookahead, const struct slot *load)
{
    return load->instruction.values[INSN_COMMIT] - min_i64(lookahead->quickest.commit, COMMIT_CYCLES);
}

/* Of several loads that a consumer may have waited for, the log does not say which. The last to issue is taken. */
static bool has_later_load(const struct lookahead *lookahead, const struct slot *load, const struct slot *consumer)
{
    int64_t issue = consumer->instruction.values[INSN_ISSUE];
    for (int i = 0; i < OPERAND_SOURCES; i++) {
        const struct slot *other = slot_at(lookahead, consumer->producers[i]);
        if (other && consumer->producers[i] > lookahead->released && is_early_load(&other->instruction) &&
            other->first_consumer == load->first_consumer && latest_by_commit(lookahead, other) >= issue &&
            other->instruction.values[INSN_ISSUE] >= load->instruction.values[INSN_ISSUE])
            return true;
    }
    return false;
}

static void date_data(struct lookahead *lookahead, struct slot *load)
{
    int64_t *values = load->instruction.values;
    const struct slot *consumer = slot_at(lookahead, load->first_consumer);
    int64_t by_commit = latest_by_commit(lookahead, load);
    int64_t by_use = consumer ? consumer->instruction.values[INSN_ISSUE] : by_commit;
    bool held_commit = values[INSN_COMMIT] > lookahead->released_commit + 1 && by_commit <= by_use + COMMIT_CYCLES;
    bool held_consumer = consumer && by_use > ready_cycle(lookahead, consumer) && by_use <= by_commit + COMMIT_CYCLES &&
                         !has_later_load(lookahead, load, consumer);
    int64_t data = min_i64(by_commit, by_use);
    if ((held_commit || held_consumer) && data > max_i64(values[INSN_ISSUE], values[INSN_WRITEBACK])) {
        values[INSN_WRITEBACK] = data;
        lookahead->facts->rows[FACT_LOAD_DATA]++;
    }
}

struct released lookahead_release(struct lookahead *lookahead, bool at_end)
{
    if (lookahead->added - lookahead->released <= (at_end ? 0 : AHEAD))
        return (struct released){0};
    struct slot *slot = &lookahead->ring[lookahead->released++ % RING];
    if (logged_retired(&slot->instruction)) {
        if (is_early_load(&slot->instruction))
            date_data(lookahead, slot);
        lookahead->released_commit = slot->instruction.values[INSN_COMMIT];
    }
    return (struct released){&slot->instruction, ready_cycle(lookahead, slot)};
}
