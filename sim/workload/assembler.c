#include "sim/workload/assembler.h"
#include "common/alloc.h"
#include "sim/isa/encoding.h"
#include "sim/workload/object.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An instruction while its operands are read. `operands` has a letter for each: the registers d, s and t; i, an
 * immediate; p, a target; l and a, the value of li and of la. */
struct instruction {
    const char *mnemonic, *operands;
    enum op op;
    uint32_t rd, rs1, rs2, imm;
};

static const struct instruction shorthands[] = {
    {"nop", "", .op = OP_ADDI32},
    {"mv", "ds", .op = OP_ADDI32},
    {"li", "dl", .op = OP_ADDI32},
    {"la", "da", .op = OP_ADDI32},
    {"j", "p", .op = OP_JAL},
    {"call", "p", .op = OP_JAL, .rd = REGISTER_RA},
    {"ret", "", .op = OP_JALR, .rs1 = REGISTER_RA},
    {"beqz", "sp", .op = OP_BEQ},
    {"bnez", "sp", .op = OP_BNE},
    {"fence", "", .op = OP_FENCE, .imm = 0xff}, /* iorw, iorw */
};

struct assembler {
    struct object object;
    struct object_section *section;
    bool labels_known; /* the second pass */
    char *rest;        /* of the statement */
    struct error *err;
};

static uint32_t here(const struct assembler *as)
{
    return as->section->address + (uint32_t)(4 * as->section->count);
}

static void emit(struct assembler *as, uint32_t word)
{
    struct object_section *section = as->section;
    ARRAY_RESERVE(section->words, section->capacity, section->count + 1);
    section->words[section->count++] = word;
}

static char *next_word(struct assembler *as)
{
    return strtok_r(NULL, " \t,()", &as->rest);
}

static const struct object_label *find_label(const struct assembler *as, const char *name)
{
    for (size_t i = 0; i < as->object.label_count; i++)
        if (!strcmp(as->object.labels[i].name, name))
            return &as->object.labels[i];
    return NULL;
}

static bool define_label(struct assembler *as, const char *name, bool function)
{
    struct object *object = &as->object;
    if (as->labels_known)
        return true;
    struct object_label label = {.address = here(as), .function = function};
    if (!name || strlen(name) >= sizeof label.name || find_label(as, name))
        return error_set(as->err, "a label is missing, too long or defined twice");
    snprintf(label.name, sizeof label.name, "%s", name);
    ARRAY_RESERVE(object->labels, object->label_capacity, object->label_count + 1);
    object->labels[object->label_count++] = label;
    return true;
}

static bool read_value(const struct assembler *as, const char *word, bool labels, int64_t *value)
{
    bool relative = word[0] == '.' && (word[1] == '+' || word[1] == '-');
    char *end;
    *value = strtoll(word + relative, &end, 0) + (relative ? here(as) : 0);
    if (!*end)
        return true;
    const struct object_label *label = find_label(as, word);
    *value = label ? label->address : here(as);
    return (labels && (label || !as->labels_known)) || error_set(as->err, "'%s' has no value", word);
}

static bool read_register(const struct assembler *as, const char *word, uint32_t *number)
{
    int found = register_find(word);
    *number = (uint32_t)found;
    return (found >= 0 && found < REGISTER_F0) || error_set(as->err, "'%s' is not a register", word);
}

/* Turns an ADDI into the second of a pair, or into a LUI, when it cannot hold the value alone. */
static void load_constant(struct assembler *as, uint32_t value, bool always_pair, struct instruction *addi)
{
    uint32_t upper = (value + 0x800) & 0xfffff000;
    addi->imm = value;
    if (!always_pair && upper && upper == value) {
        addi->op = OP_LUI;
    } else if (always_pair || upper) {
        emit(as, insn_encode(OP_LUI, addi->rd, 0, 0, upper));
        addi->rs1 = addi->rd;
    }
}

static bool fits_signed(int64_t value, unsigned bits)
{
    return (int64_t)sign_extend((uint64_t)value, bits) == value;
}

static bool fits_immediate(int64_t value, uint32_t fields)
{
    if (fields & (FIELD_IMM_B | FIELD_IMM_J))
        return value % 2 == 0 && fits_signed(value, fields & FIELD_IMM_B ? 13 : 21);
    if (fields & (FIELD_SHAMT5 | FIELD_IMM_U))
        return value >= 0 && value >> (fields & FIELD_IMM_U ? 20 : 5) == 0;
    return fits_signed(value, 12);
}

