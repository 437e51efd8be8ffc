/* O3PipeView and Kanata logs, through to the analyses. */
#include "compiler/import/import.h"
#include "compiler/import/labels.h"
#include "compiler/import/operands.h"
#include "tests/fuzz/fuzz.h"
#include <string.h>

/* A log is read in one syntax, so its last line is also read by itself, as a label of any instruction set. */
static void read_last_line(const uint8_t *data, size_t bytes)
{
    static const char *const isas[] = {"riscv", "arm", "x86"};
    struct error err;
    char text[IMPORT_TEXT_BYTES] = {0};
    size_t length = 0;
    while (length < bytes && length < sizeof text - 1 && data[bytes - length - 1] != '\n')
        length++;
    if (!length)
        return;
    memcpy(text, data + bytes - length, length);
    tooltip_read(text);
    struct operand_reader *reader = operand_reader_create(isas[bytes % 3], &err);
    operand_reader_sample(reader, text);
    operand_reader_read(reader, label_read(text).disassembly);
    operand_reader_destroy(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct error err;
    fuzz_begin();
    read_last_line(data, bytes);
    fuzz_write("log", data, bytes);
    /* Measuring the width takes most of a small log's time, so it is mostly given. */
    struct import_options options = {"log", "run", .width = bytes % 7 ? 64 : 0, .thread = -1,
                                     .allow_incomplete = bytes & 1};
    json_decref(import_log(&options, &err));
    fuzz_analyse("run");
    return 0;
}
