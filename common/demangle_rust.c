/* Short names of Rust's functions. Angle brackets hold generic arguments, which are left out, or else the type whose
 * method this is: "<Type>", "<Type as Trait>", "module::<impl Type>" and "module::<impl Trait for Type>" are "Type". */
#include "common/alloc.h"
#include "common/demangle.h"
#include <ctype.h>
#include <string.h>

enum { LIMIT_NESTED_TYPES = 16 };

static bool starts(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

/* The first `word` that is outside any angle brackets, or `end`. An arrow closes none. */
static const char *find_outside(const char *at, const char *end, const char *word)
{
    for (int depth = 0; at < end && (depth || !starts(at, word)); at++) {
        if (at + 1 < end && starts(at, "->"))
            at++;
        else
            depth += (*at == '<') - (*at == '>');
    }
    return at;
}

static char *without_separator(const char *start, char *out)
{
    return out - start >= 2 && out[-1] == ':' && out[-2] == ':' ? out - 2 : out;
}

/* Writes no more than it reads, and returns where it stopped. */
static char *shorten(const char *name, const char *end, char *start, int nesting)
{
    char *out = start;
    for (const char *at = name; at < end;) {
        if (*at == '<') {
            const char *type = at + 1, *close = find_outside(type, end, ">");
            bool is_impl = starts(type, "impl ");
            bool has_arguments = !is_impl && at > name && (isalnum((unsigned char)at[-1]) || strchr(":_", at[-1]));
            if (is_impl) {
                const char *word = find_outside(type, close, " for ");
                type = word < close ? word + strlen(" for ") : type + strlen("impl ");
                out = start;
            }
            if (has_arguments || nesting >= LIMIT_NESTED_TYPES)
                out = without_separator(start, out);
            else
                out = shorten(type, find_outside(type, close, " as "), out, nesting + 1);
            at = close + (close < end);
        } else if (*at == '{') {
            const char *word = at + strspn(at, "{");
            bool is_closure = end - word >= (ptrdiff_t)strlen("closure") && starts(word, "closure");
            out = is_closure ? mempcpy(out, word, strlen("closure")) : without_separator(start, out);
            at += strcspn(at, "}");
            at += strspn(at, "}");
        } else {
            *out++ = *at++;
        }
    }
    return out;
}

char *name_shorten_rust(const char *name)
{
    char *result = xmalloc(strlen(name) + 1);
    *shorten(name, name + strlen(name), result, 0) = '\0';
    return result;
}