static bool read_operand(struct assembler *as, char kind, const char *word, struct instruction *insn)
{
    if (kind == 'd' || kind == 's' || kind == 't')
        return read_register(as, word, kind == 'd' ? &insn->rd : kind == 's' ? &insn->rs1 : &insn->rs2);
    int64_t value;
    if (!read_value(as, word, kind == 'p' || kind == 'a', &value))
        return false;
    bool fits;
    if (kind == 'l' || kind == 'a') {
        fits = value >= INT32_MIN && value <= UINT32_MAX;
        load_constant(as, (uint32_t)value, kind == 'a', insn);
    } else {
        uint32_t fields = encodings[insn->op].fields;
        value -= kind == 'p' ? here(as) : 0;
        fits = fits_immediate(value, fields);
        insn->imm = (uint32_t)value << (fields & FIELD_IMM_U ? 12 : 0);
    }
    return fits || error_set(as->err, "'%s' does not fit", word);
}

static const char *operands_of(uint32_t fields)
{
    if (fields & FIELD_BASE)
        return fields & FIELD_IMM_S ? "tis" : "dis";
    if (fields & FIELD_RS2)
        return fields & FIELD_IMM_B ? "stp" : "dst";
    if (fields & FIELD_RS1)
        return "dsi";
    return fields & FIELD_IMM_J ? "dp" : fields & FIELD_IMM_U ? "di" : "";
}

static bool find_instruction(const char *name, struct instruction *insn)
{
    for (size_t i = 0; i < COUNT_OF(shorthands); i++) {
        if (!strcmp(shorthands[i].mnemonic, name)) {
            *insn = shorthands[i];
            return true;
        }
    }
    for (enum op op = 0; op < OP_ILLEGAL; op++) {
        if (encodings[op].isas >> ISA_RV32I & 1 && !strcmp(encodings[op].mnemonic, name)) {
            *insn = (struct instruction){name, operands_of(encodings[op].fields), .op = op};
            return true;
        }
    }
    return false;
}

static bool assemble_instruction(struct assembler *as, const char *name)
{
    struct instruction insn;
    if (!find_instruction(name, &insn))
        return error_set(as->err, "'%s' is not an instruction", name);
    for (const char *kind = insn.operands; *kind; kind++) {
        const char *word = next_word(as);
        if (!word)
            return error_set(as->err, "%s lacks an operand", name);
        if (!read_operand(as, *kind, word, &insn))
            return false;
    }
    emit(as, insn_encode(insn.op, insn.rd, insn.rs1, insn.rs2, insn.imm));
    return !next_word(as) || error_set(as->err, "%s has too many operands", name);
}

static bool assemble_statement(struct assembler *as, char *statement)
{
    as->rest = statement;
    char *word;
    while ((word = next_word(as)) && word[strlen(word) - 1] == ':') {
        word[strlen(word) - 1] = 0;
        if (!define_label(as, word, false))
            return false;
    }
    if (!word)
        return true;
    if (!strcmp(word, ".function"))
        return define_label(as, next_word(as), true);
    if (!strcmp(word, ".data")) {
        as->section = &as->object.data;
        return true;
    }
    if (strcmp(word, ".word") != 0)
        return assemble_instruction(as, word);
    for (int64_t value; (word = next_word(as)); emit(as, (uint32_t)value))
        if (!read_value(as, word, true, &value))
            return false;
    return true;
}

static bool assemble_pass(struct assembler *as, const char *source)
{
    as->section = &as->object.text;
    as->object.text.count = as->object.data.count = 0;
    char *copy = xstrdup(source), *rest = copy;
    bool ok = true;
    for (size_t number = 1; ok && rest; number++)
        ok = assemble_statement(as, strsep(&rest, ";\n")) || error_wrap(as->err, "statement %zu", number);
    free(copy);
    as->labels_known = true;
    return ok;
}

bool assemble(struct elf_image *image, const char *source, struct error *err)
{
    struct assembler as = {.object.data.address = ASSEMBLER_DATA_ADDRESS, .err = err};
    bool ok = true;
    for (int pass = 0; ok && pass < 2; pass++)
        ok = assemble_pass(&as, source);
    if (ok && 4 * as.object.text.count > ASSEMBLER_DATA_ADDRESS)
        ok = error_set(err, "the code runs into the data");
    ok = ok && object_link(&as.object, image, err);
    free(as.object.text.words);
    free(as.object.data.words);
    free(as.object.labels);
    return ok;
}
