/* The decoded instructions of a space. */
#include "common/alloc.h"
#include "sim/isa/block.h"
#include "sim/isa/mapping.h"
#include "sim/isa/page.h"
#include <stdlib.h>

static bool fetch_bytes(const struct space *space, uint64_t pc, uint32_t *bits, unsigned bytes)
{
    return space_allows(space, space->code_base + pc, bytes, MAY_EXECUTE) && space_read_code(space, pc, bits, bytes);
}

/* Failed fetches and pages of zeros take no memory, since a wrong path can go anywhere. */
const struct insn *space_fetch_slowly(struct space *space, uint64_t pc)
{
    static const struct insn fault = {.op = OP_FETCH_FAULT, .length = 4, .unit = UNIT_SYSTEM};
    static const struct insn zeros[] = {[ISA_RV32I] = {.op = OP_ILLEGAL, .length = 4, .unit = UNIT_SYSTEM},
                                        [ISA_RV64GC] = {.op = OP_ILLEGAL, .length = 2, .unit = UNIT_SYSTEM}};
    unsigned shortest = zeros[space->isa].length;
    uint32_t bits = 0;
    if (pc & (shortest - 1) || !fetch_bytes(space, pc, &bits, shortest))
        return &fault;
    struct page *page = page_find(space, space->code_base + pc);
    if (!page || !page->frame)
        return &zeros[space->isa];
    if (!page->code)
        page->code = xcalloc(PAGE_BYTES / 2, sizeof *page->code);
    space->fetches[pc / PAGE_BYTES % CODE_TLB_ENTRIES] = (struct tlb_entry){pc | (PAGE_BYTES - 2), page->code};
    struct insn *insn = &page->code[pc % PAGE_BYTES / 2];
    if (insn->length)
        return insn;
    if ((bits & 3) == 3 && !fetch_bytes(space, pc, &bits, 4))
        return &fault;
    insn_decode(insn, bits, space->isa);
    return insn;
}

void space_forget_code(struct space *space, uint64_t address, uint64_t bytes)
{
    bool found = false;
    struct page *page;
    uint64_t start = page_floor(address);
    /* The page before matters only if its last instruction reaches into this one. */
    const struct page *before = start ? page_find(space, start - PAGE_BYTES) : NULL;
    if (before && before->code && before->code[PAGE_BYTES / 2 - 1].length == 4)
        start -= PAGE_BYTES;
    for (uint64_t at = start; (page = page_next(space, &at, address + bytes)); at += PAGE_BYTES) {
        found |= page->code != NULL;
        free(page->code);
        page->code = NULL;
    }
    if (found || bytes == SPACE_BYTES) {
        memset(space->fetches, 0, sizeof space->fetches);
        block_cache_destroy(space->blocks);
        space->blocks = NULL;
    }
}

void space_synchronize_code(struct space *space)
{
    for (size_t i = 0; i < space->region_count; i++) {
        const struct region *region = &space->regions[i];
        if (region->permissions & MAY_WRITE && region->permissions & MAY_EXECUTE)
            space_forget_code(space, region->start, region->end - region->start);
    }
}
