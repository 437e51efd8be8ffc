/* AArch64 with NEON and SVE, and the common instructions of AArch32, as objdump and gem5 print them. An access that
 * updates its base does not count as writing it: the new base does not wait for the data, and gem5 has a micro-op for
 * it. */
#include "compiler/import/syntax.h"
#include <string.h>

/* The temporaries are those of gem5's micro-ops. */
enum { INTEGERS = 1, LINK = INTEGERS + 30, STACK = 40, PC, FLAGS, TEMPORARIES, VECTORS = 64, PREDICATES = 128 };

/* By the mnemonic's stem, which is what comes before its first dot or underscore. */
static const struct family families[] = {
    {"ldadd* ldclr* ldeor* ldset* ldsmax* ldsmin* ldumax* ldumin* stadd* stclr* steor* stset* swp* cas* ldx* ldax* "
     "stx* stlx* ldrex* strex*",
     UNIT_ATOMIC, CONTROL_NONE},
    {"ldr* ldp* ldur* ldn* ldt* lda* ldm* ld#* ldff* vld* pop vpop", UNIT_LOAD, CONTROL_NONE},
    {"str* stp* stur* stn* stt* stl* stm* st#* vst* push vpush", UNIT_STORE, CONTROL_NONE},
    {"cbz cbnz tbz tbnz beq bne bcs bhs bcc blo bmi bpl bvs bvc bhi bls bge blt bgt ble", UNIT_ALU,
     CONTROL_CONDITIONAL},
    {"b", UNIT_ALU, CONTROL_JUMP},
    {"bl", UNIT_ALU, CONTROL_CALL},
    {"br braa* brab* bx", UNIT_ALU, CONTROL_INDIRECT_JUMP},
    {"blr* blx", UNIT_ALU, CONTROL_INDIRECT_CALL},
    {"ret*", UNIT_ALU, CONTROL_RETURN},
    {"mul* madd msub mneg mla mls mad smul* umul* smadd* umadd* smsub* umsub* smla* umla* smls* umls* sdot udot sqd* "
     "sqrd*",
     UNIT_MUL, CONTROL_NONE},
    {"sdiv* udiv*", UNIT_DIV, CONTROL_NONE},
    {"fadd* fsub* fabd", UNIT_FP_ADD, CONTROL_NONE},
    {"fmul* fnmul", UNIT_FP_MUL, CONTROL_NONE},
    {"fmad* fmsub fmsb fnm* fmla* fmls*", UNIT_FP_FUSED, CONTROL_NONE},
    {"fdiv*", UNIT_FP_DIV, CONTROL_NONE},
    {"fsqrt", UNIT_FP_SQRT, CONTROL_NONE},
    {"fmov fcvt* fcm* fccmp* fcsel fabs fneg fmin* fmax* frint* frec* frsq* fdup scvtf ucvtf", UNIT_FP_MOVE,
     CONTROL_NONE},
    {"svc hvc smc brk eret mrs msr dmb dsb isb dc ic tlbi wfi wfe clrex", UNIT_SYSTEM, CONTROL_NONE},
    {"dup ins ext tbl tbx zip# uzp# trn# umov smov xtn* splice compact", UNIT_VECTOR_SHUFFLE, CONTROL_NONE},
    {"aes* sha1* sha256* sha512* pmul*", UNIT_VECTOR_CRYPTO, CONTROL_NONE},
    {"add* adc* adr* sub* sbc* rsb* neg* ngc* and* orr* orn eor* eon bic* bif bit bsl mov* mvn* not cm* ccm* tst teq "
     "cs* cinc cinv cneg lsl* lsr* asr* ror* extr bf* sbf* ubf* sxt* uxt* rev* rbit clz cls cnt* abs shl shrn* ssh* "
     "ush* smax* smin* umax* umin* uadd* sadd* usub* ssub* sel while* ptrue* ptest pfalse inc* dec* index rdvl nop "
     "hint "
     "bti pac* aut* prf* it*",
     UNIT_ALU, CONTROL_NONE},
    {0},
};

static const char comparing[] = "cmp cmn tst teq ccmp ccmn fcmp fcmpe fccmp* ptest";
static const char setting_flags[] = "adds adcs subs sbcs rsbs negs ngcs ands bics movs while* ptrues";
static const char reading_flags[] = "cs* cinc cinv cneg fcsel ccm* fccmp* adc* sbc* ngc*";
static const char accumulating[] = "movk movt bf* ins bif bit bsl tbx fmla* fmls* smlal* umlal* sdot udot inc* dec*";

/* 0 for the zero register, and -1 for a word that is no register. */
static int register_number(const char *word)
{
    static const struct {
        const char *names;
        int number;
    } named[] = {{"xzr wzr x31 w31", 0}, {"sp wsp", STACK},     {"pc", PC},
                 {"lr r14", LINK},       {"fp", INTEGERS + 11}, {"ip", INTEGERS + 12}};
    static const struct {
        const char *letters;
        int first, count;
    } files[] = {{"xwr", INTEGERS, 36}, {"vqdshbzf", VECTORS, 64}, {"p", PREDICATES, 16}};
    for (size_t i = 0; i < sizeof named / sizeof *named; i++)
        if (word_is_listed(word, named[i].names))
            return named[i].number;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (strchr(files[i].letters, *word) && word_number(word + 1, "", files[i].count) >= 0)
            return files[i].first + word_number(word + 1, "", files[i].count);
    int temporary = word_number(word, "ureg", 4);
    return temporary < 0 ? -1 : TEMPORARIES + temporary;
}

