/* Numbers in every unit. Each value that is accepted must read the same from its own digits. */
#include "common/alloc.h"
#include "common/number.h"
#include "tests/fuzz/fuzz.h"
#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    char *text = xformat("%.*s", (int)bytes, bytes ? (const char *)data : "");
    for (enum number_unit unit = 0; unit < NUMBER_UNIT_COUNT; unit++) {
        uint64_t value, again;
        struct error err;
        if (!number_parse_in(text, unit, &value, &err))
            continue;
        char *digits = xformat("%" PRIu64, value);
        bool same = number_parse_in(digits, unit, &again, &err) && again == value;
        assert(same);
        free(digits);
    }
    free(text);
    return 0;
}
