#include "reduce/analysis/quantities.h"
#include "common/alloc.h"
#include <inttypes.h>
#include <stdio.h>

struct quantity count_in_words(int64_t count)
{
    struct quantity quantity = {""};
    char digits[24];
    for (int length = snprintf(digits, sizeof digits, "%" PRId64, count), i = 0, end = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            quantity.text[end++] = ',';
        quantity.text[end++] = digits[i];
    }
    return quantity;
}

struct quantity bytes_in_words(int64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        size /= 1024;
    struct quantity quantity = {"1 byte"};
    if (bytes != 1)
        snprintf(quantity.text, sizeof quantity.text, "%.*g %s", size < 10 ? 2 : 3,
                 size < 10 ? size : (double)(int64_t)(size + 0.5), units[unit]);
    return quantity;
}

struct quantity share_in_words(int64_t part, int64_t whole)
{
    struct quantity quantity = {"Nearly all"};
    if (20 * part < 19 * whole)
        snprintf(quantity.text, sizeof quantity.text, "About %" PRId64 "%%", (20 * part + whole / 2) / whole * 5);
    return quantity;
}
