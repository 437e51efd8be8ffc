/* What the runner reads of a host: the imports of its script, its last words, and what its trace says of it. */
#include "compiler/mfir/self_report.h"
#include "reduce/analysis/known_machine.h"
#include "runner/campaign/python_imports.h"
#include "runner/task/last_words.h"
#include "tests/fuzz/fuzz.h"
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct error err;
    fuzz_begin();
    fuzz_write("input.py", data, bytes);
    json_decref(python_imports("./input.py", &err));
    int descriptor = open("input.py", O_RDONLY | O_CLOEXEC);
    last_words_of(descriptor);
    if (descriptor >= 0)
        close(descriptor);
    json_t *description = json_parse_text((const char *)data, bytes, "description", &err);
    struct mfir_info info = {.description = description};
    if (self_report_read(&info.report, description, &err)) {
        free(self_report_describe_limits(&info.report));
        known_machine_of(&info);
    }
    json_decref(description);
    return 0;
}
