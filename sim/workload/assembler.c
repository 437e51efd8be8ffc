#include "sim/workload/assembler.h"
#include "common/alloc.h"
#include "sim/workload/object.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BITS_LUI = 0x37, BITS_ADDI = 0x13 };

/* A letter for each operand: registers d, s and t; immediates i, o (a store's), h (a shift's) and u; targets b and j;
 * l and a, the value of li and of la. */
static const struct mnemonic {
    const char *name, *operands;
    uint32_t bits;
} mnemonics[] = {
    {"lui", "du", BITS_LUI},    {"auipc", "du", 0x17},     {"jal", "dj", 0x6f},         {"jalr", "dis", 0x67},
    {"beq", "stb", 0x63},       {"bne", "stb", 0x1063},    {"blt", "stb", 0x4063},      {"bge", "stb", 0x5063},
    {"bltu", "stb", 0x6063},    {"bgeu", "stb", 0x7063},   {"lb", "dis", 0x03},         {"lh", "dis", 0x1003},
    {"lw", "dis", 0x2003},      {"lbu", "dis", 0x4003},    {"lhu", "dis", 0x5003},      {"sb", "tos", 0x23},
    {"sh", "tos", 0x1023},      {"sw", "tos", 0x2023},     {"addi", "dsi", BITS_ADDI},  {"slti", "dsi", 0x2013},
    {"sltiu", "dsi", 0x3013},   {"xori", "dsi", 0x4013},   {"ori", "dsi", 0x6013},      {"andi", "dsi", 0x7013},
    {"slli", "dsh", 0x1013},    {"srli", "dsh", 0x5013},   {"srai", "dsh", 0x40005013}, {"add", "dst", 0x33},
    {"sub", "dst", 0x40000033}, {"sll", "dst", 0x1033},    {"slt", "dst", 0x2033},      {"sltu", "dst", 0x3033},
    {"xor", "dst", 0x4033},     {"srl", "dst", 0x5033},    {"sra", "dst", 0x40005033},  {"or", "dst", 0x6033},
    {"and", "dst", 0x7033},     {"fence", "", 0x0ff0000f}, {"ecall", "", 0x73},         {"ebreak", "", 0x100073},
    {"nop", "", BITS_ADDI},     {"mv", "ds", BITS_ADDI},   {"li", "dl", BITS_ADDI},     {"la", "da", BITS_ADDI},
    {"j", "j", 0x6f},           {"call", "j", 0xef},       {"ret", "", 0x8067},         {"beqz", "sb", 0x63},
    {"bnez", "sb", 0x1063},
};

static const char *const register_names[32] = {"zero", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
                                               "a1",   "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
                                               "s6",   "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"};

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

static bool add_register(const struct assembler *as, const char *word, unsigned shift, uint32_t *bits)
{
    for (uint32_t i = 0; i < COUNT_OF(register_names); i++) {
        if (!strcmp(word, register_names[i]) || (word[0] == 'x' && word[1] && strtoul(word + 1, NULL, 10) == i)) {
            *bits |= i << shift;
            return true;
        }
    }
    return error_set(as->err, "'%s' is not a register", word);
}

/* Turns the ADDI in `bits` into the second of a pair, or into a LUI, when it cannot hold the value alone. */
static void add_constant(struct assembler *as, uint32_t value, bool always_pair, uint32_t *bits)
{
    uint32_t rd = *bits >> 7 & 31, upper = (value + 0x800) & 0xfffff000, lui = BITS_LUI | rd << 7 | upper;
    *bits |= value << 20;
    if (!always_pair && upper && upper == value) {
        *bits = lui;
    } else if (always_pair || upper) {
        emit(as, lui);
        *bits |= rd << 15;
    }
}

static bool add_operand(struct assembler *as, char kind, const char *word, uint32_t *bits)
{
    if (kind == 'd' || kind == 's' || kind == 't')
        return add_register(as, word, kind == 'd' ? 7 : kind == 's' ? 15 : 20, bits);
    int64_t value, least = -2048, most = 2047;
    bool target = kind == 'b' || kind == 'j';
    if (!read_value(as, word, target || kind == 'a', &value))
        return false;
    value -= target ? here(as) : 0;
    uint32_t v = (uint32_t)value;
    switch (kind) {
    case 'i':
        *bits |= v << 20;
        break;
    case 'o':
        *bits |= (v & 31) << 7 | v >> 5 << 25;
        break;
    case 'h':
    case 'u':
        least = 0, most = kind == 'h' ? 31 : 0xfffff;
        *bits |= v << (kind == 'h' ? 20 : 12);
        break;
    case 'b':
        least = -4096, most = 4094;
        *bits |= (v >> 12 & 1) << 31 | (v >> 5 & 63) << 25 | (v & 30) << 7 | (v >> 11 & 1) << 7;
        break;
    case 'j':
        least = -(1 << 20), most = (1 << 20) - 2;
        *bits |= (v >> 20 & 1) << 31 | (v & 0x7fe) << 20 | (v >> 11 & 1) << 20 | (v & 0xff000);
        break;
    default:
        least = INT32_MIN, most = UINT32_MAX;
        add_constant(as, v, kind == 'a', bits);
    }
    return (value >= least && value <= most && !(target && v % 2)) || error_set(as->err, "'%s' does not fit", word);
}

static bool assemble_instruction(struct assembler *as, const char *name)
{
    const struct mnemonic *mnemonic = mnemonics;
    while (strcmp(mnemonic->name, name) != 0)
        if (++mnemonic == mnemonics + COUNT_OF(mnemonics))
            return error_set(as->err, "'%s' is not an instruction", name);
    uint32_t bits = mnemonic->bits;
    for (const char *kind = mnemonic->operands; *kind; kind++) {
        const char *word = next_word(as);
        if (!word)
            return error_set(as->err, "%s lacks an operand", name);
        if (!add_operand(as, *kind, word, &bits))
            return false;
    }
    emit(as, bits);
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
