/* The symbols of a loaded image, by name and by address. */
#include "common/demangle.h"
#include "common/elf.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A C++ function answers to its name with or without its parameters, unless that names several. */
static const struct elf_symbol *find_demangled(const struct elf_image *image, const char *name)
{
    const struct elf_symbol *found = NULL;
    for (size_t i = 0; i < image->symbol_count; i++) {
        char *plain = demangle(image->symbols[i].name, strchr(name, '(') != NULL);
        bool same = plain && strcmp(plain, name) == 0;
        free(plain);
        if (same && found && found->address != image->symbols[i].address)
            return NULL;
        found = same ? &image->symbols[i] : found;
    }
    return found;
}

const struct elf_symbol *elf_find_symbol(const struct elf_image *image, const char *name)
{
    const struct elf_symbol *found = NULL;
    for (size_t i = 0; i < image->symbol_count; i++)
        if (strcmp(image->symbols[i].name, name) == 0 && (!found || (found->local && !image->symbols[i].local)))
            found = &image->symbols[i];
    return found ? found : find_demangled(image, name);
}

static int locate(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct elf_symbol *function = element;
    return address < function->address ? -1 : address - function->address >= function->bytes;
}

const struct elf_symbol *elf_function_at(const struct elf_image *image, uint64_t address)
{
    if (!image->function_count)
        return NULL;
    return bsearch(&address, image->functions, image->function_count, sizeof *image->functions, locate);
}

struct elf_place elf_describe(const struct elf_image *image, uint64_t address)
{
    struct elf_place place;
    const struct elf_symbol *function = elf_function_at(image, address);
    if (function)
        snprintf(place.text, sizeof place.text, "0x%" PRIx64 " (%.200s+0x%" PRIx64 ")", address, function->name,
                 address - function->address);
    else
        snprintf(place.text, sizeof place.text, "0x%" PRIx64, address);
    return place;
}
