/* A program map: all that is needed to name the code and data of a process, without its files. It has the modules
 * (the executable, its libraries, and code that was made at run time), and for the code that ran, the functions with
 * their bytes, lines and inlined calls. A recording holds one, and its traces carry it in place of an ELF file. */
#ifndef COMMON_PROGRAM_MAP_H
#define COMMON_PROGRAM_MAP_H

#include "common/error.h"
#include "common/instruction_set.h"
#include <stddef.h>
#include <stdint.h>

struct program_map;

/* From a copy of its stored form; `name` is for errors. */
struct program_map *program_map_parse(const void *data, size_t bytes, const char *name, struct error *err);
void program_map_destroy(struct program_map *map);
/* Where the function that a user named starts, by the rules and with the errors of elf_require_symbol. */
bool program_map_find_function(const struct program_map *map, const char *name, uint64_t *address, struct error *err);

#endif
