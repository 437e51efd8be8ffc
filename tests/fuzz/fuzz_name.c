/* Symbols and names of C++ and Rust. A plain identifier is its own short name. */
#include "common/alloc.h"
#include "common/demangle.h"
#include "tests/fuzz/fuzz.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    char *symbol = xformat("%.*s", (int)bytes, bytes ? (const char *)data : "");
    char *name = demangle_short(symbol);
    bool plain = !symbol[strspn(symbol, "abcdefghijklmnopqrstuvwxyz0123456789")];
    assert(!plain || !strcmp(name, symbol));
    assert(!symbol_stands_for(symbol, symbol));
    free(name_shorten(symbol));
    free(name_shorten_rust(symbol));
    free(name);
    free(symbol);
    return 0;
}
