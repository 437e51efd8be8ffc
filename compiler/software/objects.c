/* The program's global objects, from its symbols. */
#include "common/alloc.h"
#include "common/demangle.h"
#include "compiler/software/layer.h"
#include <stdlib.h>

void layer_add_objects(struct layer *layer, const struct elf_image *image)
{
    struct elf_symbol *symbols = xcalloc(image->symbol_count + 1, sizeof *symbols);
    size_t count = 0;
    for (size_t i = 0; i < image->symbol_count; i++) {
        const struct elf_symbol *symbol = &image->symbols[i];
        if (symbol->object && symbol->bytes && (symbol->address | symbol->bytes) < INT64_MAX / 2)
            symbols[count++] = *symbol;
    }
    qsort(symbols, count, sizeof *symbols, elf_compare_symbols);

    struct software_tables *tables = &layer->tables;
    tables->objects = xcalloc(count + 1, sizeof *tables->objects);
    uint64_t end = 0;
    for (const struct elf_symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        if (symbol->address < end)
            continue;
        end = symbol->address + symbol->bytes;
        tables->objects[tables->object_count++] = (struct software_object){
            (int64_t)symbol->address, (int64_t)symbol->bytes, layer_share(layer, demangle_short(symbol->name))};
    }
    free(symbols);
}
