/* The stored form of program maps, and what the builder makes of code that no file describes. */
#include "common/alloc.h"
#include "common/file.h"
#include "compiler/map/builder.h"
#include "tests/support/check.h"
#include <stdlib.h>
#include <string.h>

#define ADD_CODE(builder, pc, ...) \
    map_builder_add_code(builder, pc, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static struct program_map *finish(struct map_builder *builder)
{
    size_t bytes;
    struct error err;
    void *stored = map_builder_finish(builder, &bytes, &err);
    map_builder_destroy(builder);
    struct program_map *map = program_map_parse(stored, bytes, "the test", &err);
    free(stored);
    REQUIRE_OK(map, &err);
    return map;
}

static void check_function(const struct map_function *function, int64_t pc, int64_t end_pc, const char *name)
{
    CHECK_EQUAL(function->pc, pc);
    CHECK_EQUAL(function->end_pc, end_pc);
    CHECK_TEXT(function->name, name);
}

TEST(generated_code_is_divided_by_its_flow)
{
    struct map_builder *builder = map_builder_create(SET_X86_64);
    ADD_CODE(builder, 0x1000, 0x74, 0x0e);                /* jz 0x1010 */
    ADD_CODE(builder, 0x1010, 0xe8, 0x01, 0, 0, 0);       /* call 0x1016 */
    ADD_CODE(builder, 0x1015, 0xc3);                      /* ret */
    ADD_CODE(builder, 0x1016, 0xe9, 0xe5, 0xef, 0x10, 0); /* jmp 0x110000 */
    ADD_CODE(builder, 0x110000, 0xc3);
    struct program_map *map = finish(builder);
    REQUIRE(map->function_count == 3);
    check_function(&map->functions[0], 0x1000, 0x1016, "jit_0x1000");
    check_function(&map->functions[1], 0x1016, 0x101b, "jit_0x1016");
    check_function(&map->functions[2], 0x110000, 0x110001, "jit_0x110000");
    CHECK_TEXT(map->functions[0].module, "[jit]");
    CHECK_EQUAL(map->code_bytes, 2 + 5 + 1 + 5 + 1);
    program_map_destroy(map);
}

TEST(bytes_that_changed_are_left_out)
{
    struct map_builder *builder = map_builder_create(SET_X86_64);
    ADD_CODE(builder, 0x1000, 0x90, 0x90, 0xc3);
    ADD_CODE(builder, 0x1001, 0x50, 0xc3);
    ADD_CODE(builder, 0x2000, 0x90, 0x58, 0xc3);
    ADD_CODE(builder, 0x2001, 0x58, 0xc3);
    struct program_map *map = finish(builder);
    CHECK_EQUAL(map->function_count, 2);
    REQUIRE(map->piece_count == 1 && map->code_bytes == 3);
    CHECK_EQUAL(map->pieces[0].pc, 0x2000);
    CHECK_EQUAL(memcmp(map->code, "\x90\x58\xc3", 3), 0);
    program_map_destroy(map);
}

TEST(a_file_that_cannot_be_read_lends_its_name)
{
    struct map_builder *builder = map_builder_create(SET_X86_64);
    map_builder_add_mapping(builder, SOURCE_DIRECTORY "/no-such-folder/kernels.bin", 0x5000, 0x6000, 0x2000, false);
    ADD_CODE(builder, 0x5010, 0xc3);
    struct program_map *map = finish(builder);
    REQUIRE(map->function_count == 1);
    check_function(&map->functions[0], 0x5010, 0x5011, "kernels.bin+0x2010");
    CHECK_TEXT(map->functions[0].module, "kernels.bin");
    program_map_destroy(map);
}

/* tests/stored/v2/program.map holds this, and never changes. */
struct sample {
    struct program_map map;
    struct map_function functions[2];
    struct map_piece pieces[1];
    struct map_line lines[2];
    struct map_inline inlines[1];
    struct map_object objects[1];
    struct map_symbol symbols[3];
};

static void sample_fill(struct sample *sample)
{
    *sample = (struct sample){
        {SET_X86_64, sample->functions, sample->pieces, sample->lines, sample->inlines, sample->objects,
         sample->symbols, 2, 1, 2, 1, 1, 3, (const uint8_t *)"\x90\xc3\xc3", 3, NULL},
        {{0x1000, 0x1002, "_ZN3app3runEi", NULL, "app", 0}, {0x1002, 0x1003, NULL, "libc.so.6+0x2", "libc.so.6", 1}},
        {{0x1000, 0x1003}},
        {{0x1000, "/src/app.h", 7, 0}, {0x1002, NULL, MAP_NONE, MAP_NONE}},
        {{MAP_NONE, "step", "/src/app.cc", 12, "/src/app.h"}},
        {{0x4000, 64, "table"}},
        {{0x1000, MAP_SYMBOL_FUNCTION | MAP_SYMBOL_STARTS_MODULE, "_ZN3app3runEi"},
         {0x1002, MAP_SYMBOL_FUNCTION | MAP_SYMBOL_STARTS_MODULE, "run"},
         {0x1002, MAP_SYMBOL_FUNCTION | MAP_SYMBOL_INDIRECT, "memcpy"}}};
}

static char *read_stored(size_t *bytes)
{
    struct error err;
    char *stored = file_read(SOURCE_DIRECTORY "/tests/stored/v2/program.map", 4096, bytes, &err);
    REQUIRE_OK(stored, &err);
    return stored;
}

static struct program_map *parse_stored(void)
{
    size_t bytes;
    struct error err;
    char *stored = read_stored(&bytes);
    struct program_map *map = program_map_parse(stored, bytes, "the sample", &err);
    free(stored);
    REQUIRE_OK(map, &err);
    return map;
}

TEST(a_stored_map_stays_readable)
{
    struct program_map *map = parse_stored();
    REQUIRE(map->function_count == 2 && map->line_count == 2 && map->inline_count == 1 && map->object_count == 1);
    CHECK_TEXT(map->functions[0].symbol, "_ZN3app3runEi");
    check_function(&map->functions[1], 0x1002, 0x1003, "libc.so.6+0x2");
    CHECK_EQUAL(map->functions[1].runtime, 1);
    CHECK_EQUAL(map->code[1], 0xc3);
    CHECK_TEXT(map->lines[0].file, "/src/app.h");
    CHECK_EQUAL(map->lines[1].line, MAP_NONE);
    CHECK_EQUAL(map->inlines[0].line, 12);
    CHECK_TEXT(map->objects[0].name, "table");
    program_map_destroy(map);
}

TEST(a_name_is_looked_for_in_the_executable_first)
{
    struct error err;
    uint64_t address = 0;
    struct program_map *map = parse_stored();
    CHECK_EQUAL(program_map_find_function(map, "run", &address, &err), true);
    CHECK_EQUAL(address, 0x1000);
    CHECK_EQUAL(program_map_find_function(map, "memcpy", &address, &err), false);
    CHECK_CONTAINS(err.text, "chosen at run time");
    CHECK_EQUAL(program_map_find_function(map, "rum", &address, &err), false);
    CHECK_CONTAINS(err.text, "no symbol 'rum'");
    program_map_destroy(map);
}

TEST(a_cut_or_newer_map_is_refused)
{
    size_t bytes;
    struct error err;
    char *stored = read_stored(&bytes);
    for (size_t kept = 0; kept < bytes; kept++) {
        CHECK_EQUAL(program_map_parse(stored, kept, "the sample", &err) == NULL, true);
        CHECK_CONTAINS(err.text, "the sample");
    }
    stored[7] = 2;
    CHECK_EQUAL(program_map_parse(stored, bytes, "the sample", &err) == NULL, true);
    CHECK_CONTAINS(err.text, "version 2");
    free(stored);
}

TEST(a_map_that_contradicts_itself_is_refused)
{
    struct sample sample;
    const struct {
        int64_t *cell, value;
        const char *words;
    } faults[] = {
        {&sample.functions[1].pc, 0x1001, "at its functions"},   {&sample.pieces[0].end_pc, 0x1004, "at its code"},
        {&sample.lines[0].inlined, 1, "at its lines"},           {&sample.inlines[0].parent, 0, "at its inlines"},
        {&sample.objects[0].bytes, INT64_MAX, "at its objects"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        size_t bytes;
        struct error err;
        sample_fill(&sample);
        *faults[i].cell = faults[i].value;
        void *stored = program_map_store(&sample.map, &bytes, &err);
        CHECK_EQUAL(program_map_parse(stored, bytes, "the sample", &err) == NULL, true);
        CHECK_CONTAINS(err.text, faults[i].words);
        free(stored);
    }
}

TEST(a_map_that_could_not_be_read_for_its_size_is_not_stored)
{
    size_t bytes;
    struct error err;
    struct program_map map = {.code_bytes = PROGRAM_MAP_LIMIT_BYTES + 1};
    CHECK_EQUAL(program_map_store(&map, &bytes, &err) == NULL, true);
    CHECK_CONTAINS(err.text, "limit of 1 GiB");
}
