/* An instruction's bytes, and then a byte for each access that a recording claims for it. */
#include "common/number.h"
#include "tests/fuzz/fuzz.h"
#include "tests/sim/crack/promises.h"
#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct access_shape accesses[CRACK_LIMIT_ACCESSES];
    struct crack_case given = {
        .bytes = data, .byte_count = min_u64(bytes, INSTRUCTION_LIMIT_BYTES), .accesses = accesses};
    for (size_t i = given.byte_count; i < bytes && given.access_count < CRACK_LIMIT_ACCESSES; i++)
        accesses[given.access_count++] = (struct access_shape){data[i] >> 1, data[i] & 1};
    for (given.set = 0; given.set < SET_COUNT; given.set++) {
        const char *broken = broken_promise(&given);
        assert(!broken);
    }
    return 0;
}
