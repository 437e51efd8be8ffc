/* A stack machine's bytecode interpreter, running a search for long Collatz sequences. Every bytecode is an indirect
 * jump and a few instructions that pass their values through memory. */
#include "workload.h"

enum opcode { CONSTANT, LOAD, STORE, ADD, MULTIPLY, AND, SHIFT, LESS, JUMP, JUMP_IF_ZERO, HALT };
enum variable { LIMIT, START, VALUE, STEPS, LONGEST, VARIABLES };
enum { CODE_WORDS = 256, STACK_WORDS = 16 };

struct program {
    int16_t code[CODE_WORDS];
    int length;
};

/* Returns the place of the operand, so that a jump can be given its target later. */
static int emit(struct program *program, enum opcode opcode, int operand)
{
    program->code[program->length++] = (int16_t)opcode;
    program->code[program->length] = (int16_t)operand;
    return program->length++;
}

static void land_here(struct program *program, int jump)
{
    program->code[jump] = (int16_t)program->length;
}

/* variable = variable OPCODE constant */
static void emit_update(struct program *program, enum variable variable, enum opcode opcode, int constant)
{
    emit(program, LOAD, variable);
    emit(program, CONSTANT, constant);
    emit(program, opcode, 0);
    emit(program, STORE, variable);
}

/* Returns the jump that is taken unless `left OPCODE right` holds. */
static int emit_test(struct program *program, enum opcode push_left, int left, enum opcode opcode, enum variable right)
{
    emit(program, push_left, left);
    emit(program, LOAD, right);
    emit(program, opcode, 0);
    return emit(program, JUMP_IF_ZERO, 0);
}

static void emit_assignment(struct program *program, enum variable variable, enum opcode push, int operand)
{
    emit(program, push, operand);
    emit(program, STORE, variable);
}

/* The bytecode of longest_sequence, below. */
static void compile(struct program *program)
{
    int each_start = program->length;
    int finished = emit_test(program, LOAD, START, LESS, LIMIT);
    emit_update(program, START, ADD, 1);
    emit_assignment(program, VALUE, LOAD, START);
    emit_assignment(program, STEPS, CONSTANT, 0);

    int each_step = program->length;
    int reached_one = emit_test(program, CONSTANT, 1, LESS, VALUE);
    emit_update(program, STEPS, ADD, 1);
    int even = emit_test(program, CONSTANT, 1, AND, VALUE);
    emit_update(program, VALUE, MULTIPLY, 3);
    emit_update(program, VALUE, ADD, 1);
    emit(program, JUMP, each_step);
    land_here(program, even);
    emit_update(program, VALUE, SHIFT, 1);
    emit(program, JUMP, each_step);

    land_here(program, reached_one);
    int no_record = emit_test(program, LOAD, LONGEST, LESS, STEPS);
    emit_assignment(program, LONGEST, LOAD, STEPS);
    land_here(program, no_record);
    emit(program, JUMP, each_start);
    land_here(program, finished);
    emit(program, HALT, 0);
}

CALLED static void interpret(const int16_t *code, int64_t *variables)
{
    int64_t stack[STACK_WORDS] = {0}, *top = stack;
    for (const int16_t *next = code;;) {
        int opcode = *next++, operand = *next++;
        /* clang-format off */
        switch (opcode) {
        case CONSTANT:     *++top = operand;                       break;
        case LOAD:         *++top = variables[operand];            break;
        case STORE:        variables[operand] = *top--;            break;
        case ADD:          top--; top[0] += top[1];                break;
        case MULTIPLY:     top--; top[0] *= top[1];                break;
        case AND:          top--; top[0] &= top[1];                break;
        case SHIFT:        top--; top[0] >>= top[1];               break;
        case LESS:         top--; top[0] = top[0] < top[1];        break;
        case JUMP:         next = code + operand;                  break;
        case JUMP_IF_ZERO: next = *top-- ? next : code + operand;  break;
        default:           return;
        }
        /* clang-format on */
    }
}

static int64_t longest_sequence(int64_t limit)
{
    int64_t longest = 0;
    for (int64_t start = 1; start <= limit; start++) {
        int64_t steps = 0;
        for (int64_t value = start; value > 1; steps++)
            value = value & 1 ? 3 * value + 1 : value >> 1;
        if (longest < steps)
            longest = steps;
    }
    return longest;
}

int main(int argc, char **argv)
{
    int64_t variables[VARIABLES] = {[LIMIT] = size_argument(argc, argv, "LIMIT", 1, 1000, 100000000)};
    struct program program = {0};
    compile(&program);
    roi_begin();
    interpret(program.code, variables);
    roi_end();
    require(variables[LONGEST] == longest_sequence(variables[LIMIT]), "bytecode and native code agree");
    printf("the longest Collatz sequence from 1 to %ld has %ld steps\n", variables[LIMIT], variables[LONGEST]);
    return 0;
}
