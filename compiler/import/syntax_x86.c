/* Whole x86-64 instructions, in Intel's syntax or AT&T's. One that has an operand in memory counts as that access. */
#include "compiler/import/syntax.h"
#include <string.h>

enum { RAX = 1, RDX = 3, FLAGS = 17, VECTORS = 32, MASKS = 64 };

/* Without the v of AVX. */
static const struct family families[] = {
    {"jmp*", UNIT_ALU, CONTROL_JUMP},
    {"j* loop*", UNIT_ALU, CONTROL_CONDITIONAL},
    {"call*", UNIT_ALU, CONTROL_CALL},
    {"ret*", UNIT_ALU, CONTROL_RETURN},
    {"pop popq leave*", UNIT_LOAD, CONTROL_NONE},
    {"push*", UNIT_STORE, CONTROL_NONE},
    {"addp* addss addsd subp* subss subsd hadd*", UNIT_FP_ADD, CONTROL_NONE},
    {"mulp* mulss mulsd", UNIT_FP_MUL, CONTROL_NONE},
    {"fmadd* fmsub* fnm*", UNIT_FP_FUSED, CONTROL_NONE},
    {"divp* divss divsd", UNIT_FP_DIV, CONTROL_NONE},
    {"sqrt*", UNIT_FP_SQRT, CONTROL_NONE},
    {"cvt* comis* ucomis* min* max* round*", UNIT_FP_MOVE, CONTROL_NONE},
    {"mul* imul*", UNIT_MUL, CONTROL_NONE},
    {"div* idiv*", UNIT_DIV, CONTROL_NONE},
    {"bsf* bsr* lzcnt* tzcnt* popcnt*", UNIT_BIT_SCAN, CONTROL_NONE},
    {"pmul* pmadd*", UNIT_VECTOR_MUL, CONTROL_NONE},
    {"pshuf* shuf* punpck* unpck* pack* palignr pinsr* pextr*", UNIT_VECTOR_SHUFFLE, CONTROL_NONE},
    {"perm* broadcast* pbroadcast* insert* extract*", UNIT_VECTOR_CROSS, CONTROL_NONE},
    {"aes* sha1* sha256* pclmul*", UNIT_VECTOR_CRYPTO, CONTROL_NONE},
    {"padd* psub* pand* por* pxor* pcmp* pmin* pmax* pmov* psll* psrl* psra* ptest pblend* blend* gather* pgather*",
     UNIT_VECTOR_ALU, CONTROL_NONE},
    {"syscall cpuid mfence lfence sfence rdtsc* int int3", UNIT_SYSTEM, CONTROL_NONE},
    {"mov* cmov* set* lea* add* adc* sub* sbb* and* or* xor* not* neg* inc* dec* cmp* test* shl* shr* sal* sar* rol* "
     "ror* bt* bswap xchg* xadd* cdq* cqo clt* cqto nop* endbr64",
     UNIT_ALU, CONTROL_NONE},
    {0},
};

static const char comparing[] = "cmp cmpb cmpw cmpl cmpq test* bt comis* ucomis* ptest";
static const char setting_flags[] =
    "add* adc* sub* sbb* and* or* xor* neg* inc* dec* shl* shr* sal* sar* rol* ror* bt* "
    "bsf* bsr* lzcnt* tzcnt* popcnt* mul* imul* xadd* cmpxchg*";
static const char overwriting[] = "mov* lea* pop* set* cvt* sqrt* pmov* pshuf* pextr* lzcnt* tzcnt*";

int x86_integer_register(const char *word)
{
    static const char *const names[] = {"rax eax ax al ah", "rcx ecx cx cl ch", "rdx edx dx dl dh", "rbx ebx bx bl bh",
                                        "rsp esp sp spl",   "rbp ebp bp bpl",   "rsi esi si sil",   "rdi edi di dil"};
    for (int i = 0; i < 8; i++)
        if (word_is_listed(word, names[i]))
            return RAX + i;
    char name[WORD_BYTES] = {0};
    memcpy(name, word, strcspn(word, "bwd"));
    int number = word_number(name, "r", 16);
    return number >= 8 ? RAX + number : -1;
}

