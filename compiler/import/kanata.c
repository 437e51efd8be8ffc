/* Kanata: a line for each change to an instruction in flight, in the order of time. */
#include "common/alloc.h"
#include "common/json.h"
#include "compiler/import/importer.h"
#include "compiler/import/stages.h"
#include "compiler/mfir/details.h"
#include <stdlib.h>
#include <string.h>

/* An instruction stays in the queue for LINGER more after it ends, since its label may come later. One that has not
 * ended when the queue is full is given up. */
enum { QUEUE = 1 << 16, LINGER = 1 << 12 };

struct entry {
    int64_t id, begun;
    struct logged_instruction instruction;
    uint64_t detailed; /* columns that one of our own labels has set */
    uint8_t ranks[INSN_COMMIT + 1];
    bool ended, other_thread;
    char label[IMPORT_TEXT_BYTES + 24];
};

struct kanata_reader {
    struct importer *importer;
    struct stage_map stages;
    struct entry *queue; /* a ring, by id */
    size_t head, tail, capacity;
    int64_t cycle, shift, thread, last_id, other_threads;
    bool has_header, has_dependences;
};

static bool recognise(const char *line)
{
    return !strncmp(line + strspn(line, " "), "Kanata", 6);
}

static void destroy(void *state)
{
    struct kanata_reader *reader = state;
    free(reader->queue);
    free(reader);
}

static void *create(struct importer *importer, struct error *err)
{
    struct kanata_reader *reader = xcalloc(1, sizeof *reader);
    reader->importer = importer;
    reader->thread = importer->options->thread;
    reader->last_id = -1;
    if (importer->options->period_ticks)
        error_format(err, ERROR_INPUT, 0, "--period is for O3PipeView logs; Kanata counts cycles");
    else if (stage_map_init(&reader->stages, importer->options->stages, err))
        return reader;
    destroy(reader);
    return NULL;
}

