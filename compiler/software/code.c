#include "compiler/software/code.h"

#include "common/alloc.h"
#include "common/demangle.h"
#include "common/file.h"
#include "common/number.h"
#include "common/sorted.h"
#include <errno.h>
#include <inttypes.h>
#include <string.h>

const struct map_function *code_function_at(const struct code *code, int64_t pc)
{
    const struct map_function *function = SORTED_FLOOR(code->functions, code->function_count, pc);
    return function && pc < function->end_pc ? function : NULL;
}

const struct code_piece *code_piece_at(const struct code *code, int64_t pc)
{
    const struct code_piece *piece = SORTED_FLOOR(code->pieces, code->piece_count, pc);
    return piece && pc < piece->end_pc ? piece : NULL;
}

bool code_decode(const struct code *code, int64_t pc, int64_t end_pc, struct decoded *decoded, char *text)
{
    const struct code_piece *piece = pc < end_pc ? code_piece_at(code, pc) : NULL;
    if (!piece)
        return false;
    const unsigned char *bytes = piece->bytes + (pc - piece->pc);
    size_t count = (size_t)(min_i64(end_pc, piece->end_pc) - pc);
    if (!code->map)
        return code->architecture->decode(&code->file.image, (uint64_t)pc, bytes, count, decoded, text);
    return crack_decode(code->map->set, (uint64_t)pc, bytes, count, decoded, text, text ? CODE_TEXT_BYTES : 0);
}

char *code_function_name(const struct map_function *function)
{
    if (!function->symbol)
        return function->name ? xstrdup(function->name) : xformat("fn_%" PRIx64, (uint64_t)function->pc);
    size_t length = symbol_stub_length(function->symbol);
    char *symbol = xformat("%.*s", (int)length, function->symbol);
    errno = 0;
    char *plain = demangle(symbol, true);
    if (!plain)
        alloc_check_errno();
    char *name = xformat("%s%s", plain ? plain : symbol, function->symbol + length);
    free(plain);
    free(symbol);
    return name;
}

static void take_map(struct code *code)
{
    const struct program_map *map = code->map;
    code->function_count = map->function_count;
    code->functions = xcalloc(map->function_count + 1, sizeof *code->functions);
    memcpy(code->functions, map->functions, map->function_count * sizeof *code->functions);
    code->pieces = xcalloc(map->piece_count + 1, sizeof *code->pieces);
    const unsigned char *bytes = map->code;
    for (const struct map_piece *piece = map->pieces; piece < map->pieces + map->piece_count; piece++) {
        code->pieces[code->piece_count++] = (struct code_piece){piece->pc, piece->end_pc, bytes};
        bytes += piece->end_pc - piece->pc;
    }
}

static bool holds_map(const char *path)
{
    char start[16];
    FILE *file = fopen(path, "rbe");
    bool found = file && program_map_recognize(start, fread(start, 1, sizeof start, file));
    if (file)
        fclose(file);
    return found;
}

bool code_load(struct code *code, const char *path, bool as_linked, struct error *err)
{
    *code = (struct code){0};
    if (!holds_map(path)) {
        if (!elf_read_traced(&code->file.image, path, as_linked, err))
            return false;
        code->architecture = architecture_of(&code->file.image);
        program_file_open(&code->file);
        return true;
    }
    size_t bytes;
    char *data = file_read(path, PROGRAM_MAP_LIMIT_BYTES, &bytes, err);
    code->map = data ? program_map_parse(data, bytes, path, err) : NULL;
    free(data);
    if (code->map)
        take_map(code);
    return code->map;
}

void code_release(struct code *code)
{
    program_file_release(&code->file);
    program_map_destroy(code->map);
    free(code->functions);
    free(code->pieces);
    for (size_t i = 0; i < code->stub_count; i++)
        free((char *)code->stubs[i].symbol);
    free(code->stubs);
}
