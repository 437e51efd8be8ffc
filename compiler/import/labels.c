#include "compiler/import/labels.h"
#include "compiler/mfir/schema.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define HEX_DIGITS "0123456789abcdefABCDEF"
#define CLOSING ":)]|, \t"

/* A hexadecimal word, with or without 0x or Verilog's 'h. */
struct number {
    int64_t value;
    size_t digits;   /* 0 if there is no such word */
    const char *end; /* what follows it */
    bool is_certain; /* it cannot be a mnemonic, as `add` can */
};

static struct number read_number(const char *text)
{
    bool marked = !strncasecmp(text, "0x", 2) || !strncmp(text, "'h", 2);
    text += marked ? 2 : 0;
    size_t digits = strspn(text, HEX_DIGITS);
    if (!digits || digits > 16 || isalnum((unsigned char)text[digits]) || text[digits] == '_' || text[digits] == '.')
        return (struct number){.value = MFIR_NULL};
    return (struct number){(int64_t)strtoull(text, NULL, 16), digits, text + digits,
                           marked || digits >= 8 || strcspn(text, "0123456789") < digits};
}

/* The number after a word of its own, as in "PC 80000010" or "pc=0x10". */
static struct number number_after(const char *text, const char *key)
{
    size_t length = strlen(key);
    for (const char *at = text; *at; at++) {
        bool escaped_break = at - text >= 2 && !strncmp(at - 2, "\\n", 2);
        if (tolower((unsigned char)*at) != *key || strncasecmp(at, key, length) != 0 ||
            (at > text && (isalnum((unsigned char)at[-1]) || at[-1] == '_') && !escaped_break))
            continue;
        size_t gap = strspn(at + length, ":=[( ");
        struct number number = read_number(at + length + gap);
        if (gap && number.is_certain)
            return number;
    }
    return (struct number){.value = MFIR_NULL};
}

/* Many cores print the instruction's encoding between its address and its disassembly. */
static const char *skip_encoding(const char *text)
{
    text += strspn(text, CLOSING);
    struct number encoding = read_number(text + strspn(text, "(["));
    if (!encoding.is_certain || (encoding.digits != 4 && encoding.digits != 8))
        return text;
    return encoding.end + strspn(encoding.end, CLOSING);
}

struct label label_read(const char *text)
{
    text += strspn(text, " \t");
    struct number named = number_after(text, "pc"), leading = read_number(text + strspn(text, "([@"));
    bool leads = leading.digits && (*leading.end == ':' || (leading.is_certain && strchr(CLOSING, *leading.end)));
    /* Before a named address, a number is something else, such as the instruction's own. */
    if (named.digits && (!leads || leading.digits < 4))
        return (struct label){named.value, named.end[strspn(named.end, CLOSING)] || !strncasecmp(text, "pc", 2) ||
                                                   !isalpha((unsigned char)*text)
                                               ? skip_encoding(named.end)
                                               : text};
    return leads ? (struct label){leading.value, skip_encoding(leading.end)} : (struct label){MFIR_NULL, text};
}

static bool has_any(const char *text, const char *const *phrases)
{
    for (; *phrases; phrases++)
        if (strcasestr(text, *phrases))
            return true;
    return false;
}

/* RSD writes "load([#0x2539])" and "store(#0x1, [#0x2539])". */
static int64_t data_address(const char *text)
{
    const char *bracket = strstr(text, "[#0x");
    struct number number = bracket ? read_number(bracket + 2) : number_after(text, "vaddr");
    return number.value;
}

struct tooltip tooltip_read(const char *text)
{
    static const char *const code[] = {"i-cache-miss", "i-cache miss", "icache miss", "i$-miss", "i$ miss", NULL};
    static const char *const data[] = {"d-cache-miss", "d-cache miss", "dcache miss", "d$-miss", "d$ miss", NULL};
    bool miss = strcasestr(text, "miss");
    return (struct tooltip){number_after(text, "pc").value, data_address(text), miss && has_any(text, code),
                            (miss && has_any(text, data)) || strstr(text, "MSHR hit")};
}
