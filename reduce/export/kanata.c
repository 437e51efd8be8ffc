/* Kanata, for Konata: commands in the order of time. What the format has no place for goes in an instruction's
 * tooltip, from which `import` restores it. */
#include "common/json.h"
#include "compiler/mfir/details.h"
#include "reduce/export/export.h"
#include <inttypes.h>
#include <stdlib.h>

static const char *const stage_names[] = {
    [INSN_FETCH] = "F",   [INSN_DECODE] = "Dc", [INSN_RENAME] = "Rn",   [INSN_DISPATCH] = "Ds",
    [INSN_READY] = "Rdy", [INSN_ISSUE] = "X",   [INSN_WRITEBACK] = "Wb"};

/* A step is a stage's column, or one of these. */
enum { STEP_BEGIN = 0, STEP_END = INSN_COMMIT };

struct command {
    int64_t cycle;
    uint32_t id, step;
};

static int compare_commands(const void *first, const void *second)
{
    const struct command *a = first, *b = second;
    if (a->cycle != b->cycle)
        return a->cycle < b->cycle ? -1 : 1;
    return a->id != b->id ? (a->id < b->id ? -1 : 1) : (int)a->step - (int)b->step;
}

/* Ids must begin in rising order, and a squashed instruction may have a stage that was due after its end. */
struct span {
    struct interval cycles;
    uint8_t open_stage;
};

static bool is_drawn(const int64_t *row, int stage, const struct span *span)
{
    return row[stage] != MFIR_NULL && row[stage] >= span->cycles.from && row[stage] <= span->cycles.to;
}

static void write_run(const struct mfir_info *info, FILE *out)
{
    json_t *facts =
        json_pack("{sI sI sI sI sb sb}", "width", (json_int_t)info->width, "min_issue_cycles",
                  (json_int_t)info->min_issue_cycles, "min_commit_cycles", (json_int_t)info->min_commit_cycles,
                  "dropped", (json_int_t)info->dropped, "inferred", info->inferred, "wrong_path", info->wrong_path);
    if (info->micro_ops)
        json_object_set_new(facts, "micro_ops", json_true());
    if (info->wrong_path_inferred)
        json_object_set_new(facts, "wrong_path_inferred", json_true());
    fputs("L\t0\t1\t" DETAILS_RUN_MARK, out);
    json_dumpf(facts, out, JSON_COMPACT);
    fputc('\n', out);
    json_decref(facts);
}

static void write_begin(const struct export_window *window, uint32_t id, const struct span *span, FILE *out)
{
    const int64_t *row = window->rows[id];
    char *label = export_label(window, row);
    fprintf(out, "I\t%u\t%" PRId64 "\t0\nL\t%u\t0\t%s", id, row[INSN_SEQ], id, label);
    free(label);
    fputc('\n', out);
    if (!id)
        write_run(window->analysis->info, out);
    uint64_t columns = 0;
    for (int column = 0; column < INSN_COLUMNS; column++) {
        bool is_stage = column >= INSN_FETCH && column <= INSN_SQUASH;
        bool undated = column == INSN_SQUASH && row[INSN_COMMIT] == MFIR_NULL;
        if (row[column] == MFIR_NULL ? undated : !is_stage || !is_drawn(row, column, span))
            columns |= MFIR_COLUMN(column);
    }
    fprintf(out, "L\t%u\t1\t", id);
    details_write(row, columns, out);
    fputc('\n', out);
}

static void write_arrows(const struct export_window *window, uint32_t id, const struct span *spans, FILE *out)
{
    const int64_t *row = window->rows[id];
    for (int column = INSN_PRODUCER1; column <= INSN_STORE_PRODUCER; column++) {
        int64_t producer = export_window_find(window, row[column]);
        if (producer >= 0 && spans[producer].cycles.from <= row[INSN_ISSUE])
            fprintf(out, "W\t%u\t%" PRId64 "\t0\n", id, producer);
    }
}

static void write_command(const struct export_window *window, struct command command, struct span *spans,
                          int64_t *retired, FILE *out)
{
    struct span *span = &spans[command.id];
    if (span->open_stage)
        fprintf(out, "E\t%u\t0\t%s\n", command.id, stage_names[span->open_stage]);
    if (command.step == STEP_BEGIN) {
        write_begin(window, command.id, span, out);
    } else if (command.step == STEP_END) {
        bool flushed = window->rows[command.id][INSN_COMMIT] == MFIR_NULL;
        fprintf(out, "R\t%u\t%" PRId64 "\t%d\n", command.id, *retired, flushed);
        *retired += !flushed;
    } else {
        fprintf(out, "S\t%u\t0\t%s\n", command.id, stage_names[command.step]);
        span->open_stage = (uint8_t)command.step;
        if (command.step == INSN_ISSUE)
            write_arrows(window, command.id, spans, out);
    }
}

void export_kanata(const struct export_window *window, FILE *out)
{
    struct span *spans = xcalloc(window->count, sizeof *spans);
    struct command *commands = xcalloc(window->count * (INSN_COMMIT - INSN_FETCH + 2), sizeof *commands);
    size_t count = 0;
    int64_t next_begin = INT64_MAX;
    for (uint32_t id = (uint32_t)window->count; id--;) {
        spans[id].cycles = export_lifetime(window->rows[id]);
        spans[id].cycles.from = next_begin = min_i64(next_begin, spans[id].cycles.from);
        commands[count++] = (struct command){spans[id].cycles.from, id, STEP_BEGIN};
        for (int stage = INSN_FETCH; stage < INSN_COMMIT; stage++)
            if (is_drawn(window->rows[id], stage, &spans[id]))
                commands[count++] = (struct command){window->rows[id][stage], id, (uint32_t)stage};
        commands[count++] = (struct command){spans[id].cycles.to, id, STEP_END};
    }
    qsort(commands, count, sizeof *commands, compare_commands);
    int64_t cycle = commands->cycle, retired = 0;
    fprintf(out, "Kanata\t0004\nC=\t%" PRId64 "\n", cycle);
    for (const struct command *command = commands; command < commands + count; command++) {
        if (command->cycle > cycle)
            fprintf(out, "C\t%" PRId64 "\n", command->cycle - cycle);
        cycle = command->cycle;
        write_command(window, *command, spans, &retired, out);
    }
    free(commands);
    free(spans);
}
