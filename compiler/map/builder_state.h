/* The inside of struct map_builder, for this folder. */
#ifndef COMPILER_MAP_BUILDER_STATE_H
#define COMPILER_MAP_BUILDER_STATE_H

#include "compiler/map/builder.h"
#include "compiler/map/module_file.h"
#include "compiler/software/layer.h"

/* A file, at one place in the process. */
struct module {
    struct module_file *file;
    bool has_code;      /* false if the file only lends its name */
    int64_t bias;       /* what to add to an address of the file, or without code to an offset */
    int64_t start, end; /* around all its mappings */
    bool has_data;      /* it was loaded with the rest of its file, and is no second view of some of the code */
    bool *used;         /* for each extent of the file; null if no code of the module is */
};

/* Bytes that ran, starting with an instruction. */
struct run {
    int64_t pc, end_pc;
    const uint8_t *bytes;
    struct module *module; /* null for code that was made at run time */
    bool from_file;        /* the bytes are those of the module's file */
    int64_t limit;         /* where the next function that its file describes starts */
};

/* A function of the map, before those that overlap are joined. */
struct candidate {
    struct map_function function;
    struct module *module; /* whose file has its bytes, or null */
};

struct map_builder {
    enum instruction_set set;
    struct module_file **files;
    struct module *modules;
    struct run *runs;
    int64_t *returns;
    uint64_t *asked; /* what map_builder_find_function has found */
    struct candidate *candidates;
    size_t file_count, module_count, run_count, return_count, asked_count, candidate_count;
    size_t file_capacity, module_capacity, run_capacity, return_capacity, asked_capacity, candidate_capacity;
    /* It keeps the texts and the inlined calls, and holds one module's sites at a time. */
    struct layer layer;
    struct program_map map;
    uint8_t *code;
    size_t function_capacity, piece_capacity, code_capacity, line_capacity, object_capacity, symbol_capacity;
};

/* The executable segment that has the byte at `pc`, at the process's addresses. It is empty if there is none. */
struct code_piece module_segment_at(const struct module *module, int64_t pc);
/* Of a `pc` in such a segment. */
const uint8_t *module_bytes(const struct module *module, int64_t pc);
/* Whether a user may name this symbol of a module. */
bool module_offers(const struct module *module, const struct elf_symbol *symbol);

/* The steps of map_builder_finish, in order. */

/* Fills `candidates`. The runs that it gives back, by address, are those that no file describes; the caller frees the
 * array. */
struct run *builder_find_functions(struct map_builder *builder, size_t *count);
/* Makes the map's functions and pieces. Of the candidates it keeps, by address, those that a file has the bytes of and
 * that overlap no other. */
void builder_join_functions(struct map_builder *builder, const struct run *runs, size_t count);
/* Adds the lines, inlined calls, objects and symbols, and says which functions are the runtime's. */
void builder_describe(struct map_builder *builder);

#endif
