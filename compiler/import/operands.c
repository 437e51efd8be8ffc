#include "compiler/import/operands.h"
#include "common/alloc.h"
#include "common/vocabulary.h"
#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { WORD_BYTES = 16 };

struct family {
    const char *mnemonics; /* between spaces; one that ends in * is a prefix */
    int16_t unit, control;
};

static const struct family families[] = {
    {"lb lbu lh lhu lw lwu ld flh flw fld lwsp ldsp flwsp fldsp ldr* ldp* ldur* ldfp* lds ldis", UNIT_LOAD,
     CONTROL_NONE},
    {"sb sh sw sd fsh fsw fsd swsp sdsp fswsp fsdsp st str* stp* stur* stfp* stis", UNIT_STORE, CONTROL_NONE},
    {"lr sc amo*", UNIT_ATOMIC, CONTROL_NONE},
    {"beq* bne* blt* bge* bgt* ble* cbz cbnz tbz tbnz b.cond", UNIT_ALU, CONTROL_CONDITIONAL},
    {"j jal b", UNIT_ALU, CONTROL_JUMP},
    {"bl call", UNIT_ALU, CONTROL_CALL},
    {"jr jalr", UNIT_ALU, CONTROL_INDIRECT_JUMP},
    {"blr", UNIT_ALU, CONTROL_INDIRECT_CALL},
    {"ret", UNIT_ALU, CONTROL_RETURN},
    {"mul*", UNIT_MUL, CONTROL_NONE},
    {"div* rem* sdiv udiv", UNIT_DIV, CONTROL_NONE},
    {"fadd fsub", UNIT_FP_ADD, CONTROL_NONE},
    {"fmul", UNIT_FP_MUL, CONTROL_NONE},
    {"fmadd fmsub fnmadd fnmsub", UNIT_FP_FUSED, CONTROL_NONE},
    {"fdiv", UNIT_FP_DIV, CONTROL_NONE},
    {"fsqrt", UNIT_FP_SQRT, CONTROL_NONE},
    {"ecall ebreak csr*", UNIT_SYSTEM, CONTROL_NONE},
    {"add* sub* and* or ori xor* sll* srl* sra* slt* lui auipc li mv mov nop", UNIT_ALU, CONTROL_NONE},
};

static bool is_listed(const char *word, const char *list)
{
    for (size_t length; (length = strcspn(list, " ")); list += length + (list[length] == ' ')) {
        bool prefix = list[length - 1] == '*';
        if (!strncmp(word, list, length - prefix) && (prefix || !word[length]))
            return true;
    }
    return false;
}

/* The next run of letters and digits, in lower case; empty at the end. */
static const char *next_word(const char *text, char word[WORD_BYTES])
{
    while (*text && !isalnum((unsigned char)*text))
        text++;
    size_t length = 0;
    for (; isalnum((unsigned char)*text); text++)
        if (length < WORD_BYTES - 1)
            word[length++] = (char)tolower((unsigned char)*text);
    word[length] = '\0';
    return text;
}

/* -1 for a word that is no register. Only the ABI's names count, since x0 to x30 are Arm's too. */
static int register_number(const char *word)
{
    int number = register_find(word);
    return number >= 0 && !strcmp(word, register_names[number]) ? number : -1;
}

static void refine_jump(struct operands *operands, const char *mnemonic, size_t registers)
{
    /* `jal label` and `jalr a5` link through ra without saying so. */
    if (!strncmp(mnemonic, "jal", 3) && registers == (operands->control == CONTROL_INDIRECT_JUMP))
        operands->destination = REGISTER_RA;
    if (operands->destination)
        operands->control = operands->control == CONTROL_JUMP ? CONTROL_CALL : CONTROL_INDIRECT_CALL;
    else if (operands->control == CONTROL_INDIRECT_JUMP && operands->sources[0] == REGISTER_RA)
        operands->control = CONTROL_RETURN;
}

static void read_registers(struct operands *operands, const char *mnemonic, bool compressed, const char *text)
{
    uint8_t registers[OPERAND_SOURCES + 1] = {0};
    size_t count = 0;
    char word[WORD_BYTES];
    for (text = next_word(text, word); *word && count < COUNT_OF(registers); text = next_word(text, word))
        if (register_number(word) >= 0)
            registers[count++] = (uint8_t)register_number(word);
    bool writes = operands->unit != UNIT_STORE && operands->control != CONTROL_CONDITIONAL &&
                  (operands->control != CONTROL_INDIRECT_JUMP || count > 1);
    bool updates = compressed && count < 3 && operands->unit != UNIT_LOAD && !is_listed(mnemonic, "li lui mv addi4spn");
    operands->destination = writes ? registers[0] : 0;
    memcpy(operands->sources, registers + (writes && !updates), OPERAND_SOURCES);
    if (operands->control == CONTROL_JUMP || operands->control == CONTROL_INDIRECT_JUMP)
        refine_jump(operands, mnemonic, count);
    if (!count && operands->control == CONTROL_RETURN)
        operands->sources[0] = REGISTER_RA;
}

struct operands operands_parse(const char *disassembly)
{
    struct operands operands = {.unit = -1, .control = -1};
    const char *micro_op = strstr(disassembly, " : "); /* gem5's x86: MACRO_OP : micro_op operands */
    char mnemonic[WORD_BYTES];
    const char *rest = next_word(micro_op ? micro_op : disassembly, mnemonic);
    bool compressed = !strcmp(mnemonic, "c");
    if (compressed)
        rest = next_word(rest, mnemonic);
    if (!strcmp(mnemonic, "b") && *rest == '.')
        strcpy(mnemonic, "b.cond");
    for (size_t i = 0; i < COUNT_OF(families) && operands.unit < 0; i++) {
        if (is_listed(mnemonic, families[i].mnemonics)) {
            operands.unit = families[i].unit;
            operands.control = families[i].control;
        }
    }
    if (!micro_op)
        read_registers(&operands, mnemonic, compressed, rest + strcspn(rest, " \t"));
    return operands;
}
