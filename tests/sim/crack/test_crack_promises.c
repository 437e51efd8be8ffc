#include "common/alloc.h"
#include "common/number.h"
#include "tests/sim/crack/promises.h"
#include "tests/support/check.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static bool check_promises(const struct crack_case *given)
{
    const char *broken = broken_promise(given);
    if (!broken)
        return true;
    for (size_t i = 0; i < given->byte_count; i++)
        fprintf(stderr, "%02x", given->bytes[i]);
    return CHECK_TEXT(broken, "");
}

TEST(random_bytes_with_random_accesses_keep_every_promise)
{
    /* Most opcodes lie behind an escape, which uniform bytes would seldom give. */
    static const char *const starts[] = {
        "",     "\x48",     "\x0f",     "\x66\x0f", "\xf2\x0f", "\xf3\x0f", "\x66\x0f\x38", "\x66\x0f\x3a",
        "\xc5", "\xc4\xe2", "\xc4\xe3", "\xf0",     "\xf0\x0f", "\xf3",     "\x62\xf2",     "\x8f"};
    uint64_t seed = 1;
    for (int round = 0; round < 100000; round++) {
        uint8_t bytes[INSTRUCTION_LIMIT_BYTES];
        struct access_shape accesses[CRACK_LIMIT_ACCESSES];
        const char *start = starts[random_next(&seed) % COUNT_OF(starts)];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = *start ? (uint8_t)*start++ : (uint8_t)random_next(&seed);
        size_t count = random_next(&seed) % (round % 8 ? 4 : CRACK_LIMIT_ACCESSES + 1);
        for (size_t i = 0; i < count; i++)
            accesses[i] = (struct access_shape){(uint16_t)(1U << random_next(&seed) % 9), random_next(&seed) % 2};
        REQUIRE(check_promises(
            &(struct crack_case){round % 10 ? SET_X86_64 : SET_RV64GC, bytes, sizeof bytes, accesses, count}));
    }
}

#ifdef __x86_64__
static const char *after_word(const char *text, const char *word)
{
    return strncmp(text, word, strlen(word)) == 0 ? text + strlen(word) : NULL;
}

/* From objdump's AT&T text. */
static struct decoded branch_of(const char *text)
{
    static const char *const prefixes[] = {"bnd ", "notrack ", "repz ", "addr32 ", "data16 ", "data16 ", "rex.W "};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        text = after_word(text, prefixes[i]) ? after_word(text, prefixes[i]) : text;
    const char *operand = text + strcspn(text, " ");
    bool indirect = operand[strspn(operand, " ")] == '*';
    uint64_t target = indirect ? 0 : strtoull(operand, NULL, 16);
    if (after_word(text, "ret"))
        return (struct decoded){.control = CONTROL_RETURN};
    if (after_word(text, "call"))
        return (struct decoded){target, .control = indirect ? CONTROL_INDIRECT_CALL : CONTROL_CALL};
    if (after_word(text, "jmp"))
        return (struct decoded){target, .control = indirect ? CONTROL_INDIRECT_JUMP : CONTROL_JUMP};
    if (*text == 'j' || after_word(text, "loop"))
        return (struct decoded){target, .control = CONTROL_CONDITIONAL};
    return (struct decoded){0};
}

/* A line is "address:", a tab, the bytes, a tab and the text. */
static bool check_against_objdump(char *line)
{
    enum { FWAIT = 0x9b }; /* objdump shows it as part of the next instruction */
    char *address = strsep(&line, "\t"), *hex = strsep(&line, "\t");
    uint8_t bytes[INSTRUCTION_LIMIT_BYTES] = {0};
    size_t length = 0;
    while (line && length < sizeof bytes && hex[strspn(hex, " ")])
        bytes[length++] = (uint8_t)strtoul(hex, &hex, 16);
    if (!length || bytes[0] == FWAIT)
        return false;
    struct decoded found = {0}, expected = branch_of(line);
    crack_decode(SET_X86_64, strtoull(address, NULL, 16), bytes, sizeof bytes, &found, NULL, 0);
    bool same = found.length == length && found.control == expected.control && found.target == expected.target;
    return (same || CHECK_TEXT(line, "")) && check_promises(&(struct crack_case){SET_X86_64, bytes, length, NULL, 0});
}

TEST(the_c_library_decodes_as_objdump_says)
{
    Dl_info library;
    REQUIRE(dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &library));
    REQUIRE(setenv("LIBRARY", library.dli_fname, 1) == 0);
    FILE *listing = popen("objdump -d -j .text --insn-width=15 \"$LIBRARY\"", "r"); // NOLINT(cert-env33-c)
    REQUIRE(listing);
    size_t checked = 0;
    for (char line[512]; fgets(line, sizeof line, listing);)
        checked += check_against_objdump(line);
    CHECK_EQUAL(pclose(listing), 0);
    CU_ASSERT(checked > 100000);
}
#endif