/* gem5 leaves the zero register out, so that its cmp is a `subs` with two operands. */
static bool is_comparison(const struct statement *statement, const char *stem)
{
    if (word_is_listed(stem, comparing))
        return true;
    if (!statement->count || !word_is_listed(stem, "adds subs ands bics") || !strchr("xws", *statement->words->text))
        return false;
    for (const struct word *word = statement->words; word < statement->words + statement->count; word++)
        if (word->operand == 2)
            return word_is_listed(word->text, "lsl lsr asr ror uxt* sxt*");
    return true;
}

/* The first and last operand that the instruction writes; the first is greater if there is none. */
struct written {
    int first, last;
};

static struct written written_operands(const struct statement *statement, const struct operands *operands,
                                       const char *stem)
{
    if (operands->unit == UNIT_STORE || operands->control > CONTROL_NONE || is_comparison(statement, stem) ||
        word_is_listed(stem, "msr dc ic tlbi prf* stadd* stclr* steor* stset*"))
        return (struct written){1, 0};
    if (word_is_listed(stem, "ldp* ldnp ldxp ldaxp ldrd"))
        return (struct written){0, 1};
    bool second = word_is_listed(stem, "ldm*") ||
                  (operands->unit == UNIT_ATOMIC && !word_is_listed(stem, "cas* ldx* ldax* ldrex* st*"));
    return (struct written){second, second};
}

static bool has_register(const uint8_t *list, size_t room, int number)
{
    return memchr(list, number, room);
}

/* Returns whether any is a vector or predicate register. */
static bool read_registers(const struct statement *statement, struct reading *reading, const char *stem)
{
    struct written written = written_operands(statement, &reading->operands, stem);
    bool updates = word_is_listed(stem, accumulating) || word_is_listed(stem, "cas*"), vector = false;
    int previous = -1;
    for (const struct word *word = statement->words; word < statement->words + statement->count; word++) {
        int number = register_number(word->text);
        reading->known_words += number >= 0 || word->before == '#';
        vector |= number >= VECTORS;
        bool writes = !word->in_address && word->operand >= written.first && word->operand <= written.last;
        bool merges = updates || (number >= VECTORS && word_is_listed(stem, "mla mls mad"));
        /* A list may hold a range: {v0.4s-v3.4s}. */
        for (int each = word->before == '-' && previous > 0 ? previous + 1 : number; each <= number; each++) {
            if (writes)
                reading_add_result(reading, each);
            if (!writes || merges)
                reading_add_source(reading, each);
        }
        previous = number;
    }
    return vector;
}

static void refine_branch(struct reading *reading, const char *stem)
{
    struct operands *operands = &reading->operands;
    bool from_link = has_register(operands->sources, OPERAND_SOURCES, LINK);
    if (has_register(operands->results, OPERAND_RESULTS, PC))
        operands->control = from_link || !strcmp(stem, "pop") ? CONTROL_RETURN : CONTROL_INDIRECT_JUMP;
    else if (!strcmp(stem, "bx") && from_link)
        operands->control = CONTROL_RETURN;
    else if (operands->control == CONTROL_CONDITIONAL && *stem == 'b')
        reading_add_source(reading, FLAGS);
    else if (operands->control == CONTROL_RETURN && !operands->sources[0])
        reading_add_source(reading, LINK);
    else if (operands->control == CONTROL_CALL || operands->control == CONTROL_INDIRECT_CALL)
        reading_add_result(reading, LINK);
}

/* In Thumb, `subs r0, #1` updates r0. */
static void add_short_form(const struct statement *statement, struct reading *reading, const char *stem)
{
    if (statement->count == 2 && word_is_listed(statement->words->text, "r# r##") &&
        word_is_listed(stem, "add* adc* sub* sbc* and* orr* eor* bic* lsl* lsr* asr* mul*"))
        reading_add_source(reading, register_number(statement->words->text));
}

static void read_statement(const struct statement *statement, struct reading *reading)
{
    struct operands *operands = &reading->operands;
    char stem[WORD_BYTES] = {0};
    memcpy(stem, statement->mnemonic, strcspn(statement->mnemonic, "_"));
    reading_classify(reading, stem, families);
    if (word_is_listed(statement->mnemonic, "b_* bc_*") && !word_is_listed(statement->mnemonic, "b_w b_n b_al")) {
        operands->unit = UNIT_ALU;
        operands->control = CONTROL_CONDITIONAL;
    }
    bool vector = read_registers(statement, reading, stem);
    if (vector && (operands->unit == UNIT_ALU || operands->unit == UNIT_MUL))
        operands->unit = operands->unit == UNIT_ALU ? UNIT_VECTOR_ALU : UNIT_VECTOR_MUL;
    if (word_is_listed(stem, reading_flags))
        reading_add_source(reading, FLAGS);
    if (word_is_listed(stem, comparing) || word_is_listed(stem, setting_flags) ||
        (vector && word_is_listed(stem, "cmp*")))
        reading_add_result(reading, FLAGS);
    add_short_form(statement, reading, stem);
    refine_branch(reading, stem);
}

const struct syntax arm_syntax = {"arm", read_statement};
