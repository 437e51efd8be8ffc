/* The layout of a recording's file, which docs/recording-format.md describes: a header, parts that lie one after the
 * other, an index of them, and a footer. A part is a few sections, each compressed alone, under one checksum. */
#ifndef SIM_RECORDING_LAYOUT_H
#define SIM_RECORDING_LAYOUT_H

#include "sim/recording/model.h"
#include <assert.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "fixed-width numbers are stored as they lie in memory");

#define RECORDING_MAGIC "\x89MFREC\r\n"
#define RECORDING_END_MAGIC "MFRECEND"

enum { RECORDING_VERSION = 1 };

enum {
    RECORDING_LIMIT_THREADS = 1 << 16,
    RECORDING_LIMIT_BLOCKS = 1 << 23,
    RECORDING_LIMIT_PARTS = 1 << 22,
    RECORDING_LIMIT_SECTION_BYTES = 1 << 30,
};
#define RECORDING_LIMIT_INSTRUCTIONS (UINT64_C(1) << 60)

struct file_header {
    char magic[8];
    uint32_t version, inverted_version;
};

struct file_footer {
    uint64_t index_offset, index_checksum;
    char magic[8];
};

/* Files store these numbers. */
enum part_kind {
    PART_CHUNK,
    PART_ALLOCATIONS,
    PART_TURNS,
    PART_BLOCKS,
    PART_STACKS,
    PART_MAP,
    PART_NOTES,
    PART_REGIONS,
    PART_INDEX,
};

/* The clock counts the instructions of all threads together, in the order in which they were recorded. */
struct part {
    enum part_kind kind;
    uint64_t offset, bytes, checksum;
    struct recorded_range clocks; /* of a chunk's instructions, or at which some of the allocations are live */
    /* Only a chunk has these. */
    uint32_t thread;
    struct recorded_range positions;
    uint64_t next_pc;
};

static inline bool ranges_overlap(struct recorded_range a, struct recorded_range b)
{
    return a.start < b.end && b.start < a.end;
}

#endif
