/* Kanata: a line for each change to an instruction in flight, in the order of time. */
#include "common/alloc.h"
#include "common/json.h"
#include "common/number.h"
#include "compiler/import/kanata_queue.h"
#include "compiler/import/labels.h"
#include "compiler/import/stages.h"
#include "compiler/mfir/details.h"
#include <stdlib.h>
#include <string.h>

struct kanata_reader {
    struct importer *importer;
    struct stage_map stages;
    struct kanata_queue queue;
    int64_t cycle, shift, thread, greatest_id, other_threads;
    int64_t other_lines, first_other_line, late_commands;
    bool has_header;
};

static bool recognise(const char *line)
{
    return !strncmp(line + strspn(line, " "), "Kanata", 6);
}

static void destroy(void *state)
{
    struct kanata_reader *reader = state;
    kanata_queue_release(&reader->queue);
    free(reader);
}

static void *create(struct importer *importer, struct error *err)
{
    struct kanata_reader *reader = xcalloc(1, sizeof *reader);
    reader->importer = importer;
    reader->thread = importer->options->thread;
    reader->greatest_id = -1;
    kanata_queue_init(&reader->queue, importer);
    if (importer->options->period_ticks)
        error_format(err, ERROR_INPUT, 0, "--period is for O3PipeView logs; Kanata counts cycles");
    else if (stage_map_init(&reader->stages, importer->options->stages, err))
        return reader;
    destroy(reader);
    return NULL;
}

