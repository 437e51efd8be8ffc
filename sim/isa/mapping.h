/* Which parts of a paged space are mapped, and how. */
#ifndef SIM_ISA_MAPPING_H
#define SIM_ISA_MAPPING_H

#include "sim/isa/space.h"

static inline uint64_t page_floor(uint64_t address)
{
    return address & ~(PAGE_BYTES - 1);
}

static inline uint64_t page_ceiling(uint64_t address)
{
    return page_floor(address + PAGE_BYTES - 1);
}

/* These take any range. Null where nothing is mapped. */
const struct region *space_region_at(const struct space *space, uint64_t address);
bool space_allows(const struct space *space, uint64_t address, uint64_t bytes, unsigned permissions);
bool space_is_free(const struct space *space, uint64_t address, uint64_t bytes);
/* The highest free range that lies between `floor` and `ceiling`; 0 if there is none. */
uint64_t space_find_free(const struct space *space, uint64_t bytes, uint64_t floor, uint64_t ceiling);
const struct region *space_regions(const struct space *space, size_t *count);

/* These take whole pages below SPACE_BYTES. New pages are zero, and cost the host nothing until they are written. */
void space_map(struct space *space, uint64_t address, uint64_t bytes, unsigned permissions);
void space_unmap(struct space *space, uint64_t address, uint64_t bytes);
/* Keeps the contents, and maps whatever was not mapped. */
void space_protect(struct space *space, uint64_t address, uint64_t bytes, unsigned permissions);
void space_zero(struct space *space, uint64_t address, uint64_t bytes);
/* Moves the contents to a range that does not overlap them, and leaves zeros. */
void space_move(struct space *space, uint64_t to, uint64_t from, uint64_t bytes);

/* The first page at or after *address that has been written, with *address set to it; null if there is none. */
const unsigned char *space_next_page(const struct space *space, uint64_t *address);

#endif
