/* Domain files: each event is emitted a few times, and the trace is compiled. */
#include "common/alloc.h"
#include "compiler/compile.h"
#include "tests/fuzz/fuzz.h"
#include "tracer/tracer.h"

enum { ROUNDS = 3 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    fuzz_begin();
    fuzz_write("domain.json", data, bytes);
    struct mt_domain domain = {.path = "domain.json"};
    struct mt_options options = {sizeof options, "run/trace", &domain, 1, .queue_bytes = 1};
    struct mt_tracer *tracer = mt_open(&options, NULL);
    if (!tracer)
        return 0;
    uint64_t arguments[TRACE_MAX_FIELDS];
    for (uint64_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < COUNT_OF(arguments); i++)
            arguments[i] = round;
        for (int event = 0; event < tracer->domains->event_count; event++)
            mt_emit(tracer, event, round, arguments);
    }
    struct error err;
    if (mt_close(tracer, NULL, NULL) && compile_finish("run", &err))
        fuzz_analyse("run");
    return 0;
}
