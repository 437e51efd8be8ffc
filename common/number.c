#include "common/number.h"
#include "common/alloc.h"
#include <ctype.h>
#include <string.h>
#include <strings.h>

typedef unsigned __int128 wide;

static const struct {
    const char *name;
    uint64_t factor;
} units[] = {{"", 1},          {"K", 1000},      {"M", 1000000},   {"G", 1000000000},         {"T", 1000000000000},
             {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}, {"TiB", UINT64_C(1) << 40}};

/* Appends the digits at `*text` to `*value`, which stops growing once it is too large, and counts them. */
static int read_digits(const char **text, unsigned base, wide *value)
{
    int count = 0;
    for (; (base == 16 ? isxdigit : isdigit)((unsigned char)**text) || (count && **text == '_'); ++*text) {
        int digit = tolower((unsigned char)**text);
        if (digit == '_')
            continue;
        if (*value <= UINT64_MAX)
            *value = *value * base + (unsigned)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
        count++;
    }
    return count;
}

static uint64_t unit_factor(const char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strlen(units[i].name) == length && strncasecmp(text, units[i].name, length) == 0)
            return units[i].factor;
    return 0;
}

bool number_parse(const char *text, uint64_t *value, struct error *err)
{
    const char *at = text + strspn(text, " \t");
    unsigned base = strncasecmp(at, "0x", 2) == 0 ? 16 : 10;
    at += base == 16 ? 2 : 0;
    wide number = 0, exponent = 0;
    bool valid = read_digits(&at, base, &number) > 0;
    int decimals = 0;
    if (base == 10 && *at == '.') {
        at++;
        decimals = read_digits(&at, 10, &number);
    }
    if (base == 10 && tolower((unsigned char)*at) == 'e') {
        at += at[1] == '+' ? 2 : 1;
        valid &= read_digits(&at, 10, &exponent) > 0;
    }
    uint64_t factor = unit_factor(at);
    if (!valid || !factor)
        return error_set(err, "'%s' is not a count such as 2000000, 2M, 2e6 or 64KiB", text);
    bool large = number > UINT64_MAX || exponent > 18;
    for (number *= factor; !large && exponent && decimals; exponent--)
        decimals--;
    for (; !large && decimals; decimals--, number /= 10)
        if (number % 10)
            return error_set(err, "'%s' is not a whole number", text);
    for (; !large && exponent && number <= INT64_MAX; exponent--)
        number *= 10;
    if (large || number > INT64_MAX)
        return error_set(err, "'%s' is too large", text);
    *value = (uint64_t)number;
    return true;
}
