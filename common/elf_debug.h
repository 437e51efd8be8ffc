/* A program's sections and separate debug files. */
#ifndef COMMON_ELF_DEBUG_H
#define COMMON_ELF_DEBUG_H

#include "common/elf.h"
#include <gelf.h>

/* If elf_copy joined a debug file to these bytes, parts them again. */
void elf_debug_split(struct elf_image *image);
/* Loads the debug file of the program at `path`, if that has no debug information itself and the file is to be found;
 * and the file that either shares with others. */
void elf_debug_find(struct elf_image *image, Elf *elf, const char *path);

/* Null if there is none. */
Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header);
bool elf_has_debug_information(Elf *elf);

#endif
