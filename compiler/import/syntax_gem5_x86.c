/* gem5's x86 micro-ops: "ADD_R_M : ld t1, DS:[rax]". The text shows neither the flags nor the kind of a branch, so
 * those come from the macro-op's name. */
#include "compiler/import/syntax.h"
#include <string.h>

/* Each half of an xmm register is one. PRODUCT stands for the unnamed registers of multiplication and division. */
enum { FLAGS = 17, PRODUCT, TEMPORARIES = 32, XMM = 64, MMX = 96, FP_TEMPORARIES = 112 };

static const struct family families[] = {
    {"ld ldis ldst* ldfp* ldifp* ldsplit*", UNIT_LOAD, CONTROL_NONE},
    {"st stis stul stfp* stsplit*", UNIT_STORE, CONTROL_NONE},
    {"mul1*", UNIT_MUL, CONTROL_NONE},
    {"div1 div2*", UNIT_DIV, CONTROL_NONE},
    {"maddf msubf addfp subfp", UNIT_FP_ADD, CONTROL_NONE},
    {"mmulf mulfp", UNIT_FP_MUL, CONTROL_NONE},
    {"mdivf divfp", UNIT_FP_DIV, CONTROL_NONE},
    {"msqrt sqrtfp", UNIT_FP_SQRT, CONTROL_NONE},
    {"movfp mov2* movsign lfpimm cvt* compfp mcmpf* mminf mmaxf absfp chsfp", UNIT_FP_MOVE, CONTROL_NONE},
    {"mmuli", UNIT_VECTOR_MUL, CONTROL_NONE},
    {"shuffle unpack pack palignr", UNIT_VECTOR_SHUFFLE, CONTROL_NONE},
    {"maddi msubi mand* mor mxor mcmpi* mmini mmaxi msrl* msra* msll* mavg msad maskmov", UNIT_VECTOR_ALU,
     CONTROL_NONE},
    {"syscall cpuid mfence serialize halt wrcr wrval rdtsc", UNIT_SYSTEM, CONTROL_NONE},
    {"add* adc* sub* sbb* and* or ori xor* sll* srl* sra* sld* srd* rol* ror* rcl* rcr* mov movi limm lea sext* zext* "
     "rdip wrip* mule* divq divr br ruflag* wruflags* rflag* wrflags* popcnt rdval fault nop cda",
     UNIT_ALU, CONTROL_NONE},
    {0},
};

/* By macro-op, for its wrip. */
static const struct family branches[] = {
    {"jmp_i", UNIT_ALU, CONTROL_JUMP},       {"jmp*", UNIT_ALU, CONTROL_INDIRECT_JUMP},
    {"call_near_i", UNIT_ALU, CONTROL_CALL}, {"call*", UNIT_ALU, CONTROL_INDIRECT_CALL},
    {"ret*", UNIT_ALU, CONTROL_RETURN},      {"j* loop*", UNIT_ALU, CONTROL_CONDITIONAL},
    {"*", UNIT_ALU, CONTROL_INDIRECT_JUMP},  {0},
};

static const char flag_macro_ops[] =
    "add_* adc_* sub_* sbb_* cmp_* cmps_* cmpxchg* scas* test_* and_* or_* xor_* inc_* "
    "dec_* neg_* sal_* shl* shr* sar_* rol_* ror_* rcl_* rcr_* mul_* imul_* div_* "
    "idiv_* bt* bs* xadd* popcnt* ucomis* comis* loop* jrcx*";
static const char flag_micro_ops[] = "add addi adc* sub subi sbb* and* or ori xor* sll* srl* sra* sld* srd* rol* ror* "
                                     "rcl* rcr* mul1* div2* sext* popcnt mcmpf2rf compfp";

/* 0 for t0, which is always zero, and -1 for a word that is no register. */
static int register_number(const char *word)
{
    char name[WORD_BYTES] = {0};
    size_t length = strcspn(word, "_");
    if (word_is_listed(word, "t#b t#w t#d t##b t##w t##d"))
        length--;
    memcpy(name, word, length);
    int number;
    if ((number = word_number(name, "t", 32)) >= 0)
        return number ? TEMPORARIES + number : 0;
    if ((number = word_number(name, "xmm", 16)) >= 0)
        return XMM + 2 * number + !strcmp(word + length, "_high");
    if ((number = word_number(name, "mmx", 8)) >= 0)
        return MMX + number;
    if ((number = word_number(name, "ufp", 32)) >= 0)
        return FP_TEMPORARIES + number;
    return x86_integer_register(word);
}

static void add_implicit(const struct statement *statement, struct reading *reading)
{
    const char *macro_op = statement->macro_op, *micro_op = statement->mnemonic;
    if (word_is_listed(micro_op, "wrip*"))
        reading_classify(reading, macro_op, branches);
    reading->operands.microcode_branch = !strcmp(micro_op, "br");
    if (reading->operands.control == CONTROL_CONDITIONAL ||
        word_is_listed(micro_op, "br adc* sbb* rcl* rcr* ruflag*") ||
        (word_is_listed(macro_op, "cmov* set*") && word_is_listed(micro_op, "mov movi")))
        reading_add_source(reading, FLAGS);
    if (word_is_listed(macro_op, flag_macro_ops) && word_is_listed(micro_op, flag_micro_ops))
        reading_add_result(reading, FLAGS);
    if (word_is_listed(micro_op, "mule* div2* divq divr"))
        reading_add_source(reading, PRODUCT);
    if (word_is_listed(micro_op, "mul1* div1 div2*"))
        reading_add_result(reading, PRODUCT);
}

static void read_statement(const struct statement *statement, struct reading *reading)
{
    reading_classify(reading, statement->mnemonic, families);
    bool writes = reading->operands.unit != UNIT_STORE &&
                  !word_is_listed(statement->mnemonic, "wrip* wruflags* wrflags* mul1* div1 mcmpf2rf compfp");
    for (const struct word *word = statement->words; word < statement->words + statement->count; word++) {
        int number = register_number(word->text);
        reading->known_words += number >= 0;
        if (writes && !word->operand && !word->in_address)
            reading_add_result(reading, number);
        else
            reading_add_source(reading, number);
    }
    add_implicit(statement, reading);
    /* Only this syntax has macro-ops, and nearly all its texts do. */
    reading->known_words = *statement->macro_op ? reading->known_words + 2 : 0;
}

const struct syntax gem5_x86_syntax = {"x86", read_statement};
