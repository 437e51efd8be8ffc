/* An ELF image, with libelf's handles on it and on its debug files. */
#ifndef COMPILER_SOFTWARE_PROGRAM_FILE_H
#define COMPILER_SOFTWARE_PROGRAM_FILE_H

#include "common/elf.h"
#include <libelf.h>

struct program_file {
    struct elf_image image;
    Elf *elf, *debug_elf, *shared_debug_elf; /* each may be null */
};

/* Once `image` has been read. */
void program_file_open(struct program_file *file);
/* Also safe on a zeroed file. */
void program_file_release(struct program_file *file);

/* The one with the DWARF, if any has. */
static inline Elf *program_file_debug_elf(const struct program_file *file)
{
    return file->debug_elf ? file->debug_elf : file->elf;
}

#endif