static int register_number(const char *word)
{
    int vector = strchr("xyz", *word) ? word_number(word + 1, "mm", 32) : -1, mask = word_number(word, "k", 8);
    return vector >= 0 ? VECTORS + vector : mask >= 0 ? MASKS + mask : x86_integer_register(word);
}

/* What the operands are like. The target is the first one for Intel, and the last for AT&T. */
struct shape {
    int operands, target;
    bool memory, target_in_memory, registers, vectors;
};

static struct shape shape_of(const struct statement *statement)
{
    const struct word *end = statement->words + statement->count;
    struct shape shape = {.operands = statement->count ? end[-1].operand + 1 : 0};
    for (const struct word *word = statement->words; word < end; word++)
        if (word->before == '%' || word->before == '$')
            shape.target = shape.operands - 1;
    for (const struct word *word = statement->words; word < end; word++) {
        shape.memory |= word->in_address;
        shape.target_in_memory |= word->in_address && word->operand == shape.target;
        shape.registers |= register_number(word->text) > 0;
        shape.vectors |= register_number(word->text) >= VECTORS;
    }
    return shape;
}

static void add_implicit(struct reading *reading, const char *name, const struct shape *shape, bool widens)
{
    if (reading->operands.control == CONTROL_CONDITIONAL || word_is_listed(name, "cmov* set* adc* sbb*"))
        reading_add_source(reading, FLAGS);
    if (word_is_listed(name, comparing) || (!shape->vectors && word_is_listed(name, setting_flags)))
        reading_add_result(reading, FLAGS);
    if (!widens)
        return;
    reading_add_source(reading, RAX);
    reading_add_source(reading, reading->operands.unit == UNIT_DIV ? RDX : 0);
    reading_add_result(reading, RAX);
    reading_add_result(reading, RDX);
}

static void read_statement(const struct statement *statement, struct reading *reading)
{
    struct operands *operands = &reading->operands;
    bool avx = *statement->mnemonic == 'v';
    const char *name = statement->mnemonic + avx;
    reading_classify(reading, name, families);
    struct shape shape = shape_of(statement);
    bool widens = (operands->unit == UNIT_MUL || operands->unit == UNIT_DIV) && shape.operands == 1;
    bool writes = !widens && operands->control <= CONTROL_NONE && operands->unit != UNIT_STORE &&
                  !word_is_listed(name, comparing) && !word_is_listed(name, "nop*");
    bool updates =
        operands->unit == UNIT_FP_FUSED || (!avx && shape.operands < 3 && !word_is_listed(name, overwriting));
    for (const struct word *word = statement->words; word < statement->words + statement->count; word++) {
        int number = register_number(word->text);
        bool is_result = writes && word->operand == shape.target && !word->in_address && number < MASKS;
        reading->known_words += number > 0;
        reading_add_result(reading, is_result ? number : 0);
        reading_add_source(reading, !is_result || updates ? number : 0);
    }
    add_implicit(reading, name, &shape, widens);
    if ((shape.registers || shape.memory) && (operands->control == CONTROL_JUMP || operands->control == CONTROL_CALL))
        operands->control = operands->control == CONTROL_JUMP ? CONTROL_INDIRECT_JUMP : CONTROL_INDIRECT_CALL;
    if (shape.memory && operands->unit >= 0 && !word_is_listed(name, "lea* nop* push*"))
        operands->unit = !writes || !shape.target_in_memory ? UNIT_LOAD : updates ? UNIT_LOAD_STORE : UNIT_STORE;
    else if (shape.vectors && operands->unit == UNIT_ALU)
        operands->unit = UNIT_VECTOR_ALU;
}

const struct syntax x86_syntax = {"x86", read_statement};
