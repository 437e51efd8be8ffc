/* The instructions of a Kanata log that have begun and have not been handed on. They leave in the order in which they
 * began, and their ids need only be unique. */
#ifndef COMPILER_IMPORT_KANATA_QUEUE_H
#define COMPILER_IMPORT_KANATA_QUEUE_H

#include "compiler/import/importer.h"

/* An instruction that has not ended after this many more have begun is given up. */
enum { KANATA_QUEUE = 1 << 16 };

struct kanata_arrow {
    int64_t producer_id, cycle;
};

struct kanata_entry {
    int64_t id, begun, retire_id;
    struct logged_instruction instruction;
    uint64_t detailed; /* columns that one of our own labels has set */
    uint8_t ranks[INSN_COMMIT + 1];
    bool ended, other_thread;
    char label[IMPORT_TEXT_BYTES + 24];
    struct kanata_arrow *arrows;
    size_t arrow_count, arrow_capacity;

    /* Where a tooltip names a miss, the time in fetch, or since the attempt to issue that missed, is a wait for it. */
    bool code_miss;
    int64_t missed_issue, left_fetch;
    char fetch_lane[8];

    size_t position, same_bucket; /* the queue's own; positions count from 1 */
};

struct kanata_queue {
    struct importer *importer;
    struct kanata_entry *ring;
    size_t *buckets; /* by an id's hash, the last position */
    size_t passed, begun, capacity;
    bool has_arrows;
    int64_t last_seq, renumbered, lost_arrows;
    struct {
        int64_t start, end;
    } missed_fetch; /* the last one */
};

void kanata_queue_init(struct kanata_queue *queue, struct importer *importer);
void kanata_queue_release(struct kanata_queue *queue);
/* Null for an id that has not begun, or did so over KANATA_QUEUE instructions ago. */
struct kanata_entry *kanata_queue_find(const struct kanata_queue *queue, int64_t id);
static inline bool kanata_queue_holds(const struct kanata_queue *queue, const struct kanata_entry *entry)
{
    return entry->position > queue->passed;
}
/* Hands on the oldest instructions to make room. Null after an error. */
struct kanata_entry *kanata_queue_begin(struct kanata_queue *queue, int64_t id, int64_t cycle, struct error *err);
bool kanata_queue_finish(struct kanata_queue *queue, struct error *err);

#endif
