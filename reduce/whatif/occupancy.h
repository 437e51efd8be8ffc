/* The stretches of time for which older instructions hold entries of a resource, such as the L1D's MSHRs. */
#ifndef REDUCE_WHATIF_OCCUPANCY_H
#define REDUCE_WHATIF_OCCUPANCY_H

#include <stddef.h>
#include <stdint.h>

struct occupancy {
    int64_t *starts, *ends; /* each sorted on its own */
    size_t first, count, capacity;
    int64_t full_from, full_until; /* a stretch that is known to have no free entry */
};

void occupancy_free(struct occupancy *occupancy);
/* The first cycle from `cycle` on in which fewer than `entries` are held; `entries` is the same in every call. */
int64_t occupancy_find(struct occupancy *occupancy, int64_t cycle, uint32_t entries);
/* No later search starts before `horizon`, so what ends by then is forgotten. */
void occupancy_add(struct occupancy *occupancy, int64_t start, int64_t end, int64_t horizon);

#endif
