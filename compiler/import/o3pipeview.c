/* gem5's O3PipeView: seven lines for each instruction, written when gem5 frees it, and so out of order. */
#include "common/alloc.h"
#include "common/sorted.h"
#include "compiler/import/importer.h"
#include <stdlib.h>
#include <string.h>

#define MARK "O3PipeView:"
/* Records wait in a buffer. When it is full, it is sorted and its older half is passed on. */
enum { STAGES = 7, BUFFER_RECORDS = 1 << 18 };

static const struct {
    const char *name;
    int column;
} stages[STAGES] = {{"fetch:", INSN_FETCH},       {"decode:", INSN_DECODE}, {"rename:", INSN_RENAME},
                    {"dispatch:", INSN_DISPATCH}, {"issue:", INSN_ISSUE},   {"complete:", INSN_WRITEBACK},
                    {"retire:", INSN_COMMIT}};

struct record {
    int64_t seq, pc, micro_pc, ticks[STAGES], store_tick;
    uint64_t line;
    char *text;
};

struct o3_reader {
    struct importer *importer;
    struct record *records, current;
    size_t count, capacity;
    int next_stage;
    bool started; /* a record has begun */
    int64_t period, first_tick, system_calls;
};

static bool recognise(const char *line)
{
    return strstr(line, MARK);
}

static void *create(struct importer *importer, struct error *err)
{
    if (json_object_size(importer->options->stages) || importer->options->thread >= 0) {
        error_format(err, ERROR_INPUT, 0, "--stage and --thread are for Kanata logs, and this is O3PipeView");
        return NULL;
    }
    struct o3_reader *reader = xcalloc(1, sizeof *reader);
    reader->importer = importer;
    reader->period = importer->options->period_ticks;
    return reader;
}

static void destroy(void *state)
{
    struct o3_reader *reader = state;
    for (size_t i = 0; i < reader->count; i++)
        free(reader->records[i].text);
    free(reader->current.text);
    free(reader->records);
    free(reader);
}

/* The greatest common divisor of the distances between ticks. */
static void infer_period(struct o3_reader *reader)
{
    reader->first_tick = reader->records[0].ticks[0];
    for (size_t i = 0; i < reader->count; i++) {
        for (int stage = 0; stage < STAGES; stage++) {
            int64_t tick = reader->records[i].ticks[stage];
            for (int64_t other = tick ? llabs(tick - reader->first_tick) : 0; other;) {
                int64_t rest = reader->period % other;
                reader->period = other;
                other = rest;
            }
        }
    }
    reader->period += !reader->period;
}

/* The cache may answer between two edges of the core's clock. An atomic is written before it commits. */
static void read_store(const struct o3_reader *reader, const struct record *record, struct logged_instruction *store)
{
    int64_t done = record->store_tick / reader->period + (record->store_tick % reader->period != 0);
    if (!record->store_tick || !logged_retired(store) || done < store->values[INSN_COMMIT])
        return;
    store->store_done = done;
    if (store->operands.unit == MFIR_NULL)
        store->operands.unit = UNIT_STORE;
}

static bool pass_record(struct o3_reader *reader, const struct record *record, struct error *err)
{
    struct logged_instruction instruction;
    logged_clear(&instruction);
    instruction.operands = importer_read_text(reader->importer, record->pc, record->text, true);
    instruction.micro_pc = record->micro_pc;
    instruction.early_loads = true;
    int64_t *values = instruction.values;
    values[INSN_SEQ] = record->seq;
    values[INSN_PC] = record->pc;
    for (int stage = 0; stage < STAGES; stage++) {
        int64_t tick = record->ticks[stage];
        if (!tick && stage)
            continue;
        if (!reader->importer->options->period_ticks && (tick - reader->first_tick) % reader->period)
            return error_set(err, "tick %" PRId64 " is off the log's clock of %" PRId64 " ticks; give --period", tick,
                             reader->period);
        values[stages[stage].column] = tick / reader->period;
    }
    /* A replay overwrites the issue and leaves the earlier attempt's completion. */
    if (values[INSN_WRITEBACK] < values[INSN_ISSUE])
        values[INSN_WRITEBACK] = MFIR_NULL;
    read_store(reader, record, &instruction);
    reader->system_calls +=
        instruction.operands.unit == UNIT_SYSTEM && values[INSN_ISSUE] != MFIR_NULL && !logged_retired(&instruction);
    return importer_add(reader->importer, &instruction, err);
}

