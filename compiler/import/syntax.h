/* A syntax reads one instruction set's disassembly. This is its interface, and what the syntaxes share. */
#ifndef COMPILER_IMPORT_SYNTAX_H
#define COMPILER_IMPORT_SYNTAX_H

#include "common/vocabulary.h"
#include "compiler/import/operands.h"

enum { WORD_BYTES = 24, STATEMENT_WORDS = 24 };

/* A run of letters, digits and underscores among the operands. One that follows a dot, as in v0.4s, is left out. */
struct word {
    char text[WORD_BYTES];
    char before;     /* the last sign before it that is not a space, or NUL */
    int operand;     /* how many commas come before it, outside any brackets */
    bool in_address; /* inside round or square brackets */
};

/* One line of disassembly, in lower case and without comments and symbols. */
struct statement {
    char macro_op[WORD_BYTES]; /* of gem5's "MACRO_OP : micro_op operands"; else empty */
    char mnemonic[WORD_BYTES]; /* with an underscore for each dot */
    struct word words[STATEMENT_WORDS];
    int count;
};

void statement_split(struct statement *statement, const char *text);

/* `list` has words between spaces. In these, # stands for a digit, and a final * for anything. */
bool word_is_listed(const char *word, const char *list);
/* N for a word that is `prefix` and a number N below `limit`; else -1. */
int word_number(const char *word, const char *prefix, int limit);

struct reading {
    struct operands operands;
    int known_words; /* how well the syntax fits the text */
};

struct family {
    const char *mnemonics; /* a list for word_is_listed; null ends a table */
    int16_t unit, control;
};

/* Takes the unit and the kind of branch from the first family that has the mnemonic. */
void reading_classify(struct reading *reading, const char *mnemonic, const struct family *families);
/* Both pass over register 0, and one that they already have. */
void reading_add_source(struct reading *reading, int number);
void reading_add_result(struct reading *reading, int number);

struct syntax {
    const char *isa;
    void (*read)(const struct statement *statement, struct reading *reading);
};

extern const struct syntax riscv_syntax, arm_syntax, x86_syntax, gem5_x86_syntax;

/* From 1 to 16 for a name of any part of an x86 integer register, or else -1. */
int x86_integer_register(const char *word);

#endif
