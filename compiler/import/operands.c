#include "compiler/import/operands.h"
#include "common/alloc.h"
#include "compiler/import/syntax.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 2048, ATTEMPTS = 1 << 16, CACHED = 1 << 13, UNKNOWN_BYTES = 96 };

/* The earlier one wins a tie. A new syntax is one file and one entry here. */
static const struct syntax *const syntaxes[] = {&riscv_syntax, &arm_syntax, &x86_syntax, &gem5_x86_syntax};

struct cached {
    const struct syntax *syntax;
    struct operands operands;
    char text[IMPORT_TEXT_BYTES];
};

struct operand_reader {
    const char *isa;
    int scores[COUNT_OF(syntaxes)], samples, attempts; /* a sample is an attempt in which some word was known */
    size_t best;
    char unknown[UNKNOWN_BYTES];
    struct cached cache[CACHED];
};

struct operand_reader *operand_reader_create(const char *isa, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(syntaxes); i++) {
        if (isa && strcmp(isa, syntaxes[i]->isa) != 0)
            continue;
        struct operand_reader *reader = xcalloc(1, sizeof *reader);
        reader->isa = isa;
        reader->best = i;
        return reader;
    }
    error_format(err, ERROR_INPUT, 0, "--isa is riscv, arm or x86, not %s", isa);
    return NULL;
}

void operand_reader_destroy(struct operand_reader *reader)
{
    free(reader);
}

static struct reading read_with(const struct syntax *syntax, const struct statement *statement)
{
    struct reading reading = {.operands = {.unit = -1, .control = -1}};
    if (*statement->mnemonic)
        syntax->read(statement, &reading);
    return reading;
}

void operand_reader_sample(struct operand_reader *reader, const char *text)
{
    if (reader->samples == SAMPLES || reader->attempts == ATTEMPTS)
        return;
    reader->attempts++;
    struct statement statement;
    statement_split(&statement, text);
    bool known = false;
    for (size_t i = 0; i < COUNT_OF(syntaxes); i++) {
        int words = reader->isa && strcmp(reader->isa, syntaxes[i]->isa) != 0
                        ? 0
                        : read_with(syntaxes[i], &statement).known_words;
        reader->scores[i] += words;
        known |= words > 0;
    }
    reader->samples += known;
    for (size_t i = COUNT_OF(syntaxes); i--;)
        if (reader->scores[i] && reader->scores[i] >= reader->scores[reader->best])
            reader->best = i;
}

/* FNV-1a, but never 0. */
static uint32_t hash_text(const char *text)
{
    uint32_t hash = 2166136261U;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 16777619U;
    return hash + !hash;
}

static void remember_unknown(struct operand_reader *reader, const char *mnemonic)
{
    size_t used = strlen(reader->unknown);
    if (*mnemonic && used + strlen(mnemonic) + 2 <= sizeof reader->unknown &&
        !word_is_listed(mnemonic, reader->unknown))
        snprintf(reader->unknown + used, sizeof reader->unknown - used, "%s%s", used ? " " : "", mnemonic);
}

struct operands operand_reader_read(struct operand_reader *reader, const char *text)
{
    if (!*text)
        return (struct operands){.unit = -1, .control = -1};
    uint32_t hash = hash_text(text);
    struct cached *cached = &reader->cache[hash % CACHED];
    if (cached->syntax == syntaxes[reader->best] && !strcmp(cached->text, text))
        return cached->operands;
    struct statement statement;
    statement_split(&statement, text);
    cached->syntax = syntaxes[reader->best];
    cached->operands = read_with(cached->syntax, &statement).operands;
    cached->operands.text_hash = hash;
    snprintf(cached->text, sizeof cached->text, "%s", text);
    if (cached->operands.unit < 0)
        remember_unknown(reader, statement.mnemonic);
    return cached->operands;
}

const char *operand_reader_isa(const struct operand_reader *reader)
{
    return reader->scores[reader->best] ? syntaxes[reader->best]->isa : NULL;
}

const char *operand_reader_unknown(const struct operand_reader *reader)
{
    return reader->unknown;
}
