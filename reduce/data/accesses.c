#include "reduce/data/accesses.h"

static void read_drain(struct mfir *mfir, int64_t drain, struct data_access *access)
{
    access->missed = caches_missed(mfir_value(mfir, MFIR_DRAINS, drain, DRAINS_LEVEL));
    access->request = access->missed ? mfir_value(mfir, MFIR_DRAINS, drain, DRAINS_REQUEST) : MFIR_NULL;
}

/* Drains are in seq order too, so `*drain` only moves on. */
static void follow_store(struct mfir *mfir, int64_t *drain, struct data_access *access)
{
    int64_t seq;
    while ((seq = mfir_value(mfir, MFIR_DRAINS, *drain, DRAINS_SEQ)) != MFIR_NULL && seq < access->seq)
        ++*drain;
    if (seq == access->seq)
        read_drain(mfir, (*drain)++, access);
}

void accesses_visit(struct mfir *mfir, access_visitor *visit, void *context)
{
    struct mfir_scan scan;
    mfir_scan_begin(&scan, mfir, MFIR_RETIRED,
                    MFIR_COLUMN(INSN_SEQ) | MFIR_COLUMN(INSN_PC) | MFIR_COLUMN(INSN_EDGE) | MFIR_COLUMN(INSN_UNIT) |
                        MFIR_COLUMN(INSN_LEVEL) | MFIR_COLUMN(INSN_REQUEST) | MFIR_COLUMN(INSN_DATA_ADDRESS) |
                        MFIR_COLUMN(INSN_DATA_BYTES));
    for (int64_t drain = 0; mfir_scan_next(&scan);) {
        const int64_t *const *column = scan.column;
        for (size_t i = 0; i < scan.rows; i++) {
            if (!unit_accesses_memory(column[INSN_UNIT][i]))
                continue;
            struct data_access access = {.row = scan.first_row + (int64_t)i,
                                         .seq = column[INSN_SEQ][i],
                                         .pc = column[INSN_PC][i],
                                         .address = column[INSN_DATA_ADDRESS][i],
                                         .bytes = column[INSN_DATA_BYTES][i],
                                         .request = column[INSN_REQUEST][i],
                                         .missed = caches_missed(column[INSN_LEVEL][i]),
                                         .store = !unit_loads(column[INSN_UNIT][i]),
                                         .in_window = column[INSN_EDGE][i] != 1};
            if (access.store)
                follow_store(mfir, &drain, &access);
            visit(context, &access);
        }
    }
    mfir_scan_end(&scan);
}

struct data_access access_at(struct mfir *mfir, int64_t row)
{
    struct data_access access = {.row = row,
                                 .seq = mfir_value(mfir, MFIR_RETIRED, row, INSN_SEQ),
                                 .pc = mfir_value(mfir, MFIR_RETIRED, row, INSN_PC),
                                 .address = mfir_value(mfir, MFIR_RETIRED, row, INSN_DATA_ADDRESS),
                                 .bytes = mfir_value(mfir, MFIR_RETIRED, row, INSN_DATA_BYTES),
                                 .request = mfir_value(mfir, MFIR_RETIRED, row, INSN_REQUEST),
                                 .missed = caches_missed(mfir_value(mfir, MFIR_RETIRED, row, INSN_LEVEL)),
                                 .store = !unit_loads(mfir_value(mfir, MFIR_RETIRED, row, INSN_UNIT)),
                                 .in_window = mfir_value(mfir, MFIR_RETIRED, row, INSN_EDGE) != 1};
    if (access.store)
        read_drain(mfir, mfir_find(mfir, MFIR_DRAINS, DRAINS_SEQ, access.seq), &access);
    return access;
}
