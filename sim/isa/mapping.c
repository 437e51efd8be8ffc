#include "sim/isa/mapping.h"
#include "common/alloc.h"
#include "common/number.h"
#include "sim/isa/page.h"
#include <assert.h>

/* The index of the first region that ends after `address`. */
static size_t first_after(const struct space *space, uint64_t address)
{
    size_t low = 0, high = space->region_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (space->regions[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct region *space_region_at(const struct space *space, uint64_t address)
{
    size_t i = first_after(space, address);
    return i < space->region_count && space->regions[i].start <= address ? &space->regions[i] : NULL;
}

bool space_allows(const struct space *space, uint64_t address, uint64_t bytes, unsigned permissions)
{
    while (bytes) {
        const struct region *region = space_region_at(space, address);
        if (!region || permissions & ~region->permissions)
            return false;
        bytes -= min_u64(bytes, region->end - address);
        address = region->end;
    }
    return true;
}

bool space_is_free(const struct space *space, uint64_t address, uint64_t bytes)
{
    if (address > SPACE_BYTES || bytes > SPACE_BYTES - address)
        return false;
    size_t i = first_after(space, address);
    return i == space->region_count || space->regions[i].start >= address + bytes;
}

uint64_t space_find_free(const struct space *space, uint64_t bytes, uint64_t floor, uint64_t ceiling)
{
    for (size_t i = space->region_count + 1; i-- > 0;) {
        uint64_t low = max_u64(floor, i ? space->regions[i - 1].end : 0);
        uint64_t high = min_u64(ceiling, i < space->region_count ? space->regions[i].start : SPACE_BYTES);
        if (high > low && high - low >= bytes)
            return high - bytes;
    }
    return 0;
}

const struct region *space_regions(const struct space *space, size_t *count)
{
    *count = space->region_count;
    return space->regions;
}

/* Puts `count` regions in place of those from index `first` up to `last`. */
static void splice_regions(struct space *space, size_t first, size_t last, const struct region *regions, size_t count)
{
    ARRAY_RESERVE(space->regions, space->region_capacity, space->region_count + count + 1);
    memmove(space->regions + first + count, space->regions + last, (space->region_count - last) * sizeof *regions);
    memcpy(space->regions + first, regions, count * sizeof *regions);
    space->region_count += count - (last - first);
}

static void set_range(struct space *space, struct region range, bool mapped)
{
    assert(range.start <= range.end && range.end <= SPACE_BYTES && (range.start | range.end) % PAGE_BYTES == 0);
    if (range.start == range.end)
        return;
    /* Neighbours that only touch the range are taken too, so that they can merge with it. */
    size_t first = first_after(space, range.start ? range.start - 1 : 0), last = first;
    while (last < space->region_count && space->regions[last].start <= range.end)
        last++;
    struct region pieces[3] = {{0}, range, {0}};
    if (first < last) {
        pieces[0] = (struct region){space->regions[first].start, range.start, space->regions[first].permissions};
        pieces[2] = (struct region){range.end, space->regions[last - 1].end, space->regions[last - 1].permissions};
    }
    size_t count = 0;
    for (size_t i = 0; i < 3; i++) {
        if (pieces[i].start >= pieces[i].end || (i == 1 && !mapped))
            continue;
        if (count && mapped && pieces[count - 1].permissions == pieces[i].permissions)
            pieces[count - 1].end = pieces[i].end;
        else
            pieces[count++] = pieces[i];
    }
    splice_regions(space, first, last, pieces, count);
}

void space_map(struct space *space, uint64_t address, uint64_t bytes, unsigned permissions)
{
    set_range(space, (struct region){address, address + bytes, permissions}, true);
    space_zero(space, address, bytes);
}

void space_unmap(struct space *space, uint64_t address, uint64_t bytes)
{
    set_range(space, (struct region){address, address + bytes, 0}, false);
    space_zero(space, address, bytes);
}

void space_protect(struct space *space, uint64_t address, uint64_t bytes, unsigned permissions)
{
    set_range(space, (struct region){address, address + bytes, permissions}, true);
    space_forget(space, address, bytes);
}