static bool begin_instruction(struct kanata_reader *reader, int64_t id, char *text, struct error *err)
{
    int64_t simulator_id, thread;
    if (!importer_field(&text, '\t', 10, &simulator_id) || !importer_field(&text, '\t', 10, &thread))
        return error_set(err, "expected I, an id, the simulator's id and a thread");
    if (id < 0 || kanata_queue_find(&reader->queue, id))
        return error_set(err, "instruction %" PRId64 " begins twice or is negative; ids must be unique", id);
    /* MFIR has no negative cycles. */
    if (reader->greatest_id < 0 && reader->cycle < 0)
        reader->shift = -reader->cycle;
    reader->greatest_id = max_i64(reader->greatest_id, id);
    struct kanata_entry *entry = kanata_queue_begin(&reader->queue, id, reader->cycle + reader->shift, err);
    if (!entry)
        return false;
    if (reader->thread < 0)
        reader->thread = thread;
    entry->other_thread = thread != reader->thread;
    reader->other_threads += entry->other_thread;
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

static void read_tooltip(struct kanata_entry *entry, const char *text)
{
    int64_t *values = entry->instruction.values;
    struct tooltip tooltip = tooltip_read(text);
    if (values[INSN_PC] == MFIR_NULL)
        values[INSN_PC] = tooltip.pc;
    if (tooltip.data_address != MFIR_NULL) /* a replay's address is the right one */
        values[INSN_DATA_ADDRESS] = tooltip.data_address;
    entry->code_miss |= tooltip.code_miss;
    if (tooltip.data_miss && entry->missed_issue == MFIR_NULL)
        entry->missed_issue = values[INSN_ISSUE];
}

static bool add_label(struct kanata_reader *reader, struct kanata_entry *entry, char *text, struct error *err)
{
    int64_t type;
    if (!importer_field(&text, '\t', 10, &type))
        return error_set(err, "expected L, an id, a type and text");
    size_t length = strlen(entry->label);
    if (!type) {
        snprintf(entry->label + length, sizeof entry->label - length, "%s", text);
        operand_reader_sample(reader->importer->operand_reader, label_read(entry->label).disassembly);
    } else if (!strncmp(text, DETAILS_RUN_MARK, strlen(DETAILS_RUN_MARK))) {
        return read_run_facts(reader, text + strlen(DETAILS_RUN_MARK), err);
    } else if (!strncmp(text, DETAILS_MARK, strlen(DETAILS_MARK))) {
        return details_read(text + strlen(DETAILS_MARK), entry->instruction.values, &entry->detailed, err);
    } else if (!entry->detailed) {
        read_tooltip(entry, text);
    }
    return true;
}

static void set_cycle(const struct kanata_reader *reader, struct kanata_entry *entry, int column)
{
    if (!(entry->detailed & MFIR_COLUMN(column)))
        entry->instruction.values[column] = reader->cycle + reader->shift;
}

/* Stalls are often drawn in a lane of their own, and those do not end the fetch. */
static void follow_fetch(struct kanata_entry *entry, int column, const char *lane, int64_t cycle)
{
    if (column == INSN_FETCH)
        snprintf(entry->fetch_lane, sizeof entry->fetch_lane, "%s", lane);
    else if (entry->left_fetch == MFIR_NULL && !strncmp(lane, entry->fetch_lane, sizeof entry->fetch_lane - 1))
        entry->left_fetch = cycle;
}

/* A stall starts a front-end stage again, and the first start counts. A replay starts the later stages afresh. */
static bool start_stage(struct kanata_reader *reader, struct kanata_entry *entry, char *text, struct error *err)
{
    char *rest;
    const char *lane = strtok_r(text, "\t ", &rest), *name = lane ? strtok_r(NULL, "\t ", &rest) : NULL;
    if (!name)
        return error_set(err, "expected S, an id, a lane and a stage");
    const struct stage_name *stage = stage_map_find(&reader->stages, name);
    if (!stage)
        return error_set(err, "the log has more than %d names of stages", STAGE_NAME_LIMIT);
    int column = stage->column;
    follow_fetch(entry, column, lane, reader->cycle + reader->shift);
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

static bool end_instruction(struct kanata_reader *reader, struct kanata_entry *entry, char *text, struct error *err)
{
    int64_t retire_id, flushed;
    if (!importer_field(&text, '\t', 10, &retire_id) || !importer_field(&text, '\t', 10, &flushed) ||
        (uint64_t)flushed > 1)
        return error_set(err, "expected R, an id, a retirement's id, and 0 or 1");
    if (entry->ended)
        return true;
    entry->ended = true;
    entry->retire_id = retire_id;
    if (flushed)
        entry->instruction.values[INSN_COMMIT] = MFIR_NULL;
    if (flushed || !entry->ranks[INSN_COMMIT])
        set_cycle(reader, entry, flushed ? INSN_SQUASH : INSN_COMMIT);
    return true;
}

static bool add_dependence(struct kanata_reader *reader, struct kanata_entry *entry, char *text, struct error *err)
{
    int64_t producer;
    if (!importer_field(&text, '\t', 10, &producer) || producer < 0)
        return error_set(err, "expected W, a consumer, a producer and a type");
    if (entry->detailed || entry->other_thread)
        return true;
    reader->queue.has_arrows = true;
    ARRAY_RESERVE(entry->arrows, entry->arrow_capacity, entry->arrow_count + 1);
    entry->arrows[entry->arrow_count++] = (struct kanata_arrow){producer, reader->cycle + reader->shift};
    return true;
}

static bool move_clock(struct kanata_reader *reader, int64_t cycle, struct error *err)
{
    if (reader->greatest_id >= 0 && cycle < reader->cycle)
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

/* Konata passes over any other line, such as the rest of a label that holds a line break. */
static bool is_command(const char *line)
{
    const char *rest = line + 1 + !strncmp(line, "C=", 2);
    if (!strchr("CILSERW", *line))
        return false;
    if (*rest == ' ') /* an editor may have turned the tabs into spaces */
        rest += strspn(rest, " ");
    else if (rest == line + 1)
        return *rest == '\t' || !*rest;
    return strchr("\t-0123456789", *rest);
}

static bool read_line(void *state, char *line, struct error *err)
{
    struct kanata_reader *reader = state;
    line += strspn(line, " \t");
    if (!reader->has_header)
        return read_header(reader, line, err);
    if (!*line)
        return true;
    if (!is_command(line)) {
        if (!reader->other_lines++)
            reader->first_other_line = (int64_t)input_line_number(reader->importer->input);
        return true;
    }
    bool absolute = !strncmp(line, "C=", 2);
    char command = line[0], *text = line + 1 + absolute;
    int64_t number;
    if (!importer_field(&text, '\t', 10, &number))
        return error_set(err, "expected a number after %c", command);
    if (command == 'C')
        return move_clock(reader, absolute ? number : reader->cycle + number, err);
    if (command == 'I')
        return begin_instruction(reader, number, text, err);
    struct kanata_entry *entry = kanata_queue_find(&reader->queue, number);
    bool held = entry && kanata_queue_holds(&reader->queue, entry);
    if (!held && (number > reader->greatest_id || command == 'R'))
        return error_set(err, "instruction %" PRId64 " has not begun, or began over %d instructions ago", number,
                         KANATA_QUEUE);
    reader->late_commands += !held && command != 'E';
    if (!held || command == 'E')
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
    if (!stage_map_check_used(&reader->stages, err) || !kanata_queue_finish(&reader->queue, err))
        return false;
    char *stages = stage_map_describe(&reader->stages);
    importer_note(importer, "stages: %s (--stage NAME=STAGE changes one)", stages);
    free(stages);
    if (!stage_map_has(&reader->stages, INSN_DISPATCH))
        importer_note(importer, "no stage stands for dispatch, which the top-down table and iq_wait need");
    if (reader->shift)
        importer_note(importer, "%" PRId64 " is added to every cycle, so that none is negative", reader->shift);
    if (reader->other_threads)
        importer_drop(importer,
                      "this is thread %" PRId64 "; %" PRId64
                      " instructions of other threads are left out (see --thread)",
                      reader->thread, reader->other_threads);
    if (reader->other_lines)
        importer_drop(importer, "%" PRId64 " lines are no commands, and are left out; the first is line %" PRId64,
                      reader->other_lines, reader->first_other_line);
    if (reader->late_commands)
        importer_drop(importer, "%" PRId64 " commands are for instructions that are not in flight, and are left out",
                      reader->late_commands);
    json_object_set_new(importer->description, "recorded_dependences", json_boolean(reader->queue.has_arrows));
    return true;
}

const struct log_format kanata_format = {"kanata", recognise, create, read_line, finish, destroy};
