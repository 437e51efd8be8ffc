#include "common/demangle.h"
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

enum { LIMIT_RUST_BYTES = 1 << 16, LIMIT_BINDER_DIGITS = 3 };

struct rust_name {
    jmp_buf too_long;
    size_t length;
    char text[LIMIT_RUST_BYTES];
};

/* References back to earlier parts let a short symbol stand for a name of any length. */
static void append(const char *text, size_t length, void *context)
{
    struct rust_name *name = context;
    if (length > sizeof name->text - name->length)
        longjmp(name->too_long, 1);
    if (length)
        memcpy(name->text + name->length, text, length);
    name->length += length;
}

/* "FG" or "DG" comes before a count of lifetimes, which libiberty loops over however large it is. */
static bool may_bind_too_many(const char *symbol)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    for (const char *at = symbol; (at = strchr(at + 1, 'G'));) {
        size_t length = at[-1] == 'F' || at[-1] == 'D' ? strspn(at + 1, digits) : 0;
        if (length > LIMIT_BINDER_DIGITS && at[1 + length] == '_')
            return true;
    }
    return false;
}

bool symbol_is_mangled(const char *symbol)
{
    return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

char *demangle_rust(const char *symbol)
{
    if (!symbol_is_mangled(symbol) || (symbol[1] == 'R' && may_bind_too_many(symbol)))
        return NULL;
    struct rust_name name;
    name.length = 0;
    if (setjmp(name.too_long))
        return NULL;
    return rust_demangle_callback(symbol, 0, append, &name) ? strndup(name.text, name.length) : NULL;
}

/* Rust comes first, since its older symbols are also valid in C++, where the hash is one more name. */
char *demangle(const char *symbol, bool with_parameters)
{
    char *name = demangle_rust(symbol);
    return name ? name : cplus_demangle_v3(symbol, with_parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_ANSI);
}
