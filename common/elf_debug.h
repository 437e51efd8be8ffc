/* A program's separate debug file, for common/elf.c. */
#ifndef COMMON_ELF_DEBUG_H
#define COMMON_ELF_DEBUG_H

#include "common/elf.h"
#include <libelf.h>

/* If elf_copy joined a debug file to these bytes, parts them again. */
void elf_debug_split(struct elf_image *image);
/* Loads the debug file of the program at `path`, if that has no debug information itself and the file is to be found.
 */
void elf_debug_find(struct elf_image *image, Elf *elf, const char *path);

#endif
