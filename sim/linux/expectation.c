#include "sim/linux/expectation.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/number.h"
#include <stdlib.h>
#include <string.h>

bool expectation_load(struct expectation *expectation, const char *path, struct error *err)
{
    struct reading *exact = &expectation->readings[0], *plain = &expectation->readings[1];
    exact->text = file_read(path, (size_t)1 << 30, &exact->bytes, err);
    if (!exact->text)
        return false;
    plain->text = xmalloc(exact->bytes + 1);
    for (size_t i = strncmp(exact->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; i < exact->bytes; i++)
        if (exact->text[i] != '\r' || exact->text[i + 1] != '\n')
            plain->text[plain->bytes++] = exact->text[i];
    return true;
}

void expectation_release(struct expectation *expectation)
{
    free(expectation->readings[0].text);
    free(expectation->readings[1].text);
}

void expectation_feed(struct expectation *expectation, const char *data, size_t bytes)
{
    for (size_t i = 0; i < COUNT_OF(expectation->readings); i++) {
        struct reading *reading = &expectation->readings[i];
        if (reading->matched != expectation->seen_bytes)
            continue;
        for (size_t k = 0; k < bytes && reading->matched < reading->bytes && reading->text[reading->matched] == data[k];
             k++)
            reading->matched++;
    }
    expectation->seen_bytes += bytes;
}

uint64_t expectation_differing_line(const struct expectation *expectation)
{
    uint64_t furthest = 0;
    for (size_t i = 0; i < COUNT_OF(expectation->readings); i++) {
        const struct reading *reading = &expectation->readings[i];
        if (!reading->text || (reading->matched == reading->bytes && reading->bytes == expectation->seen_bytes))
            return 0;
        uint64_t line = 1;
        for (size_t k = 0; k < reading->matched; k++)
            line += reading->text[k] == '\n';
        furthest = max_u64(furthest, line);
    }
    return furthest;
}
