/* Short names, made by leaving parts out of the demangler's text. */
#include "common/alloc.h"
#include "common/demangle.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The length of `prefix` if `text` starts with it, else 0. */
static size_t starts(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? length : 0;
}

static size_t starts_any(const char *text, const char *const *prefixes, size_t count)
{
    size_t length = 0;
    for (size_t i = 0; i < count && !length; i++)
        length = starts(text, prefixes[i]);
    return length;
}

static bool in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Other dots stay, since Go writes "main.run", and Rust "core..clone..Clone". */
size_t symbol_stem_length(const char *symbol)
{
    static const char *const suffixes[] = {"constprop", "isra",     "part",       "cold",
                                           "clone",     "lto_priv", "localalias", "llvm"};
    for (const char *dot = symbol; *dot && (dot = strchr(dot + 1, '.'));) {
        size_t length = starts_any(dot + 1, suffixes, COUNT_OF(suffixes));
        length = length ? length : strspn(dot + 1, "0123456789");
        if (length && dot[-1] != '.' && !in_word(dot[1 + length]))
            return (size_t)(dot - symbol);
    }
    return strlen(symbol);
}

size_t symbol_stub_length(const char *symbol)
{
    size_t length = strlen(symbol), suffix = strlen(STUB_SUFFIX);
    return length > suffix && !strcmp(symbol + length - suffix, STUB_SUFFIX) ? length - suffix : length;
}

static int distance_from_original(const char *suffix)
{
    return (*suffix != '\0') + 2 * (strstr(suffix, ".part") != NULL) + 4 * (strstr(suffix, ".cold") != NULL);
}

bool symbol_stands_for(const char *symbol, const char *other)
{
    size_t stem = symbol_stem_length(symbol);
    return stem == symbol_stem_length(other) && !strncmp(symbol, other, stem) &&
           distance_from_original(symbol + stem) < distance_from_original(other + stem);
}

/* The length of an operator's name at `at`, whose brackets pair with nothing; else 0. */
static size_t operator_length(const char *name, const char *at)
{
    static const char *const signs[] = {"()", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">"};
    size_t length = at > name && in_word(at[-1]) ? 0 : starts(at, "operator");
    return length ? length + starts_any(at + length, signs, COUNT_OF(signs)) : 0;
}

/* Past the bracket that closes the one at `at`. Inside round brackets, '<' and '>' may be comparisons. */
static const char *skip_brackets(const char *name, const char *at)
{
    int round = 0, angle = 0;
    do {
        size_t length = operator_length(name, at);
        if (!length) {
            round += (*at == '(') - (*at == ')');
            angle += round ? 0 : (*at == '<') - (*at == '>');
        }
        at += length ? length : 1;
    } while (*at && (round > 0 || angle > 0));
    return at;
}

/* Past the next part that a short name leaves out, or `at` if none starts there. */
static const char *skip_detail(const char *name, const char *at)
{
    static const char *const scopes[] = {"(anonymous namespace)::", "__cxx11::", "__1::"};
    size_t length = at > name && in_word(at[-1]) ? 0 : starts_any(at, scopes, COUNT_OF(scopes));
    if (length)
        return at + length;
    if (starts(at, "[abi:") && strchr(at, ']'))
        return strchr(at, ']') + 1;
    if (starts(at, " <"))
        return at + 1;
    if (at > name && at[-1] == ')' && starts(at, " const"))
        return at + strlen(" const");
    return at > name && at[-1] != '.' && (*at == '<' || *at == '(') ? skip_brackets(name, at) : at;
}

/* Past "{lambda(int)#1}", and its call operator. */
static const char *skip_lambda(const char *name, const char *at)
{
    at += strlen("{lambda");
    while (*at == '<' || *at == '(')
        at = skip_brackets(name, at);
    at += strspn(at, "#0123456789");
    at += *at == '}';
    return at + starts(at, "::operator()");
}

char *name_shorten(const char *name)
{
    char *result = xmalloc(strlen(name) + 1), *end = result;
    for (const char *at = name, *next; *at; at = next) {
        size_t length = operator_length(name, at);
        next = length ? at : skip_detail(name, at);
        if (next > at)
            continue;
        bool lambda = starts(at, "{lambda");
        length = lambda ? strlen("lambda") : length ? length : 1;
        memcpy(end, at + lambda, length);
        end += length;
        next = lambda ? skip_lambda(name, at) : at + length;
    }
    *end = '\0';
    return result;
}

/* "memmove" for "__memmove_avx_unaligned_erms", and "exp" for "__ieee754_exp_fma"; else null. */
static char *without_variant(const char *symbol)
{
    static const char *const variants[] = {"_sse2", "_ssse3",   "_sse41", "_sse42", "_sse4", "_avx512", "_avx2",
                                           "_avx",  "_evex512", "_evex",  "_erms",  "_fma4", "_fma"};
    static const char *const prefixes[] = {"__ieee754_", "__"};
    const char *name = symbol + starts_any(symbol, prefixes, COUNT_OF(prefixes));
    for (const char *at = name; name > symbol && *at && (at = strchr(at + 1, '_'));) {
        size_t length = starts_any(at, variants, COUNT_OF(variants));
        if (length && (!at[length] || at[length] == '_'))
            return xformat("%.*s", (int)(at - name), name);
    }
    return NULL;
}

char *demangle_short(const char *symbol)
{
    char *stem = xformat("%.*s", (int)symbol_stem_length(symbol), symbol);
    errno = 0;
    char *rust = demangle_rust(stem), *plain = rust ? rust : demangle(stem, false);
    if (!plain)
        alloc_check_errno();
    char *name = rust ? name_shorten_rust(rust) : plain ? name_shorten(plain) : without_variant(stem);
    free(plain);
    if (!name)
        return stem;
    free(stem);
    return name;
}

bool name_ends_scoped(const char *scoped, const char *name)
{
    size_t whole = strlen(scoped), length = strlen(name);
    if (length > whole || strcmp(scoped + whole - length, name) != 0)
        return false;
    return length == whole || (whole - length >= 2 && starts(scoped + whole - length - 2, "::"));
}

bool name_is_reserved(const char *name)
{
    static const char *const prefixes[] = {"_", "std::", "operator new", "operator delete"};
    return starts_any(name, prefixes, COUNT_OF(prefixes));
}

void candidates_add(struct candidates *candidates, const char *name)
{
    char *list = xformat("; %s;", candidates->text), *item = xformat("; %s;", name);
    size_t used = strlen(candidates->text), left = sizeof candidates->text - used;
    if (!strstr(list, item) && !strstr(list, "; ...;"))
        snprintf(candidates->text + used, left, "%s%s", used ? "; " : "",
                 strlen(item) + sizeof "; ..." <= left ? name : "...");
    free(item);
    free(list);
}

void candidates_add_function(struct candidates *candidates, const char *symbol, uint64_t address)
{
    enum { READABLE_LETTERS = 80 };
    char *whole = demangle(symbol, true), *brief = demangle_short(symbol);
    const char *name = !whole ? symbol : strlen(whole) <= READABLE_LETTERS ? whole : brief;
    char *text = xformat("%s at 0x%" PRIx64, name, address);
    candidates_add(candidates, text);
    free(text);
    free(brief);
    free(whole);
}
