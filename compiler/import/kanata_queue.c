#include "compiler/import/kanata_queue.h"
#include "common/alloc.h"
#include "common/number.h"
#include "compiler/import/labels.h"
#include "compiler/mfir/details.h"
#include <stdlib.h>
#include <string.h>

/* An instruction stays for LINGER more after it ends, since its label may come later. A group is those that begin in
 * one cycle. */
enum { LINGER = 1 << 12, GROUP = 64, BUCKET_BITS = 16 };

void kanata_queue_init(struct kanata_queue *queue, struct importer *importer)
{
    *queue = (struct kanata_queue){importer, .buckets = xcalloc((size_t)1 << BUCKET_BITS, sizeof *queue->buckets),
                                   .last_seq = -1, .missed_fetch = {MFIR_NULL, MFIR_NULL}};
}

static struct kanata_entry *entry_at(const struct kanata_queue *queue, size_t position)
{
    return &queue->ring[(position - 1) % KANATA_QUEUE];
}

void kanata_queue_release(struct kanata_queue *queue)
{
    for (size_t i = 0; i < min_u64(queue->begun, KANATA_QUEUE); i++)
        free(queue->ring[i].arrows);
    free(queue->ring);
    free(queue->buckets);
}

static size_t *bucket_of(const struct kanata_queue *queue, int64_t id)
{
    return &queue->buckets[(uint64_t)id * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

struct kanata_entry *kanata_queue_find(const struct kanata_queue *queue, int64_t id)
{
    for (size_t at = *bucket_of(queue, id); at && queue->begun - at < KANATA_QUEUE;
         at = entry_at(queue, at)->same_bucket)
        if (entry_at(queue, at)->id == id)
            return entry_at(queue, at);
    return NULL;
}

static void read_label(struct kanata_queue *queue, struct kanata_entry *entry)
{
    int64_t *values = entry->instruction.values;
    char *remark = entry->detailed ? strstr(entry->label, DETAILS_REMARK) : NULL;
    if (remark)
        *remark = '\0';
    struct label label = label_read(entry->label);
    if (label.pc != MFIR_NULL)
        values[INSN_PC] = label.pc;
    struct operands *operands = &entry->instruction.operands;
    *operands = importer_read_text(queue->importer, values[INSN_PC], label.disassembly, !entry->detailed);
    if (queue->has_arrows)
        memset(operands->sources, 0, sizeof operands->sources);
}

/* Our fetch is when the bytes arrive, and a load issues once. Those that are fetched together share a miss. */
static void apply_misses(struct kanata_queue *queue, struct kanata_entry *entry)
{
    int64_t *values = entry->instruction.values, start = values[INSN_FETCH], end = entry->left_fetch - 1;
    for (int stage = INSN_DECODE; stage <= INSN_COMMIT; stage++)
        end = values[stage] == MFIR_NULL ? end : min_i64(end, values[stage]);
    if (entry->code_miss && end > start) {
        values[INSN_FETCH] = queue->missed_fetch.end = end;
        values[INSN_FETCH_WAIT] = end - start;
        queue->missed_fetch.start = start;
    } else if (start == queue->missed_fetch.start && end > start) {
        values[INSN_FETCH] = min_i64(end, queue->missed_fetch.end);
    }
    if (entry->missed_issue != MFIR_NULL && entry->missed_issue >= values[INSN_READY] &&
        entry->missed_issue >= values[INSN_DISPATCH] && unit_loads(entry->instruction.operands.unit))
        values[INSN_ISSUE] = entry->missed_issue;
    if (!logged_retired(&entry->instruction))
        values[INSN_DATA_ADDRESS] = MFIR_NULL;
}

static void add_producers(struct kanata_queue *queue, struct kanata_entry *entry)
{
    int64_t *values = entry->instruction.values;
    for (const struct kanata_arrow *arrow = entry->arrows; arrow && arrow < entry->arrows + entry->arrow_count;
         arrow++) {
        const struct kanata_entry *producer = kanata_queue_find(queue, arrow->producer_id);
        int64_t seq = producer            ? producer->instruction.values[INSN_SEQ]
                      : queue->renumbered ? MFIR_NULL
                                          : arrow->producer_id;
        if (seq == MFIR_NULL || seq >= values[INSN_SEQ])
            queue->lost_arrows++;
        else
            logged_add_producer(values, seq, arrow->cycle, queue->importer->writer);
    }
}

/* An instruction's seq is its id, as long as those rise. */
static bool pass(struct kanata_queue *queue, struct kanata_entry *entry, struct error *err)
{
    int64_t *values = entry->instruction.values;
    if (entry->other_thread)
        return true;
    bool fits = entry->id > queue->last_seq && entry->id <= IMPORT_LIMIT_SEQ / 2;
    queue->last_seq = fits ? entry->id : queue->last_seq + 1;
    queue->renumbered += !fits;
    if (!(entry->detailed & MFIR_COLUMN(INSN_SEQ)))
        values[INSN_SEQ] = queue->last_seq;
    if (!entry->ended) {
        queue->importer->incomplete++;
        return true;
    }
    entry->instruction.exact = entry->detailed;
    read_label(queue, entry);
    if (!entry->detailed) {
        if (values[INSN_FETCH] == MFIR_NULL)
            values[INSN_FETCH] = entry->begun;
        apply_misses(queue, entry);
        add_producers(queue, entry);
    }
    return importer_add(queue->importer, &entry->instruction, err);
}

static bool retires_before(const struct kanata_entry *a, const struct kanata_entry *b)
{
    int64_t first = a->instruction.values[INSN_COMMIT], second = b->instruction.values[INSN_COMMIT];
    if (first == MFIR_NULL || second == MFIR_NULL)
        return first != second ? second == MFIR_NULL : a->id < b->id;
    return first != second                ? first < second
           : a->retire_id != b->retire_id ? a->retire_id < b->retire_id
                                          : a->id < b->id;
}

/* Hardware prints the lanes of a group in any order. Where their ids do not rise, their retirement orders them. */
static bool pass_oldest_group(struct kanata_queue *queue, struct error *err)
{
    struct kanata_entry *group[GROUP] = {entry_at(queue, ++queue->passed)};
    size_t count = 1;
    bool rising = true;
    for (; count < GROUP && queue->passed < queue->begun; queue->passed++) {
        struct kanata_entry *next = entry_at(queue, queue->passed + 1);
        if (next->begun != group[0]->begun || !next->ended)
            break;
        rising &= next->id > group[count - 1]->id;
        group[count++] = next;
    }
    for (size_t i = 1; !rising && i < count; i++) {
        struct kanata_entry *entry = group[i];
        size_t at = i;
        for (; at && retires_before(entry, group[at - 1]); at--)
            group[at] = group[at - 1];
        group[at] = entry;
    }
    for (size_t i = 0; i < count; i++)
        if (!pass(queue, group[i], err))
            return false;
    return true;
}

struct kanata_entry *kanata_queue_begin(struct kanata_queue *queue, int64_t id, int64_t cycle, struct error *err)
{
    while (queue->begun - queue->passed == KANATA_QUEUE ||
           (queue->begun - queue->passed > LINGER + GROUP && entry_at(queue, queue->passed + 1)->ended))
        if (!pass_oldest_group(queue, err))
            return NULL;
    ARRAY_RESERVE(queue->ring, queue->capacity, queue->begun % KANATA_QUEUE + 1);
    struct kanata_entry *entry = entry_at(queue, ++queue->begun);
    if (queue->begun > KANATA_QUEUE)
        free(entry->arrows);
    size_t *bucket = bucket_of(queue, id);
    *entry = (struct kanata_entry){id,
                                   cycle,
                                   .missed_issue = MFIR_NULL,
                                   .left_fetch = MFIR_NULL,
                                   .position = queue->begun,
                                   .same_bucket = *bucket};
    *bucket = queue->begun;
    logged_clear(&entry->instruction);
    return entry;
}

bool kanata_queue_finish(struct kanata_queue *queue, struct error *err)
{
    while (queue->passed < queue->begun)
        if (!pass_oldest_group(queue, err))
            return false;
    if (queue->renumbered)
        importer_note(queue->importer, "the log's ids do not rise, so %" PRId64 " instructions have another seq",
                      queue->renumbered);
    if (queue->lost_arrows)
        importer_drop(queue->importer, "%" PRId64 " W commands name no older instruction, and are left out",
                      queue->lost_arrows);
    return true;
}
