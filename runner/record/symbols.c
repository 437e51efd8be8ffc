#include "runner/record/symbols.h"
#include "common/alloc.h"
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

struct mapped_file {
    Elf *elf;
    const struct code_mapping *mapping;
    uint64_t bias;
    bool is_static_program;
};

static bool read_layout(struct mapped_file *file)
{
    const struct code_mapping *mapping = file->mapping;
    GElf_Phdr segment;
    bool found = false, has_interpreter = false;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        has_interpreter |= segment.p_type == PT_INTERP;
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
            segment.p_offset < mapping->file_offset + (mapping->end - mapping->start) &&
            mapping->file_offset < segment.p_offset + segment.p_filesz) {
            file->bias = mapping->start - mapping->file_offset + segment.p_offset - segment.p_vaddr;
            found = true;
        }
    }
    file->is_static_program = mapping->is_executable_file && !has_interpreter;
    return found;
}

static void visit_table(const struct mapped_file *file, Elf_Scn *section, const GElf_Shdr *header,
                        void (*visit)(void *context, const struct mapped_function *function), void *context)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        struct mapped_function function = {
            .address = symbol.st_value + file->bias,
            .bytes = symbol.st_size,
            .answers_to_name = GELF_ST_BIND(symbol.st_info) != STB_LOCAL || file->is_static_program,
        };
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
            file->mapping->start <= function.address && function.address < file->mapping->end &&
            (function.name = elf_strptr(file->elf, header->sh_link, symbol.st_name)))
            visit(context, &function);
    }
}

void code_mapping_functions(const struct code_mapping *mapping,
                            void (*visit)(void *context, const struct mapped_function *function), void *context)
{
    int descriptor = open(mapping->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return;
    elf_version(EV_CURRENT);
    struct mapped_file file = {.elf = elf_begin(descriptor, ELF_C_READ, NULL), .mapping = mapping};
    GElf_Shdr header;
    if (file.elf && read_layout(&file))
        for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));)
            if (gelf_getshdr(section, &header) && (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
                visit_table(&file, section, &header, visit, context);
    elf_end(file.elf);
    close(descriptor);
}

/* In the full table, an imported name has its version after an @. */
static bool loads_code(const char *name)
{
    static const char *const loaders[] = {"dlopen", "dlmopen",  "execl",  "execle",  "execlp",  "execv",
                                          "execve", "execveat", "execvp", "execvpe", "fexecve", "syscall.Exec"};
    size_t length = strcspn(name, "@");
    for (size_t i = 0; i < COUNT_OF(loaders); i++)
        if (strlen(loaders[i]) == length && !strncmp(loaders[i], name, length))
            return true;
    return false;
}

bool code_file_may_load_more(const char *path, bool is_library)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return true;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    bool has_names = false, loads = false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            has_names |= name && *name;
            loads |= name && (!is_library || symbol.st_shndx == SHN_UNDEF) && loads_code(name);
        }
    }
    elf_end(elf);
    close(descriptor);
    return loads || !has_names;
}