static struct entry *find_entry(const struct kanata_reader *reader, int64_t id)
{
    for (size_t low = reader->head, high = reader->tail; low < high;) {
        size_t middle = low + (high - low) / 2;
        struct entry *entry = &reader->queue[middle % QUEUE];
        if (entry->id == id)
            return entry;
        if (entry->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

/* By custom a label is an address, then the disassembly. A mnemonic such as `add` is hexadecimal too, but no address.
 */
static void read_label(struct kanata_reader *reader, struct entry *entry)
{
    char *text = entry->label + strspn(entry->label, " "), *end;
    int64_t pc = (int64_t)strtoull(text, &end, 16);
    if (end > text && (*end == ':' || ((*end == ' ' || !*end) && strcspn(text, "0123456789") < (size_t)(end - text)))) {
        entry->instruction.values[INSN_PC] = pc;
        text = end + (*end == ':');
    }
    char *remark = entry->detailed ? strstr(text, DETAILS_REMARK) : NULL;
    if (remark)
        *remark = '\0';
    struct operands *operands = &entry->instruction.operands;
    *operands = importer_read_text(reader->importer, entry->instruction.values[INSN_PC], text);
    if (reader->has_dependences)
        memset(operands->sources, 0, sizeof operands->sources);
}

static bool pass_oldest(struct kanata_reader *reader, struct error *err)
{
    struct entry *entry = &reader->queue[reader->head++ % QUEUE];
    if (entry->other_thread || !entry->ended) {
        reader->importer->incomplete += !entry->other_thread;
        return true;
    }
    if (entry->instruction.values[INSN_FETCH] == MFIR_NULL && !entry->detailed)
        entry->instruction.values[INSN_FETCH] = entry->begun;
    entry->instruction.exact = entry->detailed;
    read_label(reader, entry);
    return importer_add(reader->importer, &entry->instruction, err);
}

static bool begin_instruction(struct kanata_reader *reader, int64_t id, char *text, struct error *err)
{
    int64_t simulator_id, thread;
    if (!importer_field(&text, '\t', 10, &simulator_id) || !importer_field(&text, '\t', 10, &thread))
        return error_set(err, "expected I, an id, the simulator's id and a thread");
    if (id <= reader->last_id || id > IMPORT_LIMIT_SEQ)
        return error_set(err, "instruction %" PRId64 " begins after %" PRId64 "; ids must rise, and stay below 2^48",
                         id, reader->last_id);
    /* MFIR has no negative cycles. */
    if (reader->last_id < 0 && reader->cycle < 0)
        reader->shift = -reader->cycle;
    reader->last_id = id;
    while (reader->tail - reader->head == QUEUE ||
           (reader->tail - reader->head > LINGER && reader->queue[reader->head % QUEUE].ended))
        if (!pass_oldest(reader, err))
            return false;
    if (reader->thread < 0)
        reader->thread = thread;
    ARRAY_RESERVE(reader->queue, reader->capacity, reader->tail % QUEUE + 1);
    struct entry *entry = &reader->queue[reader->tail++ % QUEUE];
    *entry = (struct entry){id, reader->cycle + reader->shift, .other_thread = thread != reader->thread};
    reader->other_threads += entry->other_thread;
    mfir_row_clear(entry->instruction.values, INSN_COLUMNS);
    entry->instruction.values[INSN_SEQ] = id;
    return true;
}

static bool read_run_facts(struct kanata_reader *reader, const char *text, struct error *err)
{
    static const char *const keys[] = {"width",    "min_issue_cycles", "min_commit_cycles", "dropped",
                                       "inferred", "wrong_path",       "micro_ops",         "wrong_path_inferred"};
    json_t *facts = json_parse_text(text, strlen(text), "the label", err);
    for (size_t i = 0; facts && i < COUNT_OF(keys); i++) {
        json_t *value = json_object_get(facts, keys[i]);
        if (json_is_boolean(value) || (json_is_integer(value) && (uint64_t)json_integer_value(value) <= INT32_MAX))
            json_object_set(reader->importer->description, keys[i], value);
    }
    bool ok = facts;
    json_decref(facts);
    return ok;
}

static bool add_label(struct kanata_reader *reader, struct entry *entry, char *text, struct error *err)
{
    int64_t type;
    if (!importer_field(&text, '\t', 10, &type))
        return error_set(err, "expected L, an id, a type and text");
    size_t length = strlen(entry->label);
    if (!type)
        snprintf(entry->label + length, sizeof entry->label - length, "%s", text);
    else if (!strncmp(text, DETAILS_RUN_MARK, strlen(DETAILS_RUN_MARK)))
        return read_run_facts(reader, text + strlen(DETAILS_RUN_MARK), err);
    else if (!strncmp(text, DETAILS_MARK, strlen(DETAILS_MARK)))
        return details_read(text + strlen(DETAILS_MARK), entry->instruction.values, &entry->detailed, err);
    return true;
}

static void set_cycle(const struct kanata_reader *reader, struct entry *entry, int column)
{
    if (!(entry->detailed & MFIR_COLUMN(column)))
        entry->instruction.values[column] = reader->cycle + reader->shift;
}

/* A stall starts a front-end stage again, and the first start counts. A replay starts the later stages afresh. */
static bool start_stage(struct kanata_reader *reader, struct entry *entry, char *text, struct error *err)
{
    char *rest;
    const char *lane = strtok_r(text, "\t ", &rest), *name = lane ? strtok_r(NULL, "\t ", &rest) : NULL;
    if (!name)
        return error_set(err, "expected S, an id, a lane and a stage");
    const struct stage_name *stage = stage_map_find(&reader->stages, name);
    if (!stage)
        return error_set(err, "the log has more than %d names of stages", STAGE_NAME_LIMIT);
    int column = stage->column;
    if (column < 0 || entry->ended || stage->rank < entry->ranks[column] + (column <= INSN_DISPATCH))
        return true;
    entry->ranks[column] = (uint8_t)stage->rank;
    set_cycle(reader, entry, column);
    for (int later = column + 1; column > INSN_DISPATCH && later <= INSN_COMMIT; later++) {
        if (entry->ranks[later] && entry->instruction.values[later] < entry->instruction.values[column]) {
            entry->ranks[later] = 0;
            entry->instruction.values[later] = MFIR_NULL;
        }
    }
    return true;
}

static bool end_instruction(struct kanata_reader *reader, struct entry *entry, char *text, struct error *err)
{
    int64_t retire_id, flushed;
    if (!importer_field(&text, '\t', 10, &retire_id) || !importer_field(&text, '\t', 10, &flushed) ||
        (uint64_t)flushed > 1)
        return error_set(err, "expected R, an id, a retirement's id, and 0 or 1");
    if (entry->ended)
        return true;
    entry->ended = true;
    if (flushed)
        entry->instruction.values[INSN_COMMIT] = MFIR_NULL;
    if (flushed || !entry->ranks[INSN_COMMIT])
        set_cycle(reader, entry, flushed ? INSN_SQUASH : INSN_COMMIT);
    return true;
}

static bool add_dependence(struct kanata_reader *reader, struct entry *entry, char *text, struct error *err)
{
    int64_t producer, *values = entry->instruction.values;
    if (!importer_field(&text, '\t', 10, &producer) || producer < 0)
        return error_set(err, "expected W, a consumer, a producer and a type");
    if (entry->detailed || entry->other_thread || producer >= entry->id)
        return true;
    reader->has_dependences = true;
    for (int column = INSN_PRODUCER1; column <= INSN_PRODUCER4; column++) {
        if (values[column] == MFIR_NULL || values[column] == producer) {
            values[column] = producer;
            return true;
        }
    }
    mfir_writer_add(reader->importer->writer, MFIR_DEPENDENCES,
                    (int64_t[DEPENDENCES_COLUMNS]){[DEPENDENCES_CYCLE] = reader->cycle + reader->shift,
                                                   [DEPENDENCES_SRC] = producer,
                                                   [DEPENDENCES_DST] = entry->id,
                                                   [DEPENDENCES_KIND] = EDGE_REGISTER});
    return true;
}

static bool move_clock(struct kanata_reader *reader, int64_t cycle, struct error *err)
{
    if (reader->last_id >= 0 && cycle < reader->cycle)
        return error_set(err, "time goes back from cycle %" PRId64 " to %" PRId64, reader->cycle, cycle);
    reader->cycle = cycle;
    return llabs(cycle) <= IMPORT_LIMIT_CYCLE || error_set(err, "the cycle is beyond 2^61");
}

static bool read_header(struct kanata_reader *reader, char *line, struct error *err)
{
    int64_t version;
    char *text = line + strlen("Kanata");
    reader->has_header = true;
    return (importer_field(&text, '\t', 10, &version) && version == 4) ||
           error_set(err, "only version 0004 of Kanata is supported");
}

static bool read_line(void *state, char *line, struct error *err)
{
    struct kanata_reader *reader = state;
    line += strspn(line, " \t");
    if (!reader->has_header)
        return read_header(reader, line, err);
    if (!*line)
        return true;
    bool absolute = !strncmp(line, "C=", 2);
    char command = line[0], *text = line + 1 + absolute;
    int64_t number;
    if (!strchr("CILSERW", command) || !importer_field(&text, '\t', 10, &number))
        return error_set(err, "expected one of C, C=, I, L, S, E, R and W, and a number");
    if (command == 'C')
        return move_clock(reader, absolute ? number : reader->cycle + number, err);
    if (command == 'I')
        return begin_instruction(reader, number, text, err);
    struct entry *entry = find_entry(reader, number);
    if (!entry && (number > reader->last_id || command == 'R'))
        return error_set(err, "instruction %" PRId64 " has not begun, or began over %d instructions ago", number,
                         QUEUE);
    if (!entry || command == 'E')
        return true;
    return (command == 'L'   ? add_label
            : command == 'S' ? start_stage
            : command == 'R' ? end_instruction
                             : add_dependence)(reader, entry, text, err);
}

static bool finish(void *state, struct error *err)
{
    struct kanata_reader *reader = state;
    struct importer *importer = reader->importer;
    if (!stage_map_check_used(&reader->stages, err))
        return false;
    while (reader->head < reader->tail)
        if (!pass_oldest(reader, err))
            return false;
    char *stages = stage_map_describe(&reader->stages);
    importer_note(importer, "stages: %s (--stage NAME=STAGE changes one)", stages);
    free(stages);
    if (!stage_map_has(&reader->stages, INSN_DISPATCH))
        importer_note(importer, "no stage stands for dispatch, which the top-down table and iq_wait need");
    if (reader->shift)
        importer_note(importer, "%" PRId64 " is added to every cycle, so that none is negative", reader->shift);
    if (reader->other_threads)
        importer_note(importer,
                      "this is thread %" PRId64 "; %" PRId64
                      " instructions of other threads are left out (see --thread)",
                      reader->thread, reader->other_threads);
    json_object_set_new(importer->description, "recorded_dependences", json_boolean(reader->has_dependences));
    return true;
}

const struct log_format kanata_format = {"kanata", recognise, create, read_line, finish, destroy};
