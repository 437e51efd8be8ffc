/* The software layer while it is being built. */
#ifndef COMPILER_SOFTWARE_LAYER_H
#define COMPILER_SOFTWARE_LAYER_H

#include "compiler/mfir/software.h"
#include "compiler/software/code.h"

enum { LIMIT_NESTING = 256 }; /* of scopes and inlined calls */

struct layer {
    struct software_tables tables;
    size_t function_capacity, block_capacity, loop_capacity, call_capacity, site_capacity, inline_capacity;
    char **texts; /* all that the tables point to */
    size_t text_count, text_capacity;
    json_t *shared; /* the places of some of those, by their contents */
};

/* Takes over an allocated string. */
const char *layer_keep(struct layer *layer, char *text);
/* The same, but equal strings become one. */
const char *layer_share(struct layer *layer, char *text);
/* With no function, block, loop or line. */
struct software_site *layer_add_site(struct layer *layer, int64_t pc, const char *disassembly);
/* With its sites, blocks, loops and calls. Functions are added in the order of their addresses. */
void layer_add_function(struct layer *layer, const struct code *code, const struct map_function *function,
                        const struct footprint *footprint);
/* A function that did not run, with only the calls that return to those of `footprint` which lie in it. */
void layer_add_caller(struct layer *layer, const struct code *code, const struct map_function *function,
                      const struct footprint *footprint);
/* Gives the sites their files, lines and inlined calls, as far as the program has readable debug information. */
void layer_add_debug_information(struct layer *layer, const struct program_file *file);
/* Sets each function's `runtime`, once the sites have their lines. */
void layer_mark_runtime(struct layer *layer, const struct program_file *file);
void layer_add_objects(struct layer *layer, const struct elf_image *image);
/* What those three would give, from a map, which must outlive the layer. */
void layer_add_mapped(struct layer *layer, const struct program_map *map);
void layer_release(struct layer *layer);

#endif
