/* libdw divides the section into entries. A function's entry (FDE) starts with its address and size, in an encoding
 * that a common entry (CIE) gives in its augmentation. */
#include "compiler/map/unwind_table.h"

#include "common/elf_debug.h"
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

enum { FORMAT_BITS = 0x0f, BASE_BITS = 0xf0 };

/* 0 for the encodings of varying length, which no linker leaves here. */
static size_t encoded_bytes(uint8_t encoding)
{
    static const uint8_t sizes[FORMAT_BITS + 1] = {
        [DW_EH_PE_absptr] = 8, [DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8,
        [DW_EH_PE_sdata2] = 2, [DW_EH_PE_sdata4] = 4, [DW_EH_PE_sdata8] = 8};
    return sizes[encoding & FORMAT_BITS];
}

static uint64_t decode(const uint8_t *at, uint8_t encoding)
{
    size_t bytes = encoded_bytes(encoding);
    uint64_t value = encoding & DW_EH_PE_signed && at[bytes - 1] & 0x80 ? UINT64_MAX : 0;
    while (bytes--)
        value = value << 8 | at[bytes];
    return value;
}

/* DW_EH_PE_omit if it cannot be told. */
static uint8_t address_encoding(const Dwarf_CIE *cie)
{
    if (cie->augmentation[0] != 'z')
        return cie->augmentation[0] ? DW_EH_PE_omit : DW_EH_PE_absptr;
    size_t at = 0;
    for (const char *letter = cie->augmentation + 1; *letter; letter++) {
        if (*letter == 'S')
            continue;
        if (at >= cie->augmentation_data_size || !strchr("RLP", *letter))
            return DW_EH_PE_omit;
        uint8_t encoding = cie->augmentation_data[at++];
        if (*letter == 'R')
            return encoding;
        if (*letter == 'P' && !encoded_bytes(encoding))
            return DW_EH_PE_omit;
        at += *letter == 'P' ? encoded_bytes(encoding) : 0;
    }
    return DW_EH_PE_absptr;
}

void unwind_table_visit(Elf *elf, void (*visit)(void *context, uint64_t address, uint64_t bytes), void *context)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_section_named(elf, ".eh_frame", &header), NULL);
    const unsigned char *identity = (const unsigned char *)elf_getident(elf, NULL);
    if (!data || !data->d_buf || !identity)
        return;
    Dwarf_CFI_Entry entry, common;
    Dwarf_Off next, ignored, known = (Dwarf_Off)-1;
    uint8_t encoding = DW_EH_PE_omit;
    for (Dwarf_Off at = 0; !dwarf_next_cfi(identity, data, true, at, &next, &entry); at = next) {
        if (dwarf_cfi_cie_p(&entry))
            continue;
        if (entry.fde.CIE_pointer != known) {
            known = entry.fde.CIE_pointer;
            bool found = known < data->d_size && !dwarf_next_cfi(identity, data, true, known, &ignored, &common) &&
                         dwarf_cfi_cie_p(&common);
            encoding = found ? address_encoding(&common.cie) : DW_EH_PE_omit;
        }
        size_t bytes = encoded_bytes(encoding);
        bool relative = (encoding & BASE_BITS) == DW_EH_PE_pcrel;
        if (!bytes || (!relative && encoding & BASE_BITS) || entry.fde.end - entry.fde.start < 2 * (ptrdiff_t)bytes)
            continue;
        uint64_t base = relative ? header.sh_addr + (uint64_t)(entry.fde.start - (const uint8_t *)data->d_buf) : 0;
        visit(context, base + decode(entry.fde.start, encoding), decode(entry.fde.start + bytes, encoding));
    }
}
