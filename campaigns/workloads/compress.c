/* LZ77 compression of generated text. The search for matches walks hash chains that are too large for the L1D, and
 * compares strings of unpredictable length. */
#include "workload.h"
#include <string.h>

enum { WINDOW_BYTES = 1 << 16, HASH_BITS = 15, MAX_PROBES = 24 };
enum { MIN_MATCH = 4, MATCH_FLAG = 0x80, MAX_MATCH = MIN_MATCH + 0x7f };
enum { WORDS = 4096, WORD_BYTES = 12 };

/* Positions count from 1, so that 0 ends a chain. */
struct dictionary {
    uint32_t newest[1 << HASH_BITS], older[WINDOW_BYTES];
};

struct match {
    uint32_t length, distance;
};

/* Words of random letters, of which a few are common and most are rare. */
CALLED static void write_text(uint8_t *text, uint32_t bytes)
{
    static const char letters[] = "eeeettaaooiinnsshrdlcumwfgypbvk";
    static char words[WORDS][WORD_BYTES];
    uint64_t random = 1;
    for (int word = 0; word < WORDS; word++)
        for (uint32_t i = 0, length = 2 + random_below(&random, WORD_BYTES - 3); i < length; i++)
            words[word][i] = letters[random_below(&random, sizeof letters - 1)];
    for (uint32_t at = 0; at < bytes;) {
        const char *word = words[random_below(&random, WORDS >> random_below(&random, 8))];
        while (*word && at < bytes)
            text[at++] = (uint8_t)*word++;
        if (at < bytes)
            text[at++] = ' ';
    }
}

/* Adds a position to its chain, and returns the rest of the chain. */
static inline uint32_t remember(struct dictionary *dictionary, const uint8_t *text, uint32_t at)
{
    uint32_t hash = (uint32_t)(text[at] << 16 | text[at + 1] << 8 | text[at + 2]) * 2654435761U >> (32 - HASH_BITS);
    uint32_t rest = dictionary->older[at % WINDOW_BYTES] = dictionary->newest[hash];
    dictionary->newest[hash] = at + 1;
    return rest;
}

CALLED static struct match longest_match(struct dictionary *dictionary, const uint8_t *text, uint32_t at,
                                         uint32_t bytes)
{
    struct match best = {0};
    uint32_t limit = bytes - at < MAX_MATCH ? bytes - at : MAX_MATCH, link = remember(dictionary, text, at);
    for (int probes = 0; probes < MAX_PROBES && link && at - (link - 1) < WINDOW_BYTES; probes++) {
        uint32_t from = link - 1, length = 0;
        if (text[from + best.length] == text[at + best.length])
            while (length < limit && text[from + length] == text[at + length])
                length++;
        if (length > best.length)
            best = (struct match){length, at - from};
        link = dictionary->older[from % WINDOW_BYTES];
    }
    return best;
}

/* A literal is its own 7-bit byte. A match is a flagged length and two bytes of distance. */
CALLED static uint32_t pack(const uint8_t *text, uint32_t bytes, uint8_t *packed)
{
    static struct dictionary dictionary;
    uint32_t size = 0;
    for (uint32_t at = 0; at < bytes;) {
        struct match match = longest_match(&dictionary, text, at, bytes);
        if (match.length < MIN_MATCH) {
            packed[size++] = text[at++];
            continue;
        }
        packed[size++] = (uint8_t)(MATCH_FLAG | (match.length - MIN_MATCH));
        packed[size++] = (uint8_t)match.distance;
        packed[size++] = (uint8_t)(match.distance >> 8);
        for (uint32_t end = at + match.length; ++at < end;)
            remember(&dictionary, text, at);
    }
    return size;
}

CALLED static uint32_t unpack(const uint8_t *packed, uint32_t size, uint8_t *text)
{
    uint32_t bytes = 0;
    for (const uint8_t *end = packed + size; packed < end;) {
        uint8_t first = *packed++;
        if (!(first & MATCH_FLAG)) {
            text[bytes++] = first;
            continue;
        }
        uint32_t distance = (uint32_t)(packed[0] | packed[1] << 8);
        packed += 2;
        for (int left = first - MATCH_FLAG + MIN_MATCH; left > 0; left--, bytes++)
            text[bytes] = text[bytes - distance];
    }
    return bytes;
}

int main(int argc, char **argv)
{
    uint32_t bytes = 1024 * size_argument(argc, argv, "KIB", 1, 256, 1 << 20);
    uint8_t *text = allocate(bytes + MIN_MATCH, 1), *packed = allocate(bytes, 1), *restored = allocate(bytes, 1);
    write_text(text, bytes);
    roi_begin();
    uint32_t size = pack(text, bytes, packed);
    roi_end();
    require(unpack(packed, size, restored) == bytes && memcmp(text, restored, bytes) == 0, "the text comes back");
    printf("%u bytes packed into %u\n", bytes, size);
    free(text);
    free(packed);
    free(restored);
    return 0;
}
