/* A program's code, divided into functions. It comes from an executable, or from a program map. */
#ifndef COMPILER_SOFTWARE_CODE_H
#define COMPILER_SOFTWARE_CODE_H

#include "common/program_map.h"
#include "compiler/software/architecture.h"
#include "compiler/software/program_file.h"

/* Code whose bytes are known. */
struct code_piece {
    int64_t pc, end_pc;
    const unsigned char *bytes;
};

struct code {
    struct program_file file;                /* zeroed if there is a map */
    const struct architecture *architecture; /* of the file; null if its code cannot be decoded */
    struct program_map *map;
    /* Each by address, and disjoint. A function of an executable has no `name` and no `module`. */
    struct map_function *functions;
    struct code_piece *pieces;
    size_t function_count, function_capacity, piece_count, piece_capacity;
    struct map_function *stubs; /* of an executable, by address; each owns its `symbol` */
    size_t stub_count, stub_capacity;
};

/* Whichever of the two the file is. `as_linked` is as for elf_read_traced. The caller releases the code, also after a
 * failure. */
bool code_load(struct code *code, const char *path, bool as_linked, struct error *err);
/* Finds the functions of an executable. Code that no function symbol covers, as in a stripped program, is divided at
 * the targets of calls: those that the code spells out, and those in `footprint`. */
void code_divide(struct code *code, const struct footprint *footprint);
void code_release(struct code *code);

/* Null outside the code. */
const struct map_function *code_function_at(const struct code *code, int64_t pc);
const struct code_piece *code_piece_at(const struct code *code, int64_t pc);
/* The caller frees it. */
char *code_function_name(const struct map_function *function);

/* False if no whole instruction starts at `pc` and ends by `end_pc`. `text` is null, or receives the disassembly. */
bool code_decode(const struct code *code, int64_t pc, int64_t end_pc, struct decoded *decoded, char *text);

#endif
