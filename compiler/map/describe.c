/* What the modules' files say of the map's functions. Each module in turn is put into a software layer, at the
 * addresses for which it was linked, and the layer's answers are copied into the map. */
#include "common/alloc.h"
#include "common/elf_debug.h"
#include "common/number.h"
#include "common/sorted.h"
#include "compiler/map/builder_state.h"

static void add_sites(struct map_builder *builder, const struct module *module, const struct map_function *function)
{
    struct decoded insn;
    for (int64_t pc = function->pc; pc < function->end_pc; pc += insn.length) {
        if (!crack_decode(builder->set, (uint64_t)pc, module_bytes(module, pc), (size_t)(function->end_pc - pc), &insn,
                          NULL, 0))
            insn.length = 1;
        layer_add_site(&builder->layer, pc - module->bias, NULL);
    }
}

static void fill_layer(struct map_builder *builder, const struct module *module)
{
    struct layer *layer = &builder->layer;
    struct software_tables *tables = &layer->tables;
    const struct program_file *file = &module->file->program;
    bool has_lines = elf_has_debug_information(program_file_debug_elf(file));
    tables->function_count = tables->site_count = 0;
    for (size_t i = 0; i < builder->candidate_count; i++) {
        const struct map_function *function = &builder->candidates[i].function;
        if (builder->candidates[i].module != module)
            continue;
        ARRAY_RESERVE(tables->functions, layer->function_capacity, tables->function_count + 1);
        tables->functions[tables->function_count++] = (struct software_function){
            function->pc - module->bias, function->end_pc - module->bias, .symbol = function->symbol};
        if (has_lines)
            add_sites(builder, module, function);
    }
    if (tables->site_count)
        layer_add_debug_information(layer, file);
    if (tables->function_count && module->file->is_executable)
        layer_mark_runtime(layer, file);
}

static void add_line(struct map_builder *builder, struct map_line line)
{
    ARRAY_RESERVE(builder->map.lines, builder->line_capacity, builder->map.line_count + 1);
    builder->map.lines[builder->map.line_count++] = line;
}

/* A function's last line ends with it, unless the next function starts there, and so has the say. */
static void copy_lines(struct map_builder *builder, const struct module *module,
                       const struct software_function *function)
{
    const struct software_tables *tables = &builder->layer.tables;
    struct map_line last = {0, NULL, MAP_NONE, MAP_NONE};
    for (size_t i = SORTED_BELOW(tables->sites, tables->site_count, function->pc);
         i < tables->site_count && tables->sites[i].pc < function->end_pc; i++) {
        const struct software_site *site = &tables->sites[i];
        if (site->file != last.file || site->line != last.line || site->inlined != last.inlined)
            add_line(builder, last = (struct map_line){site->pc + module->bias, site->file, site->line, site->inlined});
    }
    if (last.file || last.inlined != MAP_NONE)
        add_line(builder, (struct map_line){function->end_pc + module->bias, NULL, MAP_NONE, MAP_NONE});
}

static void settle_lines(struct program_map *map)
{
    SORT_BY_KEY(map->lines, map->line_count);
    size_t kept = 0;
    for (size_t i = 0; i < map->line_count; i++) {
        if (!kept || map->lines[kept - 1].pc != map->lines[i].pc)
            map->lines[kept++] = map->lines[i];
        else if (map->lines[i].file || map->lines[i].inlined != MAP_NONE)
            map->lines[kept - 1] = map->lines[i];
    }
    map->line_count = kept;
}

/* The code at a dynamic program's entry is libc's, whatever its name. */
static void copy_functions(struct map_builder *builder, const struct module *module)
{
    const struct software_tables *tables = &builder->layer.tables;
    const struct elf_image *image = &module->file->program.image;
    for (size_t i = 0; i < tables->function_count; i++) {
        const struct software_function *function = &tables->functions[i];
        bool starts = module->file->is_executable && image->interpreter && (uint64_t)function->pc == image->entry;
        SORTED_FIND(builder->map.functions, builder->map.function_count, function->pc + module->bias)->runtime |=
            function->runtime || starts;
        copy_lines(builder, module, function);
    }
}

static void add_object(struct map_builder *builder, const struct module *module, struct software_object object)
{
    struct program_map *map = &builder->map;
    int64_t address = object.address + module->bias;
    if (address < 0 || address > PROGRAM_MAP_LIMIT_ADDRESS - object.bytes)
        return;
    ARRAY_RESERVE(map->objects, builder->object_capacity, map->object_count + 1);
    map->objects[map->object_count++] = (struct map_object){address, object.bytes, object.name};
}

