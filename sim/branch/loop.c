#include "sim/branch/loop.h"
#include "common/number.h"

enum { MIN_TRIPS = 3, MAX_TRIPS = 16383, CONFIDENT = 3, MAX_CONFIDENCE = 15, NEW_AGE = 7, MAX_AGE = 15 };

static int find_way(const struct loop_predictor *loops, const struct loop_record *record)
{
    int found = -1;
    for (int way = 0; way < LOOP_WAYS; way++)
        found = loops->tags[record->set][way] == record->tag ? way : found;
    return found;
}

bool loop_predict(const struct loop_predictor *loops, struct loop_record *record, uint64_t pc_hash)
{
    *record = (struct loop_record){.set = (uint8_t)branch_hash_below(pc_hash, LOOP_SETS),
                                   .tag = (uint16_t)(pc_hash >> 40) | 1};
    record->way = (int8_t)find_way(loops, record);
    if (record->way < 0)
        return false;
    const struct loop_entry *entry = &loops->entries[record->set][record->way];
    record->fetched = entry->fetched;
    record->taken = entry->body_taken != (entry->fetched == entry->trips);
    /* A short loop can repeat its count by chance, so it must do so more often. */
    record->confident = entry->confidence == MAX_CONFIDENCE ||
                        (entry->confidence >= CONFIDENT && entry->confidence * entry->trips > 128);
    return record->confident && loops->trust >= 0;
}

void loop_speculate(struct loop_predictor *loops, const struct loop_record *record, bool taken)
{
    if (record->way < 0 || loops->tags[record->set][record->way] != record->tag)
        return;
    struct loop_entry *entry = &loops->entries[record->set][record->way];
    entry->fetched = taken == entry->body_taken ? (uint16_t)(record->fetched + 1) : 0;
}

void loop_undo(struct loop_predictor *loops, const struct loop_record *record)
{
    if (record->way >= 0 && loops->tags[record->set][record->way] == record->tag)
        loops->entries[record->set][record->way].fetched = record->fetched;
}

/* A misprediction is taken to be a loop's exit. */
static void allocate(struct loop_predictor *loops, const struct loop_record *record, bool taken)
{
    uint64_t way = random_next(&loops->random) % LOOP_WAYS;
    struct loop_entry *entry = &loops->entries[record->set][way];
    if (entry->age) {
        entry->age--;
        return;
    }
    loops->tags[record->set][way] = record->tag;
    *entry = (struct loop_entry){.age = NEW_AGE, .body_taken = !taken};
}

/* False once the branch has shown that it is not such a loop. */
static bool count_trip(struct loop_entry *entry, bool taken)
{
    if (taken == entry->body_taken)
        return ++entry->retired <= MAX_TRIPS;
    if (entry->retired < MIN_TRIPS || (entry->trips && entry->retired != entry->trips))
        return false;
    if (entry->trips && entry->confidence < MAX_CONFIDENCE)
        entry->confidence++;
    entry->trips = entry->retired;
    entry->retired = 0;
    return true;
}

void loop_train(struct loop_predictor *loops, const struct loop_record *record, bool taken, bool tage_taken)
{
    bool decisive = record->confident && record->taken != tage_taken;
    if (decisive)
        loops->trust = counter_step(loops->trust, record->taken == taken, 7);
    int way = find_way(loops, record);
    if (way < 0) {
        if (tage_taken != taken)
            allocate(loops, record, taken);
        return;
    }
    struct loop_entry *entry = &loops->entries[record->set][way];
    if (decisive && entry->age < MAX_AGE)
        entry->age++;
    if (!count_trip(entry, taken) || (record->confident && record->taken != taken)) {
        loops->tags[record->set][way] = 0;
        entry->age = 0;
    }
}
