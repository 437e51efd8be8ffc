#include "tracer/block.h"
#include "common/vectorize.h"
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "partitions are stored in the host's byte order");

enum { ALL_NULL = 255, COLUMN_HEADER = 9 };
#define NONE UINT64_MAX

typedef uint16_t loose16 __attribute__((aligned(1), may_alias));
typedef uint32_t loose32 __attribute__((aligned(1), may_alias));

static const uint64_t zeros[TRACE_BLOCK_ROWS];

/* The column of the header that this one is relative to, or -1. */
static int base_column(const struct trace_table *table, int column)
{
    enum trace_type type = table->columns.field[column].type;
    return column < ROW_HEADER ? -1 : type == TRACE_CYCLE ? ROW_CYCLE : type == TRACE_FLOW ? ROW_FLOW : -1;
}

#define NARROW(type)                   \
    for (size_t i = 0; i < count; i++) \
    ((type *)codes)[i] = (type)((values[i] - base[i] - bias) & -(uint64_t)(values[i] != NONE))

VECTORIZED static size_t encode_column(const uint64_t *restrict values, const uint64_t *restrict base, size_t count,
                                       uint8_t *restrict out)
{
    int64_t low = INT64_MAX, high = INT64_MIN;
    uint64_t any_null = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t null = -(uint64_t)(values[i] == NONE), distance = (values[i] - base[i]) & ~null;
        int64_t for_low = (int64_t)(distance | null >> 1), for_high = (int64_t)(distance | null << 63);
        low = for_low < low ? for_low : low;
        high = for_high > high ? for_high : high;
        any_null |= null;
    }
    uint64_t range = (uint64_t)high - (uint64_t)low, bias = (uint64_t)low - 1;
    uint8_t width = range < UINT8_MAX ? 1 : range < UINT16_MAX ? 2 : range < UINT32_MAX ? 4 : 8;
    if (low > high || (range == 0 && !any_null))
        width = 0;
    out[0] = low > high ? ALL_NULL : width;
    memcpy(out + 1, &low, sizeof low);
    uint8_t *restrict codes = out + COLUMN_HEADER;
    if (width == 1)
        NARROW(uint8_t);
    else if (width == 2)
        NARROW(loose16);
    else if (width == 4)
        NARROW(loose32);
    else if (width == 8)
        memcpy(codes, values, count * 8);
    return COLUMN_HEADER + count * width;
}

static void gather(uint64_t *restrict values, const uint64_t *restrict first, size_t stride, size_t count)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        values[i] = first[i * stride];
}

size_t trace_block_encode(const struct trace_table *table, const uint64_t *rows, size_t count, uint8_t *block)
{
    _Alignas(64) uint64_t cycles[TRACE_BLOCK_ROWS], flows[TRACE_BLOCK_ROWS], others[TRACE_BLOCK_ROWS];
    size_t bytes = 0;
    for (int column = 0; column < table->columns.count; column++) {
        uint64_t *values = column == ROW_CYCLE ? cycles : column == ROW_FLOW ? flows : others;
        gather(values, rows + table->columns.field[column].at, (size_t)table->row_words, count);
        int base = base_column(table, column);
        bytes += encode_column(values, base < 0 ? zeros : base == ROW_CYCLE ? cycles : flows, count, block + bytes);
    }
    return bytes;
}

#define WIDEN(type)                    \
    for (size_t i = 0; i < count; i++) \
    values[i] = (((const type *)codes)[i] + bias + base[i]) | -(uint64_t)(((const type *)codes)[i] == 0)

VECTORIZED static void decode_column(const uint8_t *restrict codes, size_t width, uint64_t low,
                                     const uint64_t *restrict base, size_t count, uint64_t *restrict values)
{
    uint64_t bias = low - 1;
    if (width == 1)
        WIDEN(uint8_t);
    else if (width == 2)
        WIDEN(loose16);
    else if (width == 4)
        WIDEN(loose32);
    else if (width == 8)
        memcpy(values, codes, count * 8);
    else
        for (size_t i = 0; i < count; i++)
            values[i] = low + base[i];
}

bool trace_block_decode(const struct trace_table *table, const uint8_t *block, size_t bytes, size_t count,
                        int64_t *values, uint64_t *nulls)
{
    if (count == 0 || count > TRACE_BATCH_WORDS / (size_t)table->row_words)
        return false;
    *nulls = 0;
    size_t at = 0;
    for (int column = 0; column < table->columns.count; column++) {
        if (bytes - at < COLUMN_HEADER)
            return false;
        uint64_t low, *out = (uint64_t *)values + (size_t)column * count;
        size_t width = block[at];
        memcpy(&low, block + at + 1, sizeof low);
        at += COLUMN_HEADER;
        if (width == ALL_NULL) {
            *nulls |= UINT64_C(1) << column;
            if (column < ROW_HEADER)
                memset(out, 0xff, count * sizeof *out);
            continue;
        }
        if (width > 8 || (width & (width - 1)) || bytes - at < width * count)
            return false;
        int base = base_column(table, column);
        decode_column(block + at, width, low, base < 0 ? zeros : (uint64_t *)values + (size_t)base * count, count, out);
        at += width * count;
    }
    return at == bytes && at > 0;
}
