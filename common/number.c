/* A value is one term, or in a duration several. A term is digits and a suffix. All arithmetic is exact, in multiples
 * of the smallest thing that the unit's suffixes name: bytes for MiB, and milliseconds for seconds. */
#include "common/number.h"
#include "common/alloc.h"
#include <ctype.h>
#include <string.h>
#include <strings.h>

typedef unsigned __int128 wide;

/* Above any value times any factor, and far below overflow. */
#define TOO_LARGE ((wide)1 << 110)

enum reading { READ_WHOLE, READ_MALFORMED, READ_AMBIGUOUS_SUFFIX, READ_AMBIGUOUS_CLOCK, READ_FRACTION, READ_TOO_LARGE };

static const char spaces[] = " \t\r\n";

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

/* digits x 10^exponent x factor */
struct term {
    wide digits;
    int64_t exponent;
    uint64_t factor;
    bool bare; /* it has no suffix */
};

static bool read_magnitude(const char **at, struct term *term)
{
    if (strncasecmp(*at, "0x", 2) == 0) {
        *at += 2;
        return read_digits(at, 16, &term->digits) > 0;
    }
    if (!read_digits(at, 10, &term->digits))
        return false;
    if (**at == '.') {
        ++*at;
        term->exponent = -read_digits(at, 10, &term->digits);
    }
    if (tolower((unsigned char)**at) != 'e')
        return true;
    wide exponent = 0;
    *at += (*at)[1] == '+' ? 2 : 1;
    bool valid = read_digits(at, 10, &exponent) > 0;
    term->exponent += exponent < 100 ? (int)exponent : 100;
    return valid;
}

static bool is_spelled(const struct unit_suffix *suffix, const char *text, size_t length)
{
    const char *spelling = suffix->spellings;
    for (size_t own; *spelling; spelling += own + (spelling[own] != 0)) {
        own = strcspn(spelling, "|");
        if (own == length && strncasecmp(spelling, text, length) == 0)
            return true;
    }
    return false;
}

/* 0 if the unit has no such suffix. */
static uint64_t find_factor(const struct unit_facts *unit, const char *text, size_t length)
{
    if (!length)
        return unit->bare_factor;
    for (const struct unit_suffix *const *list = unit->suffixes; *list; list++)
        for (const struct unit_suffix *suffix = *list; suffix->spellings; suffix++)
            if (is_spelled(suffix, text, length))
                return suffix->factor;
    return 0;
}

static enum reading read_term(const char **at, const struct unit_facts *unit, struct term *term)
{
    *term = (struct term){0};
    if (!read_magnitude(at, term))
        return READ_MALFORMED;
    const char *suffix = *at + strspn(*at, spaces);
    size_t length = strcspn(suffix, "0123456789 \t\r\n");
    *at = suffix + length + strspn(suffix + length, spaces);
    if (unit->ambiguous && length == strlen(unit->ambiguous) && strncmp(suffix, unit->ambiguous, length) == 0)
        return READ_AMBIGUOUS_SUFFIX;
    term->bare = !length;
    term->factor = find_factor(unit, suffix, length);
    return term->factor ? READ_WHOLE : READ_MALFORMED;
}

static enum reading add_term(struct term term, wide *sum)
{
    if (term.digits > UINT64_MAX)
        return READ_TOO_LARGE;
    wide value = term.digits * term.factor;
    for (; term.exponent < 0; term.exponent++, value /= 10)
        if (value % 10)
            return READ_FRACTION;
    for (; term.exponent && value < TOO_LARGE; term.exponent--)
        value *= 10;
    *sum += value;
    return READ_WHOLE;
}

/* Several terms, as in 1h30m, each need a suffix, and go from the largest to the smallest. */
static enum reading read_terms(const char *at, const struct unit_facts *unit, wide *sum)
{
    uint64_t previous_factor = UINT64_MAX;
    for (bool first = true; first || *at; first = false) {
        struct term term;
        enum reading reading = read_term(&at, unit, &term);
        if (reading != READ_WHOLE)
            return reading;
        if (((*at || !first) && (!unit->duration || term.bare)) || term.factor >= previous_factor)
            return READ_MALFORMED;
        if ((reading = add_term(term, sum)) != READ_WHOLE)
            return reading;
        previous_factor = term.factor;
    }
    return READ_WHOLE;
}

/* Slurm's H:MM:SS, D-H, D-H:MM and D-H:MM:SS. Its M:SS looks like a clock's H:MM. */
static enum reading read_clock(const char *at, wide *seconds)
{
    static const unsigned field_seconds[] = {3600, 60, 1};
    bool has_days = strchr(at, '-') != NULL;
    wide days = 0;
    if (has_days && (!read_digits(&at, 10, &days) || *at++ != '-'))
        return READ_MALFORMED;
    *seconds = days * 86400;
    size_t count = 0;
    do {
        wide field = 0;
        at += count != 0;
        if (!read_digits(&at, 10, &field) || (count && field >= 60))
            return READ_MALFORMED;
        *seconds += field * field_seconds[count++];
    } while (*at == ':' && count < COUNT_OF(field_seconds));
    if (at[strspn(at, spaces)])
        return READ_MALFORMED;
    return has_days || count == COUNT_OF(field_seconds) ? READ_WHOLE : READ_AMBIGUOUS_CLOCK;
}

static enum reading read_value(const char *text, const struct unit_facts *unit, wide *value)
{
    text += strspn(text, spaces);
    if (unit->duration && strpbrk(text, ":-"))
        return read_clock(text, value);
    enum reading reading = read_terms(text, unit, value);
    if (reading == READ_WHOLE && *value < TOO_LARGE && *value % unit->bare_factor)
        return READ_FRACTION;
    *value /= unit->bare_factor;
    return reading;
}

bool number_parse_in(const char *text, enum number_unit unit, uint64_t *value, struct error *err)
{
    const struct unit_facts *facts = &unit_facts[unit];
    wide read = 0;
    switch (read_value(text, facts, &read)) {
    case READ_MALFORMED:
        return error_set(err, "'%s' is not %s such as %s", text, facts->noun, facts->examples);
    case READ_AMBIGUOUS_SUFFIX:
        return error_set(err, "'%s' is ambiguous: %s may mean %s; write %s such as %s", text, facts->ambiguous,
                         facts->readings, facts->noun, facts->examples);
    case READ_AMBIGUOUS_CLOCK:
        return error_set(err, "'%s' is ambiguous: it may mean hours and minutes, or minutes and seconds; %s", text,
                         "write all of H:MM:SS, or name the units, as in 1h30m or 1m30s");
    case READ_FRACTION:
        return error_set(err, "'%s' is not a whole number%s%s; write %s such as %s", text, *facts->name ? " of " : "",
                         facts->name, facts->noun, facts->examples);
    case READ_WHOLE:
        if (read > INT64_MAX)
            break;
        *value = (uint64_t)read;
        return true;
    case READ_TOO_LARGE:
        break;
    }
    return error_set(err, "'%s' is too large", text);
}

bool number_parse(const char *text, uint64_t *value, struct error *err)
{
    return number_parse_in(text, IN_ITEMS, value, err);
}
