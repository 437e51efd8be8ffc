/* The C library's snprintf, strtod and malloc: branchy code with a large footprint. */
#include "case.h"

int main(void)
{
    uint64_t state = 7, sum = 0;
    char *kept[64] = {0};
    roi_begin();
    for (int i = 0; i < 600; i++) {
        char text[96];
        double value = (double)(next_random(&state) >> 20) / (1 + next_random(&state) % 9973);
        snprintf(text, sizeof text, "%.9g %08x %s", value, (unsigned)state, i % 3 ? "odd" : "even");
        free(kept[state % 64]);
        kept[state % 64] = strdup(text);
        sum = sum * 31 + (uint64_t)strtod(text, NULL) + strlen(text);
    }
    return finish(sum);
}
