#include "compiler/map/builder_state.h"

#include "common/alloc.h"
#include "common/number.h"
#include <stdlib.h>
#include <string.h>

struct map_builder *map_builder_create(enum instruction_set set)
{
    struct map_builder *builder = xcalloc(1, sizeof *builder);
    builder->set = set;
    return builder;
}

static void release_map(struct map_builder *builder)
{
    free(builder->map.functions);
    free(builder->map.pieces);
    free(builder->map.lines);
    free(builder->map.inlines);
    free(builder->map.objects);
    free(builder->map.symbols);
    free(builder->code);
}

void map_builder_destroy(struct map_builder *builder)
{
    if (!builder)
        return;
    release_map(builder);
    layer_release(&builder->layer);
    for (size_t i = 0; i < builder->file_count; i++)
        module_file_close(builder->files[i]);
    for (size_t i = 0; i < builder->module_count; i++)
        free(builder->modules[i].used);
    for (size_t i = 0; i < builder->run_count; i++)
        free((void *)builder->runs[i].bytes);
    free(builder->files);
    free(builder->modules);
    free(builder->runs);
    free(builder->returns);
    free(builder->asked);
    free(builder->candidates);
    free(builder);
}

static bool is_address(uint64_t address)
{
    return address < PROGRAM_MAP_LIMIT_ADDRESS / 2;
}

static struct module_file *file_at(struct map_builder *builder, const char *path, bool is_executable)
{
    for (size_t i = builder->file_count; i--;)
        if (module_file_is(builder->files[i], path))
            return builder->files[i];
    ARRAY_RESERVE(builder->files, builder->file_capacity, builder->file_count + 1);
    return builder->files[builder->file_count++] = module_file_open(path, builder->set, is_executable);
}

/* The executable's modules come first, and then the others as they were loaded. */
static struct module *add_module(struct map_builder *builder, struct module module)
{
    size_t place = 0;
    for (size_t i = 0; i < builder->module_count; i++) {
        struct module *known = &builder->modules[i];
        if (known->file == module.file && known->has_code == module.has_code && known->bias == module.bias)
            return known;
        place += known->file->is_executable || !module.file->is_executable;
    }
    ARRAY_RESERVE(builder->modules, builder->module_capacity, builder->module_count + 1);
    memmove(builder->modules + place + 1, builder->modules + place, (builder->module_count++ - place) * sizeof module);
    builder->modules[place] = module;
    return &builder->modules[place];
}

void map_builder_add_mapping(struct map_builder *builder, const char *path, uint64_t start, uint64_t end,
                             uint64_t file_offset, bool is_executable_file)
{
    if (start >= end || !is_address(end) || !is_address(file_offset))
        return;
    struct module_file *file = file_at(builder, path, is_executable_file);
    const struct elf_segment *segment = module_file_segment(file, file_offset, end - start);
    if (segment && !is_address(segment->address))
        segment = NULL;
    int64_t bias = (int64_t)(start - file_offset - (segment ? segment->address - segment->file_offset : 0));
    struct module *module =
        add_module(builder, (struct module){file, segment != NULL, bias, (int64_t)start, .end = (int64_t)end});
    module->start = min_i64(module->start, (int64_t)start);
    module->end = max_i64(module->end, (int64_t)end);
    module->has_data |= segment && file_offset <= segment->file_offset;
}

struct code_piece module_segment_at(const struct module *module, int64_t pc)
{
    const struct elf_image *image = &module->file->program.image;
    for (size_t i = 0; module->has_code && i < image->segment_count; i++) {
        const struct elf_segment *segment = &image->segments[i];
        uint64_t start = segment->address + (uint64_t)module->bias;
        if (segment->executable && is_address(start) && (uint64_t)pc - start < segment->file_bytes)
            return (struct code_piece){(int64_t)start, (int64_t)(start + segment->file_bytes), segment->data};
    }
    return (struct code_piece){0};
}

const uint8_t *module_bytes(const struct module *module, int64_t pc)
{
    struct code_piece segment = module_segment_at(module, pc);
    return segment.bytes + (pc - segment.pc);
}

/* The dynamic linker has private copies of some of libc's functions, which nobody means. */
bool module_offers(const struct module *module, const struct elf_symbol *symbol)
{
    return module->has_data && !(module->file->is_loader && symbol->local);
}

bool map_builder_find_function(struct map_builder *builder, const char *name, uint64_t *address, struct error *err)
{
    struct elf_image *images = xcalloc(builder->module_count + 1, sizeof *images);
    for (size_t i = 0; i < builder->module_count; i++) {
        const struct module *module = &builder->modules[i];
        const struct elf_image *image = &module->file->program.image;
        images[i].stale_debug_file = image->stale_debug_file;
        images[i].symbols = xcalloc(image->symbol_count + 1, sizeof *image->symbols);
        for (size_t j = 0; j < image->symbol_count; j++) {
            struct elf_symbol symbol = image->symbols[j];
            symbol.address += (uint64_t)module->bias;
            if (module_offers(module, &symbol))
                images[i].symbols[images[i].symbol_count++] = symbol;
        }
    }
    bool found = elf_require_address(images, builder->module_count, name, address, err);
    if (found) {
        ARRAY_RESERVE(builder->asked, builder->asked_capacity, builder->asked_count + 1);
        builder->asked[builder->asked_count++] = *address;
    }
    for (size_t i = 0; i < builder->module_count; i++)
        free(images[i].symbols);
    free(images);
    return found;
}

void map_builder_add_code(struct map_builder *builder, uint64_t pc, const uint8_t *bytes, size_t byte_count)
{
    if (!byte_count || !is_address(pc))
        return;
    ARRAY_RESERVE(builder->runs, builder->run_capacity, builder->run_count + 1);
    builder->runs[builder->run_count++] =
        (struct run){(int64_t)pc, (int64_t)(pc + byte_count), .bytes = memcpy(xmalloc(byte_count), bytes, byte_count)};
}

void map_builder_add_return(struct map_builder *builder, uint64_t return_address)
{
    if (!return_address || !is_address(return_address))
        return;
    ARRAY_RESERVE(builder->returns, builder->return_capacity, builder->return_count + 1);
    builder->returns[builder->return_count++] = (int64_t)return_address;
}

void *map_builder_finish(struct map_builder *builder, size_t *bytes, struct error *err)
{
    size_t count;
    struct run *undescribed = builder_find_functions(builder, &count);
    builder_join_functions(builder, undescribed, count);
    free(undescribed);
    builder_describe(builder);
    builder->map.set = builder->set;
    builder->map.code = builder->code;
    return program_map_store(&builder->map, bytes, err);
}
