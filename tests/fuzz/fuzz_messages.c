/* The recorder's messages, which a program with a wild pointer can write over. */
#include "common/alloc.h"
#include "runner/record/transcript.h"
#include "tests/fuzz/fuzz.h"
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    static struct channel channel;
    struct error err;
    struct transcript transcript;
    struct record_plan plan = {.cut = recording_cut_whole()};
    uint64_t *words = memcpy(xmalloc(bytes + 1), data, bytes);
    fuzz_begin();
    if (transcript_begin(&transcript, &plan, "recording", &channel, &err) &&
        transcript_read(&transcript, words, bytes / sizeof *words, &err))
        transcript_finish(&transcript, NULL, &err);
    transcript_release(&transcript);
    free(words);
    return 0;
}
