#include "compiler/software/code.h"

#include "common/alloc.h"
#include "common/demangle.h"
#include "common/number.h"
#include "common/sorted.h"
#include <errno.h>
#include <gelf.h>
#include <inttypes.h>
#include <string.h>

struct entries {
    int64_t *pcs;
    size_t count, capacity;
};

bool code_decode(const struct code *code, const struct code_range *range, int64_t pc, struct insn *insn)
{
    if (pc < range->pc || pc > range->end_pc - 2)
        return false;
    uint32_t bits = 0;
    memcpy(&bits, range->bytes + (pc - range->pc), (size_t)min_i64(4, range->end_pc - pc));
    insn_decode(insn, bits, code->image.xlen == 32 ? ISA_RV32I : ISA_RV64GC);
    return insn->length <= range->end_pc - pc;
}

const struct code_range *code_function_at(const struct code *code, int64_t pc)
{
    const struct code_range *range = SORTED_FLOOR(code->functions, code->function_count, pc);
    return range && pc < range->end_pc ? range : NULL;
}

char *code_function_name(const struct code_range *function)
{
    if (!function->symbol)
        return xformat("fn_%" PRIx64, (uint64_t)function->pc);
    errno = 0;
    char *name = demangle(function->symbol, true);
    if (!name)
        alloc_check_errno();
    return name ? name : xstrdup(function->symbol);
}

static void add_range(struct code *code, struct code_range range)
{
    ARRAY_RESERVE(code->functions, code->function_capacity, code->function_count + 1);
    code->functions[code->function_count++] = range;
}

/* Adds the part of these addresses that an executable segment holds. */
static void add_executable(struct code *code, uint64_t address, uint64_t bytes)
{
    for (size_t i = 0; i < code->image.segment_count; i++) {
        const struct elf_segment *segment = &code->image.segments[i];
        uint64_t offset = address - segment->address;
        if (!segment->executable || offset >= segment->file_bytes)
            continue;
        bytes = min_u64(bytes, segment->file_bytes - offset);
        /* Leaves room to add a branch's offset to any address. */
        if (address < INT64_MAX / 2)
            add_range(code,
                      (struct code_range){(int64_t)address, (int64_t)(address + bytes), segment->data + offset, NULL});
        return;
    }
}

/* Sections tell code from the constants that share its segment. */
static void add_sections(struct code *code)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; code->elf && (section = elf_nextscn(code->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR && header.sh_size)
            add_executable(code, header.sh_addr + code->image.load_bias, header.sh_size);
    bool found = code->function_count;
    for (size_t i = 0; !found && i < code->image.segment_count; i++)
        add_executable(code, code->image.segments[i].address, code->image.segments[i].file_bytes);
    SORT_BY_KEY(code->functions, code->function_count);
    for (size_t i = 1; i < code->function_count; i++)
        code->functions[i - 1].end_pc = min_i64(code->functions[i - 1].end_pc, code->functions[i].pc);
}

static void add_entry(struct entries *entries, int64_t pc)
{
    ARRAY_RESERVE(entries->pcs, entries->capacity, entries->count + 1);
    entries->pcs[entries->count++] = pc;
}

static void add_call_targets(struct entries *entries, const struct code *code, const struct footprint *footprint)
{
    struct insn insn;
    for (size_t i = 0; i < footprint->transfer_count; i++) {
        const struct transfer *transfer = &footprint->transfers[i];
        const struct code_range *range = code_function_at(code, transfer->from);
        if (range && code_decode(code, range, transfer->from, &insn) && control_is_call(insn.control))
            add_entry(entries, transfer->to);
    }
    for (size_t i = 0; !code->image.function_count && i < code->function_count; i++)
        for (int64_t pc = code->functions[i].pc; code_decode(code, &code->functions[i], pc, &insn); pc += insn.length)
            if (insn.control == CONTROL_CALL)
                add_entry(entries, pc + insn.imm);
}

static void divide_section(struct code *code, const struct code_range *section, const struct entries *entries)
{
    for (int64_t pc = section->pc, end; pc < section->end_pc; pc = end) {
        const struct elf_symbol *symbol = elf_function_at(&code->image, (uint64_t)pc);
        size_t next = SORTED_BELOW(entries->pcs, entries->count, pc + 1);
        end = section->end_pc;
        if (symbol)
            end = pc + (int64_t)min_u64((uint64_t)(end - pc), symbol->bytes - ((uint64_t)pc - symbol->address));
        else if (next < entries->count)
            end = min_i64(end, entries->pcs[next]);
        add_range(code,
                  (struct code_range){pc, end, section->bytes + (pc - section->pc), symbol ? symbol->name : NULL});
    }
}

bool code_load(struct code *code, const char *elf_path, const struct footprint *footprint, struct error *err)
{
    *code = (struct code){0};
    if (!elf_read(&code->image, elf_path, err))
        return false;
    errno = 0;
    elf_version(EV_CURRENT);
    code->elf = elf_memory((char *)code->image.data, code->image.bytes);
    if (code->image.debug_data)
        code->debug_elf = elf_memory((char *)code->image.debug_data, code->image.debug_bytes);
    add_sections(code);
    alloc_check_errno();

    struct entries entries = {0};
    add_entry(&entries, (int64_t)code->image.entry);
    for (size_t i = 0; i < code->image.function_count; i++)
        add_entry(&entries, (int64_t)code->image.functions[i].address);
    add_call_targets(&entries, code, footprint);
    SORT_BY_KEY(entries.pcs, entries.count);

    struct code_range *sections = code->functions;
    size_t section_count = code->function_count;
    code->functions = NULL;
    code->function_count = code->function_capacity = 0;
    for (size_t i = 0; i < section_count; i++)
        divide_section(code, &sections[i], &entries);
    free(sections);
    free(entries.pcs);
    return true;
}

void code_release(struct code *code)
{
    elf_end(code->debug_elf);
    elf_end(code->elf);
    elf_release(&code->image);
    free(code->functions);
}
