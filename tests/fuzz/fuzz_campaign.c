/* Campaign files, as far as each run's options. Nothing that they name is opened or started. */
#include "runner/campaign/campaign.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_ENTRIES = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct error err;
    fuzz_begin();
    fuzz_write("campaign.json", data, bytes);
    fuzz_write("input", "", 0);
    struct campaign *campaign = campaign_load("campaign.json", &err);
    if (!campaign)
        return 0;
    for (size_t benchmark = 0; benchmark < campaign->benchmarks.count && benchmark < MOST_ENTRIES; benchmark++) {
        for (size_t machine = 0; machine < campaign->machines.count && machine < MOST_ENTRIES; machine++) {
            json_decref(campaign_run_options(campaign, benchmark, machine, &err));
            error_format(&err, ERROR_INPUT, 0, "to be placed");
            campaign_blame_run(campaign, benchmark, machine, &err);
        }
    }
    campaign_destroy(campaign);
    return 0;
}
