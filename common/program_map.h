/* A program map: all that is needed to name the code and data of a process, without its files. It has the modules
 * (the executable, its libraries, and code that was made at run time), and for the code that ran, the functions with
 * their bytes, lines and inlined calls. A recording holds one, and its traces carry it in place of an ELF file. */
#ifndef COMMON_PROGRAM_MAP_H
#define COMMON_PROGRAM_MAP_H

#include "common/error.h"
#include "common/instruction_set.h"
#include <stddef.h>
#include <stdint.h>

/* The limit of the stored form, before compression. */
#define PROGRAM_MAP_LIMIT_BYTES ((size_t)1 << 30)
/* Above every address of a map, which leaves room to add a branch's offset. */
#define PROGRAM_MAP_LIMIT_ADDRESS (INT64_C(1) << 61)
enum { MAP_NONE = -1 };

/* Addresses are the process's, and ranges leave out their `end_pc`. Each table but `inlines` and `symbols` is in the
 * order of its first member, and its ranges are disjoint. */
struct map_function {
    int64_t pc, end_pc;
    const char *symbol; /* or null */
    const char *name;   /* of one without a symbol */
    const char *module;
    int64_t runtime; /* as in the software layer: 0, 1 or MAP_NONE */
};

/* Code whose bytes are known. They follow those of the piece before it in `code`. */
struct map_piece {
    int64_t pc, end_pc;
};

/* It holds up to the next one. */
struct map_line {
    int64_t pc;
    const char *file; /* or null */
    int64_t line;     /* or MAP_NONE */
    int64_t inlined;  /* a row of `inlines`, or MAP_NONE */
};

struct map_inline {
    int64_t parent; /* an earlier row, or MAP_NONE */
    const char *name, *file;
    int64_t line;
    const char *callee_file;
};

struct map_object {
    int64_t address, bytes;
    const char *name;
};

enum { MAP_SYMBOL_FUNCTION = 1, MAP_SYMBOL_LOCAL = 2, MAP_SYMBOL_INDIRECT = 4, MAP_SYMBOL_STARTS_MODULE = 8 };

/* A name that a user may give for an address. Modules come in the order in which they are searched. */
struct map_symbol {
    int64_t address, flags;
    const char *name;
};

struct program_map {
    enum instruction_set set;
    struct map_function *functions;
    struct map_piece *pieces;
    struct map_line *lines;
    struct map_inline *inlines;
    struct map_object *objects;
    struct map_symbol *symbols;
    size_t function_count, piece_count, line_count, inline_count, object_count, symbol_count;
    const uint8_t *code;
    size_t code_bytes;
    void *storage; /* of a parsed map's texts and code */
};

/* The stored form, which the caller frees; null if it is above the limit. Equal texts should be one string, which is
 * then stored once. */
void *program_map_store(const struct program_map *map, size_t *bytes, struct error *err);
/* Whether these bytes start as a stored map does. */
bool program_map_recognize(const void *data, size_t bytes);

/* From a copy of its stored form; `name` is for errors. */
struct program_map *program_map_parse(const void *data, size_t bytes, const char *name, struct error *err);
void program_map_destroy(struct program_map *map);
/* Where the function that a user named starts, by the rules and with the errors of elf_require_symbol. */
bool program_map_find_function(const struct program_map *map, const char *name, uint64_t *address, struct error *err);

#endif