/* What the layer's objects leave of a segment. Smaller gaps are padding, or the linker's tables. */
static void add_unnamed_globals(struct map_builder *builder, const struct module *module,
                                const struct elf_segment *segment)
{
    enum { LEAST_GAP_BYTES = 4096 };
    if (!segment->writable || (segment->address | segment->memory_bytes) >= PROGRAM_MAP_LIMIT_ADDRESS)
        return;
    const struct software_tables *tables = &builder->layer.tables;
    const char *name = layer_share(&builder->layer, xformat(UNNAMED_GLOBALS "%s", module->file->name));
    int64_t from = (int64_t)segment->address, end = from + (int64_t)segment->memory_bytes;
    for (size_t i = 0; i <= tables->object_count && from < end; i++) {
        int64_t to = i < tables->object_count ? min_i64(tables->objects[i].address, end) : end;
        if (to - from >= LEAST_GAP_BYTES)
            add_object(builder, module, (struct software_object){from, to - from, name});
        if (i < tables->object_count)
            from = max_i64(from, tables->objects[i].address + tables->objects[i].bytes);
    }
}

static void copy_objects(struct map_builder *builder, const struct module *module)
{
    struct software_tables *tables = &builder->layer.tables;
    const struct elf_image *image = &module->file->program.image;
    layer_add_objects(&builder->layer, image);
    for (size_t i = 0; i < tables->object_count; i++)
        add_object(builder, module, tables->objects[i]);
    for (size_t i = 0; i < image->segment_count; i++)
        add_unnamed_globals(builder, module, &image->segments[i]);
    free(tables->objects);
    tables->objects = NULL;
    tables->object_count = 0;
}

/* Objects that overlap are of modules that were there at different times, and neither gets the address. */
static void settle_objects(struct program_map *map)
{
    SORT_BY_KEY(map->objects, map->object_count);
    size_t kept = 0;
    int64_t reached = 0;
    for (size_t i = 0; i < map->object_count; i++) {
        struct map_object object = map->objects[i];
        int64_t end = object.address + object.bytes;
        if (object.address >= reached && (i + 1 == map->object_count || map->objects[i + 1].address >= end))
            map->objects[kept++] = object;
        reached = end > reached ? end : reached;
    }
    map->object_count = kept;
}

static bool is_wanted(const struct map_builder *builder, const struct module *module, uint64_t address)
{
    for (size_t i = 0; i < builder->asked_count; i++)
        if (builder->asked[i] == address)
            return true;
    const struct map_function *function =
        SORTED_FLOOR(builder->map.functions, builder->map.function_count, (int64_t)address);
    return module->used && function && (int64_t)address < function->end_pc;
}

/* Every alias and label of the map's functions, and whatever a user has asked for. */
static void copy_symbols(struct map_builder *builder, const struct module *module)
{
    struct program_map *map = &builder->map;
    const struct elf_image *image = &module->file->program.image;
    size_t first = map->symbol_count;
    for (size_t i = 0; i < image->symbol_count; i++) {
        const struct elf_symbol *symbol = &image->symbols[i];
        uint64_t address = symbol->address + (uint64_t)module->bias;
        if (!module_offers(module, symbol) || !is_wanted(builder, module, address))
            continue;
        int64_t flags = (symbol->function ? MAP_SYMBOL_FUNCTION : 0) | (symbol->local ? MAP_SYMBOL_LOCAL : 0) |
                        (symbol->indirect ? MAP_SYMBOL_INDIRECT : 0) |
                        (map->symbol_count == first ? MAP_SYMBOL_STARTS_MODULE : 0);
        ARRAY_RESERVE(map->symbols, builder->symbol_capacity, map->symbol_count + 1);
        map->symbols[map->symbol_count++] = (struct map_symbol){(int64_t)address, flags, symbol->name};
    }
}

void builder_describe(struct map_builder *builder)
{
    struct program_map *map = &builder->map;
    for (size_t i = 0; i < builder->module_count; i++) {
        const struct module *module = &builder->modules[i];
        fill_layer(builder, module);
        copy_functions(builder, module);
        copy_symbols(builder, module);
        if (module->has_data)
            copy_objects(builder, module);
    }
    settle_lines(map);
    settle_objects(map);
    const struct software_tables *tables = &builder->layer.tables;
    map->inlines = xcalloc(tables->inline_count + 1, sizeof *map->inlines);
    for (; map->inline_count < tables->inline_count; map->inline_count++) {
        const struct software_inline *call = &tables->inlines[map->inline_count];
        map->inlines[map->inline_count] =
            (struct map_inline){call->parent, call->name, call->file, call->line, call->callee_file};
    }
}
