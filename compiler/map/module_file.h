/* A file that a process has mapped as code. Addresses here are those for which it was linked. */
#ifndef COMPILER_MAP_MODULE_FILE_H
#define COMPILER_MAP_MODULE_FILE_H

#include "compiler/software/program_file.h"
#include <sys/stat.h>

/* A function that the file describes. */
struct extent {
    int64_t pc, end_pc;
    const char *symbol; /* or null; of a stub, that of what it leads to */
    bool stub;
};

struct module_file {
    char *path;
    const char *name; /* without the folders */
    struct stat status;
    struct program_file program; /* zeroed if it is no ELF file of the instruction set, or cannot be read */
    bool is_executable;
    bool is_runtime, is_loader; /* one of the languages' own libraries; the dynamic linker */
    struct extent *extents;     /* by address, disjoint; null until module_file_divide */
    size_t extent_count, extent_capacity;
    struct elf_symbol *labels; /* symbols without a type, by address; also from module_file_divide */
    size_t label_count;
};

struct module_file *module_file_open(const char *path, enum instruction_set set, bool is_executable);
void module_file_close(struct module_file *file);
/* Whether opening `path` now would give nothing newer. */
bool module_file_is(const struct module_file *file, const char *path);

/* The executable segment of which a mapping shows a part, or null. */
const struct elf_segment *module_file_segment(const struct module_file *file, uint64_t offset, uint64_t bytes);
/* Finds the extents, if that has not been done: stubs, then symbols, then entries of the unwind table. */
void module_file_divide(struct module_file *file);
/* After that: the label at exactly this address, or null. Assembly often marks a function with nothing more. */
const char *module_file_label(const struct module_file *file, uint64_t address);

#endif
