/* Makes a program map from a process's files, on the host where it ran. */
#ifndef COMPILER_MAP_BUILDER_H
#define COMPILER_MAP_BUILDER_H

#include "common/program_map.h"

struct map_builder;

struct map_builder *map_builder_create(enum instruction_set set);
void map_builder_destroy(struct map_builder *builder);

/* The process has mapped part of a file as code. The file is read now, so it may be deleted later; one that is no
 * ELF file, or cannot be read, only lends its name. */
void map_builder_add_mapping(struct map_builder *builder, const char *path, uint64_t start, uint64_t end,
                             uint64_t file_offset, bool is_executable_file);
/* A function of the files so far, by the rules and with the errors of elf_require_symbol; the executable's first. */
bool map_builder_find_function(struct map_builder *builder, const char *name, uint64_t *address, struct error *err);

/* These bytes ran, starting with an instruction. */
void map_builder_add_code(struct map_builder *builder, uint64_t pc, const uint8_t *bytes, size_t byte_count);
/* A call that returns here was open, though its code may not have been added. */
void map_builder_add_return(struct map_builder *builder, uint64_t return_address);

/* As program_map_store. It is the last call but map_builder_destroy. */
void *map_builder_finish(struct map_builder *builder, size_t *bytes, struct error *err);

#endif
