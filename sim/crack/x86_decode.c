#include "sim/crack/x86_decode.h"
#include "sim/crack/crackers.h"
#include <stdio.h>

static enum control control_of(const ZydisDecodedInstruction *info)
{
    bool direct = info->raw.imm[0].is_relative;
    if (info->meta.isa_ext == ZYDIS_ISA_EXT_RTM) /* Zydis counts a transaction's abort as a branch */
        return CONTROL_NONE;
    switch (info->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return CONTROL_CONDITIONAL;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return direct ? CONTROL_JUMP : CONTROL_INDIRECT_JUMP;
    case ZYDIS_CATEGORY_CALL:
        return direct ? CONTROL_CALL : CONTROL_INDIRECT_CALL;
    case ZYDIS_CATEGORY_RET:
        return CONTROL_RETURN;
    default:
        return CONTROL_NONE;
    }
}

/* The hints of MPX are no-ops on every processor that is still made, and under Valgrind. */
static void start_decoder(ZydisDecoder *decoder)
{
    ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(decoder, ZYDIS_DECODER_MODE_MPX, ZYAN_FALSE);
}

/* Zydis also accepts the encodings of Knights Corner, which no x86-64 processor runs. */
static bool summarize(const ZydisDecodedInstruction *info, uint64_t pc, struct decoded *decoded)
{
    enum control control = control_of(info);
    bool direct = control && !control_has(control, IS_INDIRECT);
    uint64_t target = direct ? pc + info->length + (uint64_t)info->raw.imm[0].value.s : 0;
    *decoded = (struct decoded){target, info->length, (uint8_t)control};
    ZydisISAExt extension = info->meta.isa_ext;
    return extension != ZYDIS_ISA_EXT_KNC && extension != ZYDIS_ISA_EXT_KNCE && extension != ZYDIS_ISA_EXT_KNCV;
}

bool x86_read(uint64_t pc, const uint8_t *bytes, size_t byte_count, struct x86_instruction *instruction)
{
    ZydisDecoder decoder;
    start_decoder(&decoder);
    return ZYAN_SUCCESS(
               ZydisDecoderDecodeFull(&decoder, bytes, byte_count, &instruction->info, instruction->operands)) &&
           summarize(&instruction->info, pc, &instruction->decoded);
}

unsigned x86_register_of(ZydisRegister name)
{
    unsigned number = (uint8_t)ZydisRegisterGetId(name);
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8: /* Zydis numbers al to bl, ah to bh, and then spl and the rest */
        return X86_RAX + (number < 4 ? number : number - 4);
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return X86_RAX + number;
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return X86_VECTOR + number;
    case ZYDIS_REGCLASS_MMX:
        return X86_MMX + number;
    case ZYDIS_REGCLASS_MASK:
        return X86_MASK + number;
    case ZYDIS_REGCLASS_X87:
        return number ? X86_X87_REST : X86_X87_TOP;
    default:
        return 0;
    }
}

static void disassemble(const struct x86_instruction *instruction, uint64_t pc, char *text, size_t text_bytes)
{
    static const struct {
        ZydisFormatterProperty property;
        ZyanUPointer value;
    } style[] = {
        {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
    };
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    for (size_t i = 0; i < sizeof style / sizeof *style; i++)
        ZydisFormatterSetProperty(&formatter, style[i].property, style[i].value);
    char whole[256];
    bool formatted = ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, &instruction->info, instruction->operands,
                                                                  instruction->info.operand_count_visible, whole,
                                                                  sizeof whole, pc, NULL));
    snprintf(text, text_bytes, "%s", formatted ? whole : ZydisMnemonicGetString(instruction->info.mnemonic));
}

bool x86_decode(uint64_t pc, const uint8_t *bytes, size_t byte_count, struct decoded *decoded, char *text,
                size_t text_bytes)
{
    struct x86_instruction instruction;
    if (!text) { /* operands take most of the time */
        ZydisDecoder decoder;
        start_decoder(&decoder);
        return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, byte_count, &instruction.info)) &&
               summarize(&instruction.info, pc, decoded);
    }
    if (!x86_read(pc, bytes, byte_count, &instruction))
        return false;
    *decoded = instruction.decoded;
    disassemble(&instruction, pc, text, text_bytes);
    return true;
}
