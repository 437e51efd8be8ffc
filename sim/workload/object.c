#include "sim/workload/object.h"
#include "common/alloc.h"
#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum { SECTION_TEXT = 1, SECTION_DATA, SECTION_SYMBOLS, SECTION_STRINGS, SECTION_COUNT };

struct headers {
    Elf32_Ehdr file;
    Elf32_Phdr segments[2];
    Elf32_Shdr sections[SECTION_COUNT];
};

struct buffer {
    char *data;
    size_t bytes, capacity;
};

/* Returns the offset of what it adds. */
static uint32_t append(struct buffer *buffer, const void *data, size_t bytes)
{
    size_t offset = buffer->bytes;
    ARRAY_RESERVE(buffer->data, buffer->capacity, offset + bytes);
    if (bytes)
        memcpy(buffer->data + offset, data, bytes);
    buffer->bytes += bytes;
    return (uint32_t)offset;
}

static uint32_t add_string(struct buffer *strings, const char *text)
{
    return append(strings, text, strlen(text) + 1);
}

static void add_contents(struct headers *headers, int index, const struct object_section *contents, struct buffer *file)
{
    bool text = index == SECTION_TEXT;
    Elf32_Shdr *section = &headers->sections[index];
    section->sh_type = SHT_PROGBITS;
    section->sh_flags = SHF_ALLOC | (text ? SHF_EXECINSTR : SHF_WRITE);
    section->sh_addr = contents->address;
    section->sh_size = (uint32_t)(4 * contents->count);
    section->sh_offset = append(file, contents->words, section->sh_size);
    if (contents->count)
        headers->segments[headers->file.e_phnum++] = (Elf32_Phdr){.p_type = PT_LOAD,
                                                                  .p_offset = section->sh_offset,
                                                                  .p_vaddr = contents->address,
                                                                  .p_paddr = contents->address,
                                                                  .p_filesz = section->sh_size,
                                                                  .p_memsz = section->sh_size,
                                                                  .p_flags = PF_R | (text ? PF_X : PF_W),
                                                                  .p_align = 4};
}

static uint32_t function_end(const struct object *object, size_t label)
{
    while (++label < object->label_count)
        if (object->labels[label].function)
            return object->labels[label].address;
    return object->text.address + (uint32_t)(4 * object->text.count);
}

static void add_symbols(Elf32_Shdr *section, const struct object *object, struct buffer *file, struct buffer *strings)
{
    section->sh_type = SHT_SYMTAB;
    section->sh_link = SECTION_STRINGS;
    section->sh_info = 1;
    section->sh_entsize = sizeof(Elf32_Sym);
    section->sh_offset = append(file, &(Elf32_Sym){0}, sizeof(Elf32_Sym));
    for (size_t i = 0; i < object->label_count; i++) {
        const struct object_label *label = &object->labels[i];
        if (label->name[0] == '.')
            continue;
        Elf32_Sym symbol = {.st_name = add_string(strings, label->name),
                            .st_value = label->address,
                            .st_size = label->function ? function_end(object, i) - label->address : 0,
                            .st_info =
                                (unsigned char)ELF32_ST_INFO(STB_GLOBAL, label->function ? STT_FUNC : STT_NOTYPE),
                            .st_shndx = label->address < object->data.address ? SECTION_TEXT : SECTION_DATA};
        append(file, &symbol, sizeof symbol);
    }
    section->sh_size = (uint32_t)file->bytes - section->sh_offset;
}

bool object_link(const struct object *object, struct elf_image *image, struct error *err)
{
    static const char *const names[SECTION_COUNT] = {"", ".text", ".data", ".symtab", ".strtab"};
    struct headers headers = {
        .file = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                 .e_type = ET_EXEC,
                 .e_machine = EM_RISCV,
                 .e_version = EV_CURRENT,
                 .e_entry = object->text.address,
                 .e_phoff = offsetof(struct headers, segments),
                 .e_shoff = offsetof(struct headers, sections),
                 .e_ehsize = sizeof(Elf32_Ehdr),
                 .e_phentsize = sizeof(Elf32_Phdr),
                 .e_shentsize = sizeof(Elf32_Shdr),
                 .e_shnum = SECTION_COUNT,
                 .e_shstrndx = SECTION_STRINGS}};
    struct buffer file = {0}, strings = {0};
    append(&file, &headers, sizeof headers);
    for (int i = 0; i < SECTION_COUNT; i++)
        headers.sections[i].sh_name = add_string(&strings, names[i]);
    add_contents(&headers, SECTION_TEXT, &object->text, &file);
    add_contents(&headers, SECTION_DATA, &object->data, &file);
    add_symbols(&headers.sections[SECTION_SYMBOLS], object, &file, &strings);
    headers.sections[SECTION_STRINGS].sh_type = SHT_STRTAB;
    headers.sections[SECTION_STRINGS].sh_size = (uint32_t)strings.bytes;
    headers.sections[SECTION_STRINGS].sh_offset = append(&file, strings.data, strings.bytes);
    memcpy(file.data, &headers, sizeof headers);
    bool ok = elf_parse(image, file.data, file.bytes, "the assembled program", err);
    free(file.data);
    free(strings.data);
    return ok;
}
