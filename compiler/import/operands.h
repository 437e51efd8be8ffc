/* What a log's disassembly says about an instruction. A log does not name its instruction set, so each syntax is tried
 * on the first texts, and the one that knows most of their words is used. */
#ifndef COMPILER_IMPORT_OPERANDS_H
#define COMPILER_IMPORT_OPERANDS_H

#include "common/error.h"
#include <stdint.h>

enum { OPERAND_RESULTS = 4, OPERAND_SOURCES = 6, OPERAND_REGISTERS = 256, IMPORT_TEXT_BYTES = 128 };

/* Each syntax numbers the registers in its own way. 0 is none, and ends a list. */
struct operands {
    int16_t unit, control; /* -1 where the text does not say */
    uint8_t results[OPERAND_RESULTS], sources[OPERAND_SOURCES];
    bool microcode_branch; /* it branches among its instruction's micro-ops */
    uint32_t text_hash;    /* 0 without a text */
};

struct operand_reader;

/* `isa` is "riscv", "arm", "x86", or null for any. */
struct operand_reader *operand_reader_create(const char *isa, struct error *err);
void operand_reader_destroy(struct operand_reader *reader);
/* Shows a text that will be read later, so that the syntax is chosen before the first is read. */
void operand_reader_sample(struct operand_reader *reader, const char *text);
struct operands operand_reader_read(struct operand_reader *reader, const char *text);
/* Null if the syntax knew no word of any text. */
const char *operand_reader_isa(const struct operand_reader *reader);
/* The first few mnemonics that were not known, between spaces. */
const char *operand_reader_unknown(const struct operand_reader *reader);

#endif
