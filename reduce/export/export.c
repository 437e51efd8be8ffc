#include "reduce/export/export.h"
#include "common/file.h"
#include "common/sorted.h"
#include "common/text.h"
#include "compiler/mfir/details.h"
#include "reduce/modules/registry.h"
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

static void add_rows(struct export_window *window, int relation, int64_t first, int64_t last)
{
    struct mfir_scan scan;
    mfir_scan_begin(&scan, window->analysis->mfir, relation, UINT64_MAX);
    mfir_scan_filter(&scan, (struct mfir_filter){INSN_SEQ, first, last});
    while (mfir_scan_next(&scan)) {
        for (size_t i = 0; i < scan.rows; i++) {
            if (scan.column[INSN_SEQ][i] < first || scan.column[INSN_SEQ][i] > last)
                continue;
            ARRAY_RESERVE(window->rows, window->capacity, window->count + 1);
            for (int column = 0; column < INSN_COLUMNS; column++)
                window->rows[window->count][column] = scan.column[column][i];
            window->count++;
        }
    }
    mfir_scan_end(&scan);
}

/* Both ends are included. */
struct seqs {
    int64_t first, last;
};

static struct seqs traced_seqs(struct mfir *mfir)
{
    int64_t oldest = INT64_MAX, youngest = 0;
    for (int relation = MFIR_RETIRED; relation <= MFIR_DISCARDED; relation++) {
        struct mfir_filter range = mfir_range(mfir, relation, INSN_SEQ);
        oldest = min_i64(oldest, range.low);
        youngest = max_i64(youngest, range.high);
    }
    return (struct seqs){min_i64(oldest, youngest), youngest};
}

/* Centred on the chain, or as much of it as fits, and moved inside the trace. */
static int64_t first_seq(const struct export_window *window, struct seqs traced, int64_t instructions)
{
    int64_t oldest = traced.first, youngest = traced.last;
    int64_t to = window->chain->row_count ? cell_value(table_get(window->chain, 0, "seq")) : oldest, from = to;
    for (size_t hop = 0; hop < window->chain->row_count; hop++)
        from = min_i64(from, max_i64(cell_value(table_get(window->chain, hop, "seq")), to - instructions + 1));
    int64_t first = from - (instructions - (to - from + 1)) / 2;
    return max_i64(min_i64(first, youngest - instructions + 1), oldest);
}

static bool starts_instruction(struct mfir *mfir, int64_t seq)
{
    return instruction_get(mfir, instruction_find(mfir, seq), INSN_MICRO_OP) == MFIR_NULL;
}

/* Widens a stretch of micro-ops on both sides, by whole instructions, until it has as many as it had micro-ops. */
static struct seqs widen(struct mfir *mfir, struct seqs seqs, struct seqs traced)
{
    int64_t missing = 0;
    for (int64_t seq = seqs.first; seq <= seqs.last; seq++)
        missing += !starts_instruction(mfir, seq);
    for (bool grew = true; grew && seqs.last - seqs.first + 2 < EXPORT_LIMIT_MICRO_OPS;) {
        bool earlier = seqs.first > traced.first && (missing > 0 || !starts_instruction(mfir, seqs.first));
        if (earlier)
            missing -= starts_instruction(mfir, --seqs.first);
        int64_t owed = seqs.first > traced.first && !starts_instruction(mfir, seqs.first);
        bool later = seqs.last < traced.last && (missing > owed || !starts_instruction(mfir, seqs.last + 1));
        if (later)
            missing -= starts_instruction(mfir, ++seqs.last);
        grew = earlier || later;
    }
    return seqs;
}

bool export_window_read(struct export_window *window, struct analysis *analysis, int64_t instructions,
                        struct error *err)
{
    *window = (struct export_window){analysis, .chain = analysis_run_module(analysis, &chain_module, err)};
    if (!window->chain)
        return false;
    struct seqs traced = traced_seqs(analysis->mfir);
    int64_t first = first_seq(window, traced, instructions);
    struct seqs seqs = {first, first + instructions - 1};
    if (analysis->info->micro_ops)
        seqs = widen(analysis->mfir, seqs, traced);
    for (int relation = MFIR_RETIRED; relation <= MFIR_DISCARDED; relation++)
        add_rows(window, relation, seqs.first, seqs.last);
    SORT_BY_KEY(window->rows, window->count);
    return mfir_status(analysis->mfir, err) && (window->count || error_set(err, "the trace holds no instruction"));
}

void export_window_release(struct export_window *window)
{
    free(window->rows);
}

int64_t export_window_find(const struct export_window *window, int64_t seq)
{
    size_t at = SORTED_BELOW(window->rows, window->count, seq);
    return at < window->count && window->rows[at][INSN_SEQ] == seq ? (int64_t)at : -1;
}

struct interval export_lifetime(const int64_t *row)
{
    struct interval lifetime = {INT64_MAX, 0};
    for (int stage = INSN_FETCH; stage <= INSN_SQUASH; stage++)
        if (row[stage] != MFIR_NULL)
            lifetime = (struct interval){min_i64(lifetime.from, row[stage]), row[stage]};
    return (struct interval){min_i64(lifetime.from, lifetime.to), lifetime.to};
}

char *export_label(const struct export_window *window, const int64_t *row)
{
    if (row[INSN_PC] == MFIR_NULL)
        return xstrdup("");
    const struct software_site *site = software_site(window->analysis->software, row[INSN_PC]);
    const char *text = site && site->disassembly ? site->disassembly : vocabulary_name(&unit_words, row[INSN_UNIT]);
    char *shown = cell_display(cell_text(text ? text : ""));
    char *label = xformat("0x%" PRIx64 ": %s", (uint64_t)row[INSN_PC], shown);
    free(shown);
    const char *unit = vocabulary_name(&unit_words, row[INSN_UNIT]);
    if (instruction_has_micro_ops(window->analysis->mfir, row[INSN_SEQ]))
        text_append(&label, DETAILS_REMARK "micro-op %" PRId64 "%s%s", max_i64(row[INSN_MICRO_OP], 0), unit ? ", " : "",
                    unit ? unit : "");
    if (window->analysis->info->wrong_path_inferred && squash_is_wrong_path(row[INSN_SQUASH_CAUSE]))
        text_append(&label, DETAILS_REMARK "inferred wrong path");
    return label;
}

bool export_file(const struct export_window *window, export_writer *write, const char *path, struct error *err)
{
    struct stat status;
    bool in_place = stat(path, &status) == 0 && !S_ISREG(status.st_mode); /* a pipe or a device */
    char *temporary = in_place ? xstrdup(path) : file_temporary_name(path);
    FILE *out = fopen(temporary, "we");
    bool ok = out || error_system(err, ERROR_INPUT, errno, "cannot write %s", path);
    if (out) {
        write(window, out);
        bool written = !ferror(out);
        ok = (fclose(out) == 0 && written) || error_system(err, ERROR_IO, errno, "cannot write %s", path);
        ok = ok && mfir_status(window->analysis->mfir, err) && (in_place || file_commit(temporary, path, err));
        if (!ok && !in_place)
            remove(temporary);
    }
    free(temporary);
    return ok;
}
