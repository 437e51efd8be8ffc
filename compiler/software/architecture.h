/* The instruction sets whose executables the software layer can divide into blocks. */
#ifndef COMPILER_SOFTWARE_ARCHITECTURE_H
#define COMPILER_SOFTWARE_ARCHITECTURE_H

#include "common/elf.h"
#include "compiler/software/footprint.h"
#include "sim/crack/crack.h"

enum { CODE_TEXT_BYTES = 128 };

struct architecture {
    unsigned machine; /* e_machine */
    enum transfer_rule transfers;
    bool has_stubs; /* that stubs.h finds */
    /* False if `bytes` do not start with a whole instruction. `text` is null, or receives the disassembly. */
    bool (*decode)(const struct elf_image *image, uint64_t pc, const unsigned char *bytes, size_t count,
                   struct decoded *decoded, char *text);
};

/* Null for any other. */
const struct architecture *architecture_of(const struct elf_image *image);

#endif