static bool pass_oldest(struct o3_reader *reader, size_t count, struct error *err)
{
    if (!count)
        return true;
    SORT_BY_KEY(reader->records, reader->count);
    if (!reader->period)
        infer_period(reader);
    for (size_t i = 0; i < count; i++)
        if (!pass_record(reader, &reader->records[i], err))
            return error_wrap(err, "the record at line %" PRIu64, reader->records[i].line);
    for (size_t i = 0; i < count; i++)
        free(reader->records[i].text);
    reader->count -= count;
    memmove(reader->records, reader->records + count, reader->count * sizeof *reader->records);
    return true;
}

static bool read_fetch(struct o3_reader *reader, char *text, struct error *err)
{
    struct record *record = &reader->current;
    if (!importer_field(&text, ':', 16, &record->pc) || !importer_field(&text, ':', 10, &record->micro_pc) ||
        !importer_field(&text, ':', 10, &record->seq) || record->seq < 0 || record->micro_pc < 0 ||
        record->micro_pc > UINT16_MAX)
        return error_set(err, "expected " MARK "fetch:TICK:0xPC:MICROPC:SEQ:DISASSEMBLY");
    free(record->text);
    record->text = xformat("%.*s", IMPORT_TEXT_BYTES - 1, text);
    operand_reader_sample(reader->importer->operand_reader, record->text);
    record->line = input_line_number(reader->importer->input);
    reader->started = true;
    return true;
}

/* Old releases of gem5 end the line before the store's tick. */
static bool read_store_tick(struct record *record, char *text, struct error *err)
{
    record->store_tick = 0;
    if (strncmp(text, "store:", strlen("store:")) != 0)
        return true;
    text += strlen("store:");
    return (importer_field(&text, ':', 10, &record->store_tick) && record->store_tick >= 0) ||
           error_set(err, "expected a tick after store:");
}

static bool read_line(void *state, char *line, struct error *err)
{
    struct o3_reader *reader = state;
    char *text = strstr(line, MARK);
    if (!text)
        return true;
    text += strlen(MARK);
    int stage = reader->next_stage;
    const char *name = stages[stage].name;
    /* A log that was cut with `tail` starts inside a record. */
    if (strncmp(text, name, strlen(name)) != 0)
        return !reader->started || error_set(err, "expected " MARK "%sTICK", name);
    text += strlen(name);
    if (!importer_field(&text, ':', 10, &reader->current.ticks[stage]) || reader->current.ticks[stage] < 0)
        return error_set(err, "expected a tick after " MARK "%s", name);
    if (!stage && !read_fetch(reader, text, err))
        return false;
    if (stage == STAGES - 1 && !read_store_tick(&reader->current, text, err))
        return false;
    reader->next_stage = (stage + 1) % STAGES;
    if (reader->next_stage)
        return true;
    ARRAY_RESERVE(reader->records, reader->capacity, reader->count + 1);
    reader->records[reader->count++] = reader->current;
    reader->current.text = NULL;
    return reader->count < BUFFER_RECORDS || pass_oldest(reader, BUFFER_RECORDS / 2, err);
}

static bool finish(void *state, struct error *err)
{
    struct o3_reader *reader = state;
    struct importer *importer = reader->importer;
    importer->incomplete += reader->next_stage != 0;
    if (!pass_oldest(reader, reader->count, err))
        return false;
    json_object_set_new(importer->description, "period_ticks", json_integer(reader->period));
    importer_note(importer, "gem5 logs neither when a load's data returns nor which level served it, so the time of an "
                            "access is inferred, and counts as memory");
    if (reader->system_calls)
        importer_note(importer, "%" PRId64 " system instructions ran but count as squashed, as gem5 logs a system call",
                      reader->system_calls);
    return true;
}

const struct log_format o3pipeview_format = {"o3pipeview", recognise, create, read_line, finish, destroy};
