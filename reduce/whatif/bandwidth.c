#include "reduce/whatif/bandwidth.h"
#include "common/alloc.h"
#include "common/number.h"
#include <stdlib.h>
#include <string.h>

/* The controller chooses among a queue of requests, so a batch of that many takes as long as the bus or its busiest
 * bank. */
struct batch {
    const struct dram_settings *dram;
    int64_t *bank_ps, busiest_ps, requests, total_ps;
};

static void finish_batch(struct batch *batch)
{
    batch->total_ps += max_i64(batch->busiest_ps, batch->requests * batch->dram->burst_ps);
    batch->busiest_ps = batch->requests = 0;
    memset(batch->bank_ps, 0, (size_t)batch->dram->ranks * batch->dram->banks * sizeof *batch->bank_ps);
}

static void add_request(struct batch *batch, int64_t bank, int64_t row_state)
{
    const struct dram_settings *dram = batch->dram;
    batch->bank_ps[bank] += row_state == ROW_HIT ? dram->burst_ps : dram->trtp_ps + dram->trp_ps + dram->trcd_ps;
    batch->busiest_ps = max_i64(batch->busiest_ps, batch->bank_ps[bank]);
    if (++batch->requests == dram->read_queue)
        finish_batch(batch);
}

double bandwidth_least_cycles(struct mfir *mfir, const struct machine *machine)
{
    const struct mfir_info *info = mfir_info(mfir);
    uint64_t banks = (uint64_t)machine->dram.ranks * machine->dram.banks;
    struct batch batch = {.dram = &machine->dram, .bank_ps = xcalloc(banks, sizeof *batch.bank_ps)};
    struct mfir_scan scan;
    mfir_scan_begin(&scan, mfir, MFIR_REQUESTS,
                    MFIR_COLUMN(REQUESTS_BANK) | MFIR_COLUMN(REQUESTS_ROW) | MFIR_COLUMN(REQUESTS_END));
    mfir_scan_filter(&scan, (struct mfir_filter){REQUESTS_BANK, 0, INT64_MAX});
    while (mfir_scan_next(&scan)) {
        const int64_t *const *column = scan.column;
        for (size_t i = 0; i < scan.rows; i++)
            if (column[REQUESTS_ROW][i] != MFIR_NULL && (uint64_t)column[REQUESTS_BANK][i] < banks &&
                column[REQUESTS_END][i] >= info->start_cycle && column[REQUESTS_END][i] < info->end_cycle)
                add_request(&batch, column[REQUESTS_BANK][i], column[REQUESTS_ROW][i]);
    }
    mfir_scan_end(&scan);
    finish_batch(&batch);
    free(batch.bank_ps);
    double with_refresh = 1 + (double)machine->dram.trfc_ps / machine->dram.trefi_ps;
    return (double)batch.total_ps * with_refresh * machine->core.frequency_mhz / 1e6;
}
