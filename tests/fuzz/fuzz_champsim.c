/* ChampSim traces, raw and compressed. */
#include "sim/workload/champsim.h"
#include "tests/fuzz/fuzz.h"
#include <assert.h>

enum { MOST_RECORDS = 20000 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct error err;
    struct champsim_insn insn;
    fuzz_begin();
    fuzz_write("trace", data, bytes);
    struct champsim_reader *reader = champsim_open("trace", &err);
    if (!reader)
        return 0;
    for (int i = 0; i < MOST_RECORDS && champsim_next(reader, &insn); i++) {
        assert(insn.load_count <= CHAMPSIM_OPERANDS && insn.store_count <= CHAMPSIM_OPERANDS);
        assert(insn.source_count <= CHAMPSIM_OPERANDS && insn.destination_count <= CHAMPSIM_OPERANDS);
    }
    champsim_close(reader);
    return 0;
}
