/* The names of symbols, for people. libiberty's header stays in here, since it declares an xmalloc of its own. */
#ifndef COMMON_DEMANGLE_H
#define COMMON_DEMANGLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Null if the symbol is not mangled. The caller frees the name, as it does those below. */
char *demangle(const char *symbol, bool with_parameters);
/* Null if it is not Rust's, in either scheme. The name has no hash, and at most 64 KiB. */
char *demangle_rust(const char *symbol);
/* Whether a symbol starts as those of C++ and Rust do. */
bool symbol_is_mangled(const char *symbol);

/* The name that a programmer would say: with its scopes, but with no template arguments, parameters, return type,
 * anonymous namespace or compiler's suffix. A lambda in `main` is "main::lambda". A symbol that is not mangled loses
 * only such a suffix, and glibc's version of a function for one kind of processor gets that function's name. */
char *demangle_short(const char *symbol);
/* The same for a C++ name that does not start with a return type. */
char *name_shorten(const char *name);
/* The same for a Rust name. A method is named after its type, not its trait, and a closure is "main::closure". */
char *name_shorten_rust(const char *name);

/* The length of a symbol without what a compiler adds to a clone or a static local: ".constprop.0", ".cold", ".1". */
size_t symbol_stem_length(const char *symbol);
/* A stub of a procedure linkage table is named after the function that it leads to, with this suffix. */
#define STUB_SUFFIX "@plt"
/* What the stub leads to through which all the others reach the dynamic linker, when they are first called. */
#define LAZY_BINDING_SYMBOL "_dl_runtime_resolve"
/* The code that a signal handler returns to. */
#define SIGNAL_RETURN_SYMBOL "__restore_rt"
/* The length of a symbol without STUB_SUFFIX. */
size_t symbol_stub_length(const char *symbol);
/* Whether two symbols are of one function, and its name rather means the first: the original before a clone, and that
 * before a part that the compiler split off. */
bool symbol_stands_for(const char *symbol, const char *other);

/* Whether `name` is `scoped`, or what is left of it without some of its outer scopes. */
bool name_ends_scoped(const char *scoped, const char *name);
/* Whether C or C++ keeps a short name for its own libraries: it starts with an underscore, or is in `std`. */
bool name_is_reserved(const char *name);

/* What an ambiguous name could mean, for an error: "a::run; b::run", ending in "..." if more do not fit. */
struct candidates {
    char text[600];
};

/* Lists a name once. */
void candidates_add(struct candidates *candidates, const char *name);
/* Lists a symbol as "app::run(int) at 0x10432". */
void candidates_add_function(struct candidates *candidates, const char *symbol, uint64_t address);

#endif
