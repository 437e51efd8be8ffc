/* What the assembler produces, and its form as an ELF32 executable. */
#ifndef SIM_WORKLOAD_OBJECT_H
#define SIM_WORKLOAD_OBJECT_H

#include "common/elf.h"

struct object_section {
    uint32_t address, *words;
    size_t count, capacity;
};

struct object_label {
    char name[32];
    uint32_t address;
    bool function; /* it lasts until the next function, or the end of the text */
};

struct object {
    struct object_section text, data;
    struct object_label *labels; /* by address */
    size_t label_count, label_capacity;
};

bool object_link(const struct object *object, struct elf_image *image, struct error *err);

#endif
