/* A program's code, divided into functions. */
#ifndef COMPILER_SOFTWARE_CODE_H
#define COMPILER_SOFTWARE_CODE_H

#include "common/elf.h"
#include "compiler/software/footprint.h"
#include "sim/isa/insn.h"
#include <libelf.h>

struct code_range {
    int64_t pc, end_pc;
    const unsigned char *bytes;
    const char *symbol; /* of a function, if it has one */
};

struct code {
    struct elf_image image;
    Elf *elf, *debug_elf;         /* the second is its separate debug file, or null */
    struct code_range *functions; /* by address, disjoint */
    size_t function_count, function_capacity;
};

/* Code that no function symbol covers, as in a stripped program, is divided at the targets of calls: those that the
 * code spells out, and those in `footprint`. */
bool code_load(struct code *code, const char *elf_path, const struct footprint *footprint, struct error *err);
void code_release(struct code *code);

/* Null outside the code. */
const struct code_range *code_function_at(const struct code *code, int64_t pc);
/* The caller frees it. */
char *code_function_name(const struct code_range *function);
/* False if no whole instruction starts at `pc` inside `range`. */
bool code_decode(const struct code *code, const struct code_range *range, int64_t pc, struct insn *insn);

#endif
