/* ChampSim traces, raw and compressed. */
#include "sim/source/champsim.h"
#include "tests/fuzz/fuzz.h"
#include <assert.h>

enum { MOST_RECORDS = 20000 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct error err;
    struct source_record insn;
    fuzz_begin();
    fuzz_write("trace", data, bytes);
    struct source *reader = champsim_open("trace", &err);
    if (!reader)
        return 0;
    for (int i = 0; i < MOST_RECORDS && reader->ops->next(reader, &insn); i++) {
        assert(insn.load_count <= RECORD_OPERANDS && insn.store_count <= RECORD_OPERANDS);
        assert(insn.source_count <= RECORD_OPERANDS && insn.destination_count <= RECORD_OPERANDS);
    }
    source_destroy(reader);
    return 0;
}
