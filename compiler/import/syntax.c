#include "compiler/import/syntax.h"
#include <ctype.h>
#include <string.h>

static bool is_letter(char sign)
{
    return isalnum((unsigned char)sign) || sign == '_';
}

static const char *copy_word(const char *text, char word[WORD_BYTES], bool with_dots)
{
    size_t length = 0;
    for (; is_letter(*text) || (with_dots && *text == '.'); text++)
        if (length < WORD_BYTES - 1)
            word[length++] = (char)(*text == '.' ? '_' : tolower((unsigned char)*text));
    word[length] = '\0';
    return text;
}

/* Passes over an encoding and x86's prefixes. What clings to a mnemonic, as in gem5's amoadd_w[l], is no operand. */
static const char *read_mnemonic(const char *text, char mnemonic[WORD_BYTES])
{
    do {
        while (*text && !is_letter(*text))
            text++;
        text = copy_word(text, mnemonic, true);
        text += strcspn(text, " \t");
    } while (*text && word_is_listed(mnemonic, "#* lock rep repe repz repne repnz notrack bnd"));
    return text;
}

static bool starts_comment(const char *text)
{
    return *text == '<' || *text == ';' || !strncmp(text, "//", 2) || !strncmp(text, "# ", 2);
}

void statement_split(struct statement *statement, const char *text)
{
    *statement->macro_op = '\0';
    statement->count = 0;
    text = read_mnemonic(text, statement->mnemonic);
    if (!strncmp(text, " : ", 3)) {
        memcpy(statement->macro_op, statement->mnemonic, WORD_BYTES);
        text = read_mnemonic(text, statement->mnemonic);
    }
    struct word next = {0};
    for (int addresses = 0, lists = 0; *text && !starts_comment(text) && statement->count < STATEMENT_WORDS;) {
        if (is_letter(*text)) {
            text = copy_word(text, next.text, false);
            next.in_address = addresses > 0;
            if (next.before != '.')
                statement->words[statement->count++] = next;
            next.before = '\0';
            continue;
        }
        char sign = *text++;
        addresses += (sign == '(' || sign == '[') - (sign == ')' || sign == ']');
        lists += (sign == '{') - (sign == '}');
        next.operand += sign == ',' && addresses <= 0 && lists <= 0;
        if (!isspace((unsigned char)sign) && !(sign == '-' && next.before == '#'))
            next.before = sign;
    }
}

bool word_is_listed(const char *word, const char *list)
{
    while (*list) {
        const char *rest = word;
        while (*rest && (*list == '#' ? isdigit((unsigned char)*rest) : *list == *rest)) {
            list++;
            rest++;
        }
        if (*list == '*' || (!*rest && (*list == ' ' || !*list)))
            return true;
        list += strcspn(list, " ");
        list += *list == ' ';
    }
    return false;
}

int word_number(const char *word, const char *prefix, int limit)
{
    size_t length = strlen(prefix);
    if (strncmp(word, prefix, length) != 0 || !word_is_listed(word + length, "# ##"))
        return -1;
    int number = word[length] - '0';
    if (word[length + 1])
        number = 10 * number + word[length + 1] - '0';
    return number < limit ? number : -1;
}

void reading_classify(struct reading *reading, const char *mnemonic, const struct family *families)
{
    for (; families->mnemonics; families++) {
        if (word_is_listed(mnemonic, families->mnemonics)) {
            reading->operands.unit = families->unit;
            reading->operands.control = families->control;
            reading->known_words++;
            return;
        }
    }
}

static void add_register(uint8_t *list, size_t room, int number)
{
    size_t at = 0;
    while (at < room && list[at] && list[at] != number)
        at++;
    if (number > 0 && at < room)
        list[at] = (uint8_t)number;
}

void reading_add_source(struct reading *reading, int number)
{
    add_register(reading->operands.sources, OPERAND_SOURCES, number);
}

void reading_add_result(struct reading *reading, int number)
{
    add_register(reading->operands.results, OPERAND_RESULTS, number);
}
