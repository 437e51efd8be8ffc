#include "sim/crack/x86_operands.h"
#include "common/alloc.h"
#include "common/number.h"

static const struct {
    ZydisAccessedFlagsMask mask;
    enum x86_register name;
} flag_groups[] = {
    {ZYDIS_CPUFLAG_CF, X86_CARRY},
    {ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_OF, X86_FLAGS},
};

static bool is_zero_idiom(const struct x86_instruction *instruction, struct x86_rule rule)
{
    if (!(rule.traits & ZERO_IDIOM))
        return false;
    const ZydisDecodedOperand *last = &instruction->operands[instruction->info.operand_count_visible - 1];
    return last[0].type == ZYDIS_OPERAND_TYPE_REGISTER && last[-1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           last[0].reg.value == last[-1].reg.value;
}

static bool write_merges(const struct x86_instruction *instruction, const ZydisDecodedOperand *operand, unsigned name)
{
    if (!(operand->actions & ZYDIS_OPERAND_ACTION_WRITE) || name == X86_X87_REST)
        return true;
    if (name < X86_VECTOR)
        return operand->size < 32;
    return name < X86_MMX && operand->size < 128 && instruction->info.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
}

static void add_register(const struct x86_instruction *instruction, struct x86_rule rule,
                         const ZydisDecodedOperand *operand, struct x86_operands *operands)
{
    unsigned name = x86_register_of(operand->reg.value);
    if (!name || (name == X86_RSP && operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN))
        return;
    operands->vector |= name >= X86_VECTOR;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ && !is_zero_idiom(instruction, rule))
        register_list_add(&operands->reads, name);
    if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    register_list_add(&operands->writes, name);
    if (rule.traits & KEEPS_OLD || write_merges(instruction, operand, name)) {
        register_list_add(&operands->reads, name);
        operands->merges = true;
    }
}

static void add_memory(const struct x86_instruction *instruction, struct x86_rule rule,
                       const ZydisDecodedOperand *operand, struct x86_operands *operands)
{
    struct memory_operand memory = {.bytes = (uint8_t)min_u64(max_u64(operand->size / 8, 1), 64)};
    register_list_add(&memory.address, x86_register_of(operand->mem.base));
    register_list_add(&memory.address, x86_register_of(operand->mem.index));
    if (instruction->info.mnemonic == ZYDIS_MNEMONIC_XLAT)
        register_list_add(&memory.address, X86_RAX);
    if (rule.traits & BIT_STRING && instruction->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER) {
        register_list_add(&memory.address, x86_register_of(instruction->operands[1].reg.value));
        memory.bytes = 1; /* Valgrind gives the address of the bit's byte */
    }
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN || rule.form == FORM_HINT) {
        register_list_join(&operands->reads, &memory.address);
        return;
    }
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ && operands->load_count < COUNT_OF(operands->loads))
        operands->loads[operands->load_count++] = memory;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
        operands->store = memory;
        operands->stores = true;
    }
}

static bool shifts_by_cl(const struct x86_instruction *instruction)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    if (info->meta.category != ZYDIS_CATEGORY_SHIFT && info->meta.category != ZYDIS_CATEGORY_ROTATE)
        return false;
    const ZydisDecodedOperand *count = &instruction->operands[info->operand_count_visible - 1];
    return count->type == ZYDIS_OPERAND_TYPE_REGISTER;
}

/* These define OF, which Zydis 4.0 does not say. */
static bool rotates_by_one(const ZydisDecodedInstruction *info)
{
    return info->meta.category == ZYDIS_CATEGORY_ROTATE && (info->opcode == 0xd0 || info->opcode == 0xd1);
}

/* A flag that the manual leaves undefined is written or kept, whichever avoids a merge. */
static void add_flags(const struct x86_instruction *instruction, struct x86_operands *operands)
{
    const ZydisAccessedFlags *flags = instruction->info.cpu_flags;
    if (!flags)
        return;
    bool by_cl = shifts_by_cl(instruction); /* a count of 0 keeps every flag */
    ZydisAccessedFlagsMask defined = flags->modified | flags->set_0 | flags->set_1;
    if (rotates_by_one(&instruction->info))
        defined |= ZYDIS_CPUFLAG_OF;
    for (size_t i = 0; i < COUNT_OF(flag_groups); i++) {
        ZydisAccessedFlagsMask group = flag_groups[i].mask;
        bool tested = flags->tested & group, whole = ((defined | flags->undefined) & group) == group;
        if (tested)
            register_list_add(&operands->reads, flag_groups[i].name);
        if (whole || defined & group)
            register_list_add(tested || (whole && !by_cl) ? &operands->writes : &operands->late_flags,
                              flag_groups[i].name);
    }
}

void x86_operands_of(const struct x86_instruction *instruction, struct x86_rule rule, struct x86_operands *operands)
{
    *operands = (struct x86_operands){0};
    for (unsigned i = 0; i < instruction->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            add_register(instruction, rule, operand, operands);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            add_memory(instruction, rule, operand, operands);
    }
    if (instruction->info.mnemonic == ZYDIS_MNEMONIC_SYSCALL) /* Linux's result */
        register_list_add(&operands->writes, X86_RAX);
    if (rule.traits & X87_READS_STATUS)
        register_list_add(&operands->reads, X86_X87_STATUS);
    else if (instruction->info.meta.category == ZYDIS_CATEGORY_X87_ALU && operands->vector && !operands->stores &&
             rule.form != FORM_MOVE)
        register_list_add(&operands->writes, X86_X87_STATUS);
    add_flags(instruction, operands);
}
