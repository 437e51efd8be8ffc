/* Which functions were linked from the language's own libraries: libc, libm, libstdc++, libgcc.
 *
 * The symbol table still shows the object files. Each has a file symbol, followed by a mapping symbol ($x) at the start
 * of each piece of its code. An object is such a library's if most of the functions that it exports have names which
 * the language reserves. So is one without lines whose source's name is gone too, as in a distribution's libraries.
 * The object with `main` never is, and a program without `main` has no such libraries.
 *
 * x86-64 has no mapping symbols. There, the order of a static link tells: libc comes last, and starts with the code
 * that calls `main`. */
#include "common/alloc.h"
#include "common/demangle.h"
#include "common/sorted.h"
#include "compiler/software/layer.h"
#include <gelf.h>

struct object_file {
    bool stripped, needed, has_main;
    int votes;
};

struct piece {
    int64_t pc;
    size_t object;
};

struct linkage {
    struct object_file *objects;
    struct piece *pieces;
    size_t object_count, object_capacity, piece_count, piece_capacity;
};

static void add_symbol(struct linkage *linkage, const GElf_Sym *symbol, const char *name, uint64_t bias)
{
    if (GELF_ST_TYPE(symbol->st_info) == STT_FILE) {
        const char *ending = strrchr(name, '.');
        ARRAY_RESERVE(linkage->objects, linkage->object_capacity, linkage->object_count + 1);
        linkage->objects[linkage->object_count++].stripped = ending && !strcmp(ending, ".o");
    } else if (linkage->object_count && !strncmp(name, "$x", 2)) {
        ARRAY_RESERVE(linkage->pieces, linkage->piece_capacity, linkage->piece_count + 1);
        linkage->pieces[linkage->piece_count++] =
            (struct piece){(int64_t)(symbol->st_value + bias), linkage->object_count - 1};
    }
}

static void read_linkage(struct linkage *linkage, const struct program_file *file)
{
    Elf *elf = file->image.symbols_from_debug_file ? file->debug_elf : file->elf;
    GElf_Shdr table;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        Elf_Data *data =
            gelf_getshdr(section, &table) && table.sh_type == SHT_SYMTAB ? elf_getdata(section, NULL) : NULL;
        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(elf, table.sh_link, symbol.st_name);
            add_symbol(linkage, &symbol, name ? name : "", file->image.load_bias);
        }
    }
    SORT_BY_KEY(linkage->pieces, linkage->piece_count);
}

static struct object_file *object_at(const struct linkage *linkage, int64_t pc)
{
    const struct piece *piece = SORTED_FLOOR(linkage->pieces, linkage->piece_count, pc);
    return piece ? &linkage->objects[piece->object] : NULL;
}

/* C's own functions that libraries tend to keep alone in an object, with no reserved name beside them. */
static bool is_standard(const char *name)
{
    static const char names[] =
        " malloc calloc realloc free aligned_alloc memalign posix_memalign qsort qsort_r bsearch rand srand random "
        "memcpy memmove memset memcmp memchr strlen strnlen strcmp strncmp strcpy strncpy strcat strncat strchr "
        "strrchr strstr strspn strcspn strpbrk strtok strdup strcoll strcasecmp strncasecmp atoi atol atof strtol "
        "strtoul strtoll strtoull strtod strtof printf fprintf sprintf snprintf vfprintf vsnprintf sscanf fscanf "
        "vfscanf puts fputs putchar fputc getc fgetc fgets fread fwrite fflush setjmp longjmp exit abort "
        "sqrt cbrt pow exp exp2 log log2 log10 sin cos tan asin acos atan atan2 sinh cosh tanh floor ceil round fmod "
        "sqrtf powf expf logf sinf cosf tanf ";
    char *word = xformat(" %s ", name);
    bool found = strstr(names, word);
    free(word);
    return found;
}

/* A weak function may be a template's, which the user's objects hold as well as the library's. */
static bool count_votes(const struct linkage *linkage, const struct elf_image *image)
{
    bool has_main = false;
    for (size_t i = 0; i < image->symbol_count; i++) {
        const struct elf_symbol *symbol = &image->symbols[i];
        struct object_file *object =
            symbol->function && !symbol->local && !symbol->weak ? object_at(linkage, (int64_t)symbol->address) : NULL;
        if (object && !strcmp(symbol->name, "main"))
            has_main = object->has_main = true;
        if (!object || !object->needed)
            continue;
        char *name = demangle_short(symbol->name);
        object->votes += name_is_reserved(name) || is_standard(name) ? 1 : -1;
        free(name);
    }
    return has_main;
}

static bool has_lines(const struct software_tables *tables, const struct software_function *function)
{
    const struct software_site *site = SORTED_FIND(tables->sites, tables->site_count, function->pc);
    return site && site->file;
}

static void mark_by_order(struct software_tables *tables, const struct elf_image *image)
{
    const struct elf_symbol *first = elf_find_exact_symbol(image, "__libc_start_call_main");
    first = first ? first : elf_find_exact_symbol(image, "__libc_start_main");
    for (size_t i = 0; first && i < tables->function_count; i++) {
        struct software_function *function = &tables->functions[i];
        if (!has_lines(tables, function) &&
            ((uint64_t)function->pc >= first->address || (function->symbol && is_standard(function->symbol))))
            function->runtime = 1;
    }
}

void layer_mark_runtime(struct layer *layer, const struct program_file *file)
{
    struct software_tables *tables = &layer->tables;
    struct linkage linkage = {0};
    read_linkage(&linkage, file);
    for (size_t i = 0; i < tables->function_count; i++) {
        struct object_file *object = object_at(&linkage, tables->functions[i].pc);
        if (object)
            object->needed = true;
    }
    bool has_main = count_votes(&linkage, &file->image);
    for (size_t i = 0; has_main && i < tables->function_count; i++) {
        struct software_function *function = &tables->functions[i];
        const struct object_file *object = object_at(&linkage, function->pc);
        if (object && function->runtime != 1) /* a stub is the linker's, whatever object comes before it */
            function->runtime =
                !object->has_main && (object->votes > 0 || (object->stripped && !has_lines(tables, function)));
    }
    if (file->image.machine == EM_X86_64)
        mark_by_order(tables, &file->image);
    free(linkage.objects);
    free(linkage.pieces);
}
