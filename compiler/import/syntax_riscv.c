/* RISC-V, as objdump, gem5 and RSD print it. */
#include "compiler/import/syntax.h"
#include "sim/isa/registers.h"
#include <string.h>

/* After those of sim/isa/registers.h. The temporaries are gem5's, and LENGTH stands for vl and vtype. */
enum { VECTORS = REGISTER_COUNT, TEMPORARIES = VECTORS + 32, LENGTH = TEMPORARIES + 32 };

/* By the mnemonic's stem, which is what comes before its first dot. */
static const struct family families[] = {
    {"lb lbu lh lhu lw lwu ld flh flw fld flq lwsp ldsp flwsp fldsp vle#* vlm vlse#* vlseg* vlsseg* vlux* vlox* vl#r*",
     UNIT_LOAD, CONTROL_NONE},
    {"sb sh sw sd fsh fsw fsd fsq swsp sdsp fswsp fsdsp vse#* vsm vsse#* vsseg* vssseg* vsux* vsox* vs#r*", UNIT_STORE,
     CONTROL_NONE},
    {"lr sc amo*", UNIT_ATOMIC, CONTROL_NONE},
    {"beq* bne* blt* bge* bgt* ble*", UNIT_ALU, CONTROL_CONDITIONAL},
    {"j jal tail", UNIT_ALU, CONTROL_JUMP},
    {"call", UNIT_ALU, CONTROL_CALL},
    {"jr jalr", UNIT_ALU, CONTROL_INDIRECT_JUMP},
    {"ret", UNIT_ALU, CONTROL_RETURN},
    {"mul* clmul*", UNIT_MUL, CONTROL_NONE},
    {"div* rem* vdiv* vrem*", UNIT_DIV, CONTROL_NONE},
    {"fadd fsub vfadd vfsub vfrsub vfwadd vfwsub vfred* vfwred*", UNIT_FP_ADD, CONTROL_NONE},
    {"fmul vfmul vfwmul", UNIT_FP_MUL, CONTROL_NONE},
    {"fmadd fmsub fnmadd fnmsub vfmacc vfmadd vfms* vfnm* vfwmacc vfwmsac vfwnm*", UNIT_FP_FUSED, CONTROL_NONE},
    {"fdiv vfdiv vfrdiv", UNIT_FP_DIV, CONTROL_NONE},
    {"fsqrt vfsqrt", UNIT_FP_SQRT, CONTROL_NONE},
    {"fmv* fcvt* fsgnj* fmin* fmax* feq flt* fle* fgt fge fclass fneg fabs fli fround* vf* vmf*", UNIT_FP_MOVE,
     CONTROL_NONE},
    {"ecall ebreak csr* fence sfence mret sret wfi frcsr fscsr frrm fsrm* frflags fsflags* rdcycle rdtime rdinstret",
     UNIT_SYSTEM, CONTROL_NONE},
    {"add* sub* and* or ori orn orc xor* xnor sll* srl* sra* slt* sgt* seqz snez sext zext neg* not lui auipc li la mv "
     "nop sh#add min* max* rol* ror* rev8 clz* ctz* cpop* bclr* bext* binv* bset* pack* czero vset*",
     UNIT_ALU, CONTROL_NONE},
    {"vmul* vwmul* vsmul vmacc vmadd vnms* vwmacc*", UNIT_VECTOR_MUL, CONTROL_NONE},
    {"vslide* vrgather* vcompress vred* vwred*", UNIT_VECTOR_CROSS, CONTROL_NONE},
    {"vaes* vsha* vsm3* vsm4* vgh* vgmul vclmul*", UNIT_VECTOR_CRYPTO, CONTROL_NONE},
    {"v*", UNIT_VECTOR_ALU, CONTROL_NONE},
    {0},
};

static const char accumulating[] = "vmacc vmadd vnms* vwmacc* vfmacc vfmadd vfms* vfnm* vfwmacc vfwmsac vfwnm*";

static int register_number(const char *word)
{
    int vector = word_number(word, "v", 32), temporary = word_number(word, "vtmp", 32);
    return vector >= 0 ? VECTORS + vector : temporary >= 0 ? TEMPORARIES + temporary : register_find(word);
}

static void refine_jump(struct operands *operands, const char *stem, int registers)
{
    /* `jal label` and `jalr a5` link through ra without saying so. */
    if (!strncmp(stem, "jal", 3) && registers == (operands->control == CONTROL_INDIRECT_JUMP))
        operands->results[0] = REGISTER_RA;
    if (operands->results[0])
        operands->control = operands->control == CONTROL_JUMP ? CONTROL_CALL : CONTROL_INDIRECT_CALL;
    else if (operands->control == CONTROL_INDIRECT_JUMP && operands->sources[0] == REGISTER_RA)
        operands->control = CONTROL_RETURN;
}

static void add_implicit(struct reading *reading, const char *stem, int registers)
{
    int control = reading->operands.control;
    if (control == CONTROL_JUMP || control == CONTROL_INDIRECT_JUMP)
        refine_jump(&reading->operands, stem, registers);
    else if (control == CONTROL_RETURN)
        reading_add_source(reading, REGISTER_RA);
    else if (control == CONTROL_CALL)
        reading_add_result(reading, REGISTER_RA);
    else if (word_is_listed(stem, "vset*"))
        reading_add_result(reading, LENGTH);
    else if (*stem == 'v')
        reading_add_source(reading, LENGTH);
}

static void read_statement(const struct statement *statement, struct reading *reading)
{
    bool compressed = !strncmp(statement->mnemonic, "c_", 2);
    const char *name = statement->mnemonic + (compressed ? 2 : 0);
    char stem[WORD_BYTES] = {0};
    memcpy(stem, name, strcspn(name, "_"));
    reading_classify(reading, stem, families);
    int registers[STATEMENT_WORDS], count = 0;
    for (const struct word *word = statement->words; word < statement->words + statement->count; word++)
        if (word->before != '/' && (registers[count] = register_number(word->text)) >= 0) /* RSD has "s0/fp" */
            count++;
    reading->known_words += count;
    const struct operands *operands = &reading->operands;
    bool writes = operands->unit != UNIT_STORE && operands->control != CONTROL_CONDITIONAL &&
                  (operands->control != CONTROL_INDIRECT_JUMP || count > 1) &&
                  !word_is_listed(stem, "csrw csrs csrc sfence prefetch cbo");
    bool updates = compressed ? count < 3 && operands->unit != UNIT_LOAD && !word_is_listed(stem, "li lui mv addi4spn")
                              : word_is_listed(stem, accumulating);
    if (writes && count)
        reading_add_result(reading, registers[0]);
    for (int i = writes && !updates; i < count; i++)
        reading_add_source(reading, registers[i]);
    add_implicit(reading, stem, count);
}

const struct syntax riscv_syntax = {"riscv", read_statement};
